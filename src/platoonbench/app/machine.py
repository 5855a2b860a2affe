"""The machine that a job runs on: its cores, memory, device and libraries."""

import ctypes
import importlib.metadata
import multiprocessing
import os
import platform
import threading
import time
from functools import cache
from pathlib import Path

import psutil

from platoonbench.app.config import Config
from platoonbench.errors import require
from platoonbench.learning.memory import Size, memory_to_play

LIBRARIES = ("platoonbench", "torch", "numba", "numpy", "scipy", "networkx", "hydra-core", "wandb")
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cores() -> int:
    import joblib

    return int(joblib.cpu_count())


def memory() -> float:
    limits = [Path(path).read_text().strip() for path in CONTAINER_LIMITS if Path(path).exists()]
    return float(min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())]))


def check_memory(config: Config, size: Size) -> float:
    """The bytes that the job needs. Refuses a run that cannot fit."""
    needs = memory_to_play(config.env, size)
    if config.task == "train":
        needs |= config.algo.memory(config.env, config.train, size)
    total = sum(needs.values())
    require(
        total <= memory(),
        f"This run needs about {total / 1e9:,.1f} GB of memory, and the machine has {memory() / 1e9:,.1f} GB. "
        f"Change {max(needs, key=needs.__getitem__)}.",
    )
    return total


def device_of(config: Config) -> str:
    if config.device != "auto":
        return config.device
    return "cuda" if config.algo.wants_gpu(config.train) and _has_gpu() else "cpu"


def check_device(config: Config) -> None:
    if config.device == "cuda":
        require("cuda" in config.algo.devices, f"algo={config.algo.name} runs on the CPU only; drop device=cuda.")
        require(_has_gpu(), "device=cuda, but torch finds no CUDA device.")


def _has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()


def versions() -> dict[str, str]:
    found = {name: importlib.metadata.version(name) for name in LIBRARIES}
    return found | {"python": platform.python_version(), "system": platform.platform(), "processor": _processor()}


def _processor() -> str:
    from llvmlite import binding

    return str(binding.get_host_cpu_name())


def keep_freed_memory() -> None:
    """glibc returns large arrays to the system, and faulting them in again costs a dense update a fifth of its time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, -1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


@cache
def end_with_parent() -> None:
    """A pool's worker would otherwise train on, unseen, after its command was killed."""

    def watch(parent: int | None) -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if pool := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(pool.pid,), daemon=True).start()
