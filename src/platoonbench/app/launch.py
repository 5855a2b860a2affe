"""What happens around the jobs of one batch: checks before the first, progress, and the report after the last."""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from platoonbench.app import machine, stopping, tasks
from platoonbench.app.composing import Batch
from platoonbench.app.config import Job, config_from, job_from, preset, varied
from platoonbench.app.failures import JobFailedError
from platoonbench.errors import InputError, require, require_one_of
from platoonbench.files import write_whole
from platoonbench.learning.memory import Size

FAILED = "failed"  # what a job returns in place of an error, which would keep Hydra from starting later ones
TRIALS = "trials"  # in a tuned batch's folder: each job's overrides


class Launch:
    def __init__(self, batch: Batch) -> None:
        """Refuses a batch that holds a bad job, or one that cannot run where it is sent."""
        self.batch, self.jobs = batch, batch.jobs
        self.launcher = batch.config.hydra.launcher
        self.on_slurm = batch.multirun and "Slurm" in self.launcher._target_
        several = batch.tuned or len(self.jobs) > 1
        for job, typed in zip(self.jobs, batch.overrides or [[]], strict=True):
            _check_combination(job, {override.partition("=")[0] for override in typed}, several)
        if batch.tuned:
            _check_tuner(batch)
        self.workers = machine.cores() if batch.tuned else min(len(self.jobs), machine.cores())
        if self.on_slurm:
            _check_for_slurm(self.jobs, self.launcher)
        else:
            self.workers = _workers_that_fit(self.jobs, self.workers)

    def run(self) -> bool:
        """Returns whether every job succeeded."""
        if self.launcher.get("n_jobs") == -1:
            self.launcher.n_jobs = self.workers
        if self.on_slurm:  # a name of their own finds these jobs and no others, even while they are being submitted
            self.launcher.name = f"{self.launcher.name}-{secrets.token_hex(4)}"
            stopping.cancel_with(["scancel", f"--name={self.launcher.name}"])
        with self._tuning() if self.batch.tuned else self._announced():
            try:
                return FAILED not in self.batch.start(run_job)
            except JobFailedError:
                return False
            except RuntimeError as error:  # by name, so that no launcher is imported unless it is used
                if type(error).__module__.startswith("submitit"):
                    print(f"Error: the launcher failed: {error}", file=sys.stderr)
                    if self.on_slurm:
                        print(
                            f"Any other jobs go on. To end them: scancel --name={self.launcher.name}", file=sys.stderr
                        )
                    return False
                if type(error).__name__ != "TerminatedWorkerError":
                    raise
                require(not self.batch.tuned, "A worker was killed, so the tuning cannot go on.")
                return self._finish_apart()

    @contextmanager
    def _announced(self) -> Iterator[None]:
        """Each run has its folder before the first starts, so that none can go missing unnoticed."""
        training = [job for job in self.jobs if job.config.task == "train"]
        if not training:
            yield
            return
        from platoonbench.app import progress
        from platoonbench.app.store import records

        folders = [records.training_folder(job) for job in training]
        for folder, job in zip(folders, training, strict=True):
            folder.announce(job.config)
        with progress.shown(folders, [job.config.train.updates for job in training]):
            yield

    @contextmanager
    def _tuning(self) -> Iterator[None]:
        """A tuner's jobs are known only afterwards."""
        yield
        folder = Path(self.batch.config.hydra.sweep.dir)
        self.jobs = [self.batch.job_with(json.loads(path.read_bytes())) for path in sorted(folder.glob(f"{TRIALS}/*"))]
        for path in folder.glob("optimization_results.yaml"):
            print(f"The tuner's best settings are in {path}.")

    def _finish_apart(self) -> bool:
        """A killed worker takes joblib's whole pool with it. Give each job a process."""
        print("A worker was killed. Continuing with a process for each job.", file=sys.stderr)
        code = "import sys; from platoonbench.app.command import run; sys.exit(run(sys.argv[1:], conclude=False))"
        options = self.batch.composer.options
        flags = [f"--config-name={self.batch.composer.name}"]
        flags += [f"--config-dir={options.config_dir}"] if options.config_dir else []
        with ThreadPoolExecutor(self.workers) as pool:
            commands = (
                [sys.executable, "-c", code, *typed, f"out={job.out}", *flags]
                for typed, job in zip(self.batch.overrides, self.jobs, strict=True)
            )
            return not any(list(pool.map(subprocess.call, commands)))


def run_job(composed: DictConfig) -> Any:
    """What Hydra calls for each job, wherever the launcher has put it."""
    settings = HydraConfig.get()
    tuned = not settings.sweeper._target_.endswith("BasicSweeper")
    job = job_from(composed, settings.runtime.choices)
    if tuned:
        write_whole(Path(settings.sweep.dir, TRIALS, str(settings.job.num)), json.dumps(list(settings.overrides.task)))
    try:
        return tasks.run_task(job)
    except JobFailedError:
        if tuned:
            raise
        return FAILED


def report_on(jobs: Sequence[Job]) -> None:
    scored = [job for job in jobs if job.config.task in ("train", "evaluate")]
    if scored:
        from platoonbench.app.tasks.report import conclude

        for out in dict.fromkeys(job.out for job in scored):
            conclude([job for job in scored if job.out == out])


def _workers_that_fit(jobs: Sequence[Job], most: int) -> int:
    for job in _sized(jobs):
        machine.check_device(job.config)
    largest = _largest_need(jobs, machine.memory())
    return min(most, int(machine.memory() // largest)) if largest else most


def _largest_need(jobs: Sequence[Job], memory: float) -> float:
    """In bytes. Refuses a job that cannot fit: at once if no network could be small enough, else after reading it."""
    configs = [job.config for job in _sized(jobs)]
    if not configs:
        return 0
    for config in configs:
        machine.check_memory(config, Size(), memory)
    from platoonbench.app.store.records import size_of

    return max(machine.check_memory(config, size_of(config), memory) for config in configs)


def _sized(jobs: Sequence[Job]) -> list[Job]:
    return [job for job in jobs if job.config.task in ("train", "evaluate", "replay") and not job.config.trips]


def _check_for_slurm(jobs: Sequence[Job], launcher: DictConfig) -> None:
    """The nodes may differ from this machine, so only what the jobs ask for can be checked here."""
    for config in (job.config for job in jobs):
        unclear = config.task == "train" and config.device == "auto" and config.algo.wants_gpu(config.train)
        require(not unclear, "On Slurm, say where this config trains: set device=cpu or device=cuda.")
    if launcher.mem_gb:
        try:
            _largest_need(jobs, launcher.mem_gb * 2**30)
        except machine.TooLargeError as error:
            raise InputError(f"{error} Or raise hydra.launcher.mem_gb.") from None


def _check_tuner(batch: Batch) -> None:
    require(batch.jobs[0].config.task == "train", "A tuner needs task=train, whose jobs return a figure to raise.")
    direction = batch.config.hydra.sweeper.get("direction", "maximize")
    require(
        str(direction).endswith("maximize"),
        "Each job gives its return on validation, and more is better. Set hydra.sweeper.direction=maximize.",
    )


def _check_combination(job: Job, typed: set[str], several: bool) -> None:
    config = job.config
    require_one_of("task", config.task, *tasks.NAMES)
    if config.task == "plan":
        require(not (config.policy and "baseline" in typed), "task=plan takes policy= or baseline=, not both.")
    if config.task in ("plan", "replay"):
        require(config.policy or "algo" not in typed, f"task={config.task} trains nothing. Name a trained policy=.")
        in_use = config.task == "replay" and not config.policy
        require(in_use or "versus" not in typed, "versus= is for a replay of two baselines. Use baseline=.")
    require(
        not (several and config.task in ("plan", "replay")),
        f"task={config.task} writes straight into `out`, so run one at a time, each with its own out=.",
    )
    require(
        not (several and config.task == "train" and config.wandb.mode != "disabled" and "WANDB_RUN_ID" in os.environ),
        "WANDB_RUN_ID would make every job log to one W&B run. Unset it, or run one job at a time.",
    )
    if config.task == "replay":
        preset(f"baseline={config.versus}")
    for name in config.transfer:
        config_from(preset(f"env={name}"))
    list(varied(job))
