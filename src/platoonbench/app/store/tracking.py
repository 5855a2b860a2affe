"""Weights & Biases. Our files are the record, so nothing that goes wrong here may stop a job."""

import os
import secrets
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from platoonbench.app.config import Job
from platoonbench.app.store.collect import collect
from platoonbench.app.store.folders import POLICY, SUMMARY, Folder
from platoonbench.app.store.scoring import read_scores
from platoonbench.evaluation.names import label_of
from platoonbench.files import DamagedFileError, digest, read_json, write_json

STATUS = "wandb.json"
PROJECT = "platoonbench"  # unless the config or W&B's own settings name another
MODES = {"run": "online", "shared": "online", "dryrun": "offline"}  # W&B's other names for its modes
LONGEST_NAME = 80  # bytes. W&B adds to a key to name its artifact, and allows 128 characters in all


def mode_of(job: Job) -> str:
    """`auto` follows W&B's own settings and login, so that `wandb offline` and `wandb login` mean what they say."""
    if job.config.wandb.mode != "auto":
        return job.config.wandb.mode
    with _forgiven():
        mode = _own_settings(job).mode
        mode = MODES.get(mode, mode)
        return "offline" if mode == "online" and not _logged_in(job) else str(mode)
    return "offline"


def say_how_to_sync(job: Job) -> None:
    if job.config.wandb.mode != "disabled" and any(job.out.glob("wandb/offline-run-*")):
        print(f"W&B logged offline. To upload: wandb sync {shlex.quote(str(job.out))}/wandb/offline-run-*")


class RunTracker:
    """One W&B run for one job. Online it follows the curve live; offline it is written whole at the end."""

    def __init__(self, job: Job, folder: Folder) -> None:
        self.job, self.folder = job, folder
        self.run: Any = None
        self.logged = -1  # the last update that W&B has
        self.upload_failed = False
        self.status: dict[str, Any] = {"id": os.environ.get("WANDB_RUN_ID") or secrets.token_hex(6), "logged": False}
        if "WANDB_RUN_ID" not in os.environ:  # a sweep agent names its own runs
            with suppress(DamagedFileError):
                self.status = read_json(folder.path / STATUS)

    @cached_property
    def mode(self) -> str:
        """Found on first use, since a job that is finished and logged need not import W&B."""
        return mode_of(self.job)

    def follow(self, curve: Sequence[dict[str, float]]) -> None:
        if self.mode == "online":
            with self._guarded():
                self._log_curve(curve)

    def finish(self, curve: Sequence[dict[str, float]]) -> None:
        for mode in ("online", "offline"):  # a failure online turns the mode to offline
            if not self.status["logged"] and self.mode == mode:
                self._log_all(curve)

    def _log_all(self, curve: Sequence[dict[str, float]]) -> None:
        with self._guarded(), TemporaryDirectory() as figures:
            import wandb

            from platoonbench.reporting.report import draw_paper_results

            self._log_curve(curve)
            draw_paper_results(collect([self.folder.path]).arenas[0], Path(figures))
            paired = read_scores(self.folder.path).pivot_table("return", ["split", "scenario"], "method").reset_index()
            images = {path.stem: wandb.Image(str(path)) for path in Path(figures).glob("*.png")}
            self.run.log({"paired": wandb.Table(dataframe=paired), **images})
            summary = read_json(self.folder.path / SUMMARY)
            self.run.summary.update({key: summary[key] for key in self.job.config.scored_splits})
            self.run.summary["best_validation_return"] = summary["validation_return"]
            self.run.log_artifact(str(self.folder.path / POLICY), _short(f"policy-{self.status['id']}"), type="model")
            self.run.finish()
            self.run = None
            # An offline copy is not the upload that was wanted, so the same command will try that again.
            write_json(self.folder.path / STATUS, self.status | {"logged": not self.upload_failed})

    def close(self) -> None:
        if self.run:
            with suppress(Exception):
                self.run.finish(exit_code=1)
            self.run = None

    def _log_curve(self, curve: Sequence[dict[str, float]]) -> None:
        if not self.run:
            record = self.folder.record
            write_json(self.folder.path / STATUS, self.status)
            for cut_short in self.job.out.glob(f"wandb/offline-run-*-{self.status['id']}"):
                shutil.rmtree(cut_short)
            label = label_of(record["name"], record["changes"])
            group = _short(f"{record['arena']['label']} {label}") + f" {record['identity'][:6]}"
            resume = "allow" if self.mode == "online" else None
            self.run = _start(
                self.job,
                self.mode,
                id=self.status["id"],
                resume=resume,
                group=group,
                name=f"{_short(label)} seed {record['seed']}",
            )
            self.run.define_metric("*", step_metric="update")
            self.logged = self.run.summary.get("update", -1) if resume else -1
        for point in curve:
            if point["update"] > self.logged:
                self.run.log(dict(point))
                self.logged = int(point["update"])

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with _forgiven() as failures:
            yield
        if failures:  # the end of the job logs everything again, offline
            self.close()
            self.upload_failed |= self.mode == "online"
            self.mode = "offline"


def log_files(job: Job, files: Sequence[Path], summary: dict[str, Any], root: Path | None = None) -> None:
    """A run of its own for the figures and tables among `files`, which are what the task has just written."""
    shown = [path for path in files if path.suffix in (".png", ".csv")]
    for mode in {"online": ("online", "offline"), "offline": ("offline",)}.get(mode_of(job), ()):
        with _forgiven():
            run, exit_code = _start(job, mode, name=job.config.task), 1
            try:  # not `with run`, which prints a traceback
                run.summary.update(summary)
                run.log({_short(path.relative_to(root or path.parent).as_posix()): _media(path) for path in shown})
                exit_code = 0
            finally:
                run.finish(exit_code=exit_code)
            return


def _media(path: Path) -> Any:
    import wandb

    if path.suffix == ".png":
        return wandb.Image(str(path))
    return wandb.Table(dataframe=pd.read_csv(path, keep_default_na=False, na_values=[""]), allow_mixed_types=True)


def _short(name: str) -> str:
    """Keeps both ends of a long name, and keeps different names different."""
    encoded, end = name.encode(), (LONGEST_NAME - 8) // 2
    if len(encoded) <= LONGEST_NAME:
        return name
    return (encoded[:end] + f"-{digest(encoded)[:6]}-".encode() + encoded[-end:]).decode(errors="ignore")


def _own_settings(job: Job) -> Any:
    """What W&B reads from its settings files and environment variables. This starts and contacts nothing."""
    # Offline means that nothing leaves the machine, and everything is written under `out`.
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    os.environ.setdefault("WANDB_SILENT", "true")
    for variable in ("DATA", "CACHE"):
        os.environ.setdefault(f"WANDB_{variable}_DIR", str(job.out.resolve() / "wandb" / variable.lower()))
    from wandb.sdk import wandb_setup

    return wandb_setup.singleton().settings


def _logged_in(job: Job) -> bool:
    """The look-up that `wandb.init` makes, without its prompt."""
    host = _own_settings(job).base_url
    from wandb.sdk.lib import wbauth

    return bool(wbauth.authenticate_session(host=host, source=PROJECT, prompt=False, update_session=False))


def _start(job: Job, mode: Any, **about: Any) -> Any:
    settings, theirs = job.config.wandb, _own_settings(job)
    if mode == "online" and not _logged_in(job):
        raise RuntimeError("no key was found; run `wandb login`")
    import wandb

    job.out.mkdir(parents=True, exist_ok=True)
    return wandb.init(
        project=settings.project or (None if theirs.project else PROJECT),
        entity=settings.entity,
        dir=job.out.resolve(),
        config=asdict(job.config),
        job_type=job.config.task,
        mode=mode,
        reinit="create_new",
        settings=wandb.Settings(
            silent=True,
            console="off",
            disable_git=True,
            x_disable_stats=True,
            init_timeout=settings.timeout,
            finish_timeout=settings.timeout,
            finish_timeout_raises=True,
        ),
        **about,
    )


@contextmanager
def _forgiven() -> Iterator[list[Exception]]:
    failures: list[Exception] = []
    try:
        yield failures
    except Exception as error:
        failures.append(error)
        print(f"W&B failed ({error}). The results on disk do not depend on it.", file=sys.stderr)
