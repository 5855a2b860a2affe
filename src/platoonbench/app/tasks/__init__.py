"""Runs one job's task, wherever the launcher has put it."""

import importlib
import multiprocessing
import pkgutil
import sys
import traceback
from functools import cache
from typing import Any

from platoonbench.app import machine, stopping
from platoonbench.app.config import Job
from platoonbench.app.failures import EXPECTED, JobFailedError, message_of

NAMES = tuple(module.name for module in pkgutil.iter_modules(__path__))


def run_task(job: Job) -> Any:
    """A failure is reported at once, and leaves the other jobs to finish."""
    config = job.config
    _end_with_pool()
    machine.keep_freed_memory()
    try:
        return importlib.import_module(f"platoonbench.app.tasks.{config.task}").run(job)
    except Exception as error:
        if not isinstance(error, EXPECTED):
            traceback.print_exc()
        where = f"{config.algo.name} seed {config.seed}: " if config.task == "train" else ""
        print(f"Error: {where}{message_of(error)}", file=sys.stderr, flush=True)
        raise JobFailedError from None


@cache
def _end_with_pool() -> None:
    if (pool := multiprocessing.parent_process()) and pool.pid:
        stopping.end_with(pool.pid)
