"""The machine that a job runs on: its cores, memory, device and libraries."""

import ctypes
import importlib.metadata
import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from platoonbench.app.config import Config
from platoonbench.errors import InputError, require
from platoonbench.learning.memory import Size, memory_to_play

LIBRARIES = ("platoonbench", "torch", "numba", "numpy", "scipy", "networkx", "hydra-core", "wandb")
OWN_GROUPS, CONTROL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


class TooLargeError(InputError):
    """A job needs more memory than it may have."""


def cores() -> int:
    import joblib

    return min(int(joblib.cpu_count()), _from_slurm("CPUS_ON_NODE") or 2**31)


def memory() -> float:
    """The bytes that this process may use: the machine's, or less in a container or a Slurm job."""
    megabytes = _from_slurm("MEM_PER_NODE") or _from_slurm("MEM_PER_CPU") * _from_slurm("CPUS_ON_NODE")
    return float(min(filter(None, (psutil.virtual_memory().total, megabytes * 2**20, *_group_limits()))))


def _from_slurm(name: str) -> int:
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdigit() else 0


def _group_limits() -> Iterator[int]:
    """Of this process's control group and those above it, in both of Linux's layouts."""
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        own = Path(group.lstrip("/"))
        if "memory" in controllers.split(",") or not controllers:
            home, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # absent, or "max"
                    yield int((CONTROL_GROUPS / home / folder / name).read_text())


def place_caches(fallback: Path) -> None:
    """Where the home folder is read-only or absent, numba and matplotlib keep their files in `fallback`."""
    for variable, usual in (("XDG_CACHE_HOME", "~/.cache"), ("XDG_CONFIG_HOME", "~/.config")):
        folder = os.environ.get(variable) or os.path.expanduser(usual)
        existing = next(place for place in (Path(folder), *Path(folder).absolute().parents) if os.path.exists(place))
        if not (os.path.isabs(folder) and existing.is_dir() and os.access(existing, os.W_OK)):
            os.environ.setdefault("MPLCONFIGDIR", str(fallback.resolve() / "matplotlib"))
            if variable == "XDG_CACHE_HOME":
                os.environ[variable] = str(fallback.resolve())


def check_memory(config: Config, size: Size, limit: float | None = None) -> float:
    """The bytes that the job needs. Refuses a run that cannot fit in `limit`, by default this process's own."""
    needs = memory_to_play(config.env, size)
    if config.task == "train":
        needs |= config.algo.memory(config.env, config.train, size)
    total, limit = sum(needs.values()), limit or memory()
    if total > limit:
        raise TooLargeError(
            f"This run needs about {total / 1e9:,.1f} GB of memory, and may use {limit / 1e9:,.1f} GB. "
            f"Change {max(needs, key=needs.__getitem__)}."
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
