"""The program's entry point."""

import os
import signal
import sys
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from platoonbench.app import arguments
from platoonbench.app.config import job_from, register_schema
from platoonbench.app.failures import JobFailedError, short_errors
from platoonbench.app.launch import LAUNCH

# Each job has one thread: that fixes the order of its sums, and lets a multirun fill the cores exactly.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def run_job(composed: DictConfig) -> Any:
    from platoonbench.app.tasks import run_task

    return run_task(job_from(composed, HydraConfig.get().runtime.choices))


def main(conclude: bool = True) -> None:
    os.environ.update(ONE_THREAD, HYDRA_FULL_ERROR="1")  # errors come here, to be shortened
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        with short_errors():
            failed = _run(sys.argv[1:])
            if conclude:
                LAUNCH.conclude()
    except KeyboardInterrupt as stop:
        print("Stopped. Type the same command again to continue.", file=sys.stderr)
        sys.exit(128 + (stop.args[0] if stop.args else signal.SIGINT))
    sys.exit(int(failed))


def _run(typed: list[str]) -> bool:
    overrides, flags = arguments.split_arguments(typed)
    folder = arguments.config_folder(flags)
    if folder:  # so that its configs can name the code beside them, in every worker
        sys.path.append(str(folder))
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), str(folder))))
    register_schema()
    LAUNCH.jobs.clear()
    app = hydra.main("pkg://platoonbench.conf", "config", version_base="1.3")(run_job)
    failed = False
    for command in arguments.commands(overrides, flags, arguments.register_sweeps(folder)):
        sys.argv[1:] = command
        try:
            with LAUNCH.watching():
                app()
        except JobFailedError:
            failed = True
        except RuntimeError as error:  # by name, so that no launcher is imported unless it is used
            if type(error).__module__.startswith("submitit"):
                print(f"Error: the launcher failed: {error}", file=sys.stderr)
                return True
            if type(error).__name__ != "TerminatedWorkerError":
                raise
            failed |= LAUNCH.finish_apart(["--config-dir", str(folder)] if folder else [])
    return failed


def _interrupt(number: int, frame: object) -> None:
    raise KeyboardInterrupt(number)
