"""What happens around the jobs of one command: checks before the first, progress, and the report after the last."""

import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from platoonbench.app import machine
from platoonbench.app.config import Job, config_from, job_from, preset
from platoonbench.app.failures import short_errors
from platoonbench.errors import require
from platoonbench.learning.memory import Size


class Launch:
    def __init__(self) -> None:
        self.jobs: list[Job] = []  # of all commands so far
        self.overrides: list[Sequence[str]] = []  # of the current command's jobs
        self.workers = 1
        self._running = ExitStack()

    def watching(self) -> ExitStack:
        """Ends the progress display when left."""
        return self._running

    def prepare(self, composed: Sequence[DictConfig]) -> None:
        """Refuse every bad config before any job starts; then announce the runs, so that none can go missing."""
        jobs = [job_from(config, config.hydra.runtime.choices) for config in composed]
        self.overrides = [list(config.hydra.overrides.task) for config in composed]
        for job, typed in zip(jobs, self.overrides, strict=True):
            _check_combination(job, {override.partition("=")[0] for override in typed}, several=len(jobs) > 1)
        training = [job for job in jobs if job.config.task == "train"]
        self.workers = min(len(jobs), machine.cores())
        if "Slurm" not in composed[0].hydra.launcher._target_:
            self.workers = _workers_that_fit(jobs, self.workers)
        else:  # the nodes may differ from this machine, so each job checks its own
            for job in training:
                unclear = job.config.device == "auto" and job.config.algo.wants_gpu(job.config.train)
                require(not unclear, "On Slurm, say where this config trains: set device=cpu or device=cuda.")
        self.jobs += jobs
        if training:
            from platoonbench.app import progress
            from platoonbench.app.store import records

            folders = [records.training_folder(job) for job in training]
            for folder, job in zip(folders, training, strict=True):
                folder.announce(job.config)
            self._running.enter_context(progress.shown(folders, [job.config.train.updates for job in training]))

    def finish_apart(self, flags: list[str]) -> bool:
        """A killed worker takes joblib's whole pool with it. Give each job a process; returns whether any failed."""
        print("A worker was killed. Continuing with a process for each job.", file=sys.stderr)
        program = [sys.executable, "-c", "from platoonbench.app.cli import main; main(conclude=False)"]
        with ThreadPoolExecutor(self.workers) as pool:
            return any(list(pool.map(subprocess.call, ([*program, *typed, *flags] for typed in self.overrides))))

    def conclude(self) -> None:
        scored = [job for job in self.jobs if job.config.task in ("train", "evaluate")]
        if scored:
            from platoonbench.app.tasks.report import conclude

            for out in dict.fromkeys(job.out for job in scored):
                conclude([job for job in scored if job.out == out])


LAUNCH = Launch()


class Preflight(Callback):
    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        with short_errors():
            LAUNCH.prepare([config])

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        with short_errors():
            LAUNCH.prepare(_jobs_of(config))
        if config.hydra.launcher.get("n_jobs") == -1:
            config.hydra.launcher.n_jobs = LAUNCH.workers


def _jobs_of(config: DictConfig) -> list[DictConfig]:
    """The jobs that Hydra's own sweeper will launch. Another sweeper's cannot be known, so take the base config."""
    if not config.hydra.sweeper._target_.endswith("BasicSweeper"):
        return [config]
    loader = GlobalHydra.instance().config_loader()
    swept = [f"{key}={value}" for key, value in (config.hydra.sweeper.params or {}).items()]
    parsed = OverridesParser.create(config_loader=loader).parse_overrides([*swept, *config.hydra.overrides.task])
    return [loader.load_sweep_config(config, overrides) for overrides in BasicSweeper.split_arguments(parsed, None)[0]]


def _workers_that_fit(jobs: Sequence[Job], most: int) -> int:
    """Refuses a job that cannot run here: at once if no network could be small enough, else after reading it."""
    configs = [
        job.config for job in jobs if job.config.task in ("train", "evaluate", "replay") and not job.config.trips
    ]
    if not configs:
        return most
    for config in configs:
        machine.check_memory(config, Size())
        machine.check_device(config)
    from platoonbench.app.store.records import size_of

    largest = max(machine.check_memory(config, size_of(config)) for config in configs)
    return min(most, int(machine.memory() // largest))


def _check_combination(job: Job, typed: set[str], several: bool) -> None:
    config = job.config
    if config.task == "plan":
        require(not (config.policy and "baseline" in typed), "task=plan takes policy= or baseline=, not both.")
    require(
        not (several and config.task in ("plan", "replay")),
        f"task={config.task} writes straight into `out`, so run one at a time, each with its own out=.",
    )
    if config.task == "replay":
        preset(f"baseline={config.versus}")
    for name in config.transfer:
        config_from(preset(f"env={name}"))
