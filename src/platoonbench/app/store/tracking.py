"""Weights & Biases. Our files are the record, so nothing that goes wrong here may stop a job."""

import netrc
import os
import secrets
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlparse

import pandas as pd

from platoonbench.app.config import Job, WandbSettings
from platoonbench.app.store.collect import collect
from platoonbench.app.store.folders import POLICY, SUMMARY, Folder
from platoonbench.app.store.scoring import read_scores
from platoonbench.evaluation.names import label_of
from platoonbench.files import DamagedFileError, read_json, write_json

STATUS = "wandb.json"


def mode_of(settings: WandbSettings) -> str:
    if settings.mode != "auto":
        return settings.mode
    if chosen := os.environ.get("WANDB_MODE"):
        return chosen if chosen in ("online", "disabled") else "offline"
    return "online" if _has_key() else "offline"


def _has_key() -> bool:
    host = urlparse(os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")).netloc
    with suppress(OSError, netrc.NetrcParseError):
        return bool(os.environ.get("WANDB_API_KEY")) or host in netrc.netrc(os.environ.get("NETRC")).hosts
    return False


class RunTracker:
    """One W&B run for one job. Online it follows the curve live; offline it is written whole at the end."""

    def __init__(self, job: Job, folder: Folder) -> None:
        self.job, self.folder, self.mode = job, folder, mode_of(job.config.wandb)
        self.run: Any = None
        self.logged = -1  # the last update that W&B has
        self.status: dict[str, Any] = {"id": os.environ.get("WANDB_RUN_ID") or secrets.token_hex(6), "logged": False}
        if "WANDB_RUN_ID" not in os.environ:  # a sweep agent names its own runs
            with suppress(DamagedFileError):
                self.status = read_json(folder.path / STATUS)

    def follow(self, curve: Sequence[dict[str, float]]) -> None:
        if self.mode == "online":
            with self._guarded():
                self._log_curve(curve)

    def finish(self, curve: Sequence[dict[str, float]]) -> None:
        for mode in ("online", "offline"):  # a failure online turns the mode to offline
            if self.mode == mode and not self.status["logged"]:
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
            self.run.summary.update({key: summary[key] for key in ("test", "train")})
            self.run.summary["best_validation_return"] = summary["validation_return"]
            self.run.log_artifact(str(self.folder.path / POLICY), f"policy-{self.status['id']}", type="model")
            self.run.finish()
            self.run = None
            write_json(self.folder.path / STATUS, self.status | {"logged": True})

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
            group = f"{record['arena']['label']} {label}"[:100] + f" {record['identity'][:6]}"
            resume = "allow" if self.mode == "online" else None
            self.run = _start(
                self.job,
                self.mode,
                id=self.status["id"],
                resume=resume,
                group=group,
                name=f"{label} seed {record['seed']}",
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
            self.mode = "offline"


def log_files(job: Job, files: Sequence[Path], summary: dict[str, Any], root: Path | None = None) -> None:
    """A run of its own for a report's or a plan's figures and tables."""
    if (mode := mode_of(job.config.wandb)) == "disabled":
        return
    with _forgiven():
        import wandb

        with _start(job, mode, name=job.config.task) as run:
            run.summary.update(summary)
            run.log(
                {
                    path.relative_to(root or path.parent).as_posix(): (
                        wandb.Image(str(path)) if path.suffix == ".png" else wandb.Table(dataframe=pd.read_csv(path))
                    )
                    for path in files
                }
            )


def _start(job: Job, mode: Any, **about: Any) -> Any:
    settings, home = job.config.wandb, job.out.resolve() / "wandb"
    home.mkdir(parents=True, exist_ok=True)
    # Offline means that nothing leaves the machine, and everything is written under `out`.
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    for variable in ("DATA", "CACHE"):
        os.environ.setdefault(f"WANDB_{variable}_DIR", str(home / variable.lower()))
    if mode == "online" and not _has_key():
        raise RuntimeError("no key was found; run `wandb login`")
    import wandb

    timeouts: dict[str, Any] = {"init_timeout": settings.timeout, "finish_timeout": settings.timeout}
    return wandb.init(
        project=settings.project,
        entity=settings.entity,
        dir=home.parent,
        config=asdict(job.config),
        job_type=job.config.task,
        mode=mode,
        reinit="create_new",
        settings=wandb.Settings(silent=True, console="off", disable_git=True, x_disable_stats=True, **timeouts),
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
