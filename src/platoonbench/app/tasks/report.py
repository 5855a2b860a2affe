"""`task=report`, and the report that ends a command."""

import shlex
from collections.abc import Collection
from pathlib import Path

import pandas as pd
from filelock import FileLock
from rich import box
from rich.console import Console
from rich.table import Table

from platoonbench.app.config import Job
from platoonbench.app.store.collect import collect, folders_under
from platoonbench.app.store.folders import POLICY, RECORD, summary_of
from platoonbench.app.store.records import arena_of
from platoonbench.app.store.tracking import log_files, mode_of
from platoonbench.errors import require
from platoonbench.evaluation.comparison import overview
from platoonbench.evaluation.study import Arena, Study
from platoonbench.files import read_json, write_whole
from platoonbench.reporting.tables import readable

PRINTED = ("method", "seeds", "return", "share", "share_low", "share_high", "worst_seed", "train_share", "truncated")


def run(job: Job) -> None:
    study = Study.load(Path(job.config.scores)) if job.config.scores else collect(folders_under(job.out))
    require(study.runs, f"There are no runs under {job.out}. Train something first, or set out=.")
    _report(job, study)
    if job.config.publish:
        _publish_policies(job)
    files = sorted(path for kind in ("png", "csv") for path in job.report_folder.rglob(f"*.{kind}"))
    log_files(job, files, {}, root=job.report_folder)
    _say_how_to_sync(job)


def conclude(jobs: list[Job]) -> None:
    """Compare what the jobs scored with all else under their `out` on the same scenarios."""
    job, arenas = jobs[0], {arena_of(job)["identity"] for job in jobs}
    study = collect(folders_under(job.out))
    if any(job.config.task == "train" for job in jobs):
        _report(job, study, only=() if any(job.config.transfer for job in jobs) else arenas)
        _say_how_to_sync(job)
    else:
        for arena in study.arenas:
            if arena.about["identity"] in arenas and arena.methods:
                _print(arena, overview(arena, job.config.fuel))


def _publish_policies(job: Job) -> None:
    """Seeds are not chosen by score: each learner gives its lowest, on the job's own `env`."""
    arena = arena_of(job)["identity"]
    records = {folder: read_json(folder / RECORD) for folder in folders_under(job.out / "runs") if summary_of(folder)}
    lowest: dict[str, Path] = {}
    for folder, record in sorted(records.items(), key=lambda found: found[1]["seed"]):
        if record["arena"]["identity"] == arena and not record["changes"]:
            lowest.setdefault(record["name"], folder)
    for name, folder in lowest.items():
        write_whole(job.report_folder / "policies" / f"{name}.safetensors", (folder / POLICY).read_bytes())


def _report(job: Job, study: Study, only: Collection[str] = ()) -> None:
    from platoonbench.reporting.report import write_report  # matplotlib is slow to import

    job.out.mkdir(parents=True, exist_ok=True)
    with FileLock(job.out / ".report.lock"):
        overviews = write_report(study, job.report_folder, job.config.fuel, only)
        study.save(job.report_folder / "scores")
    for arena in study.arenas:
        if not only or arena.about["identity"] in only:
            _print(arena, overviews.get(arena.label))
    if overviews:
        print(f"Tables and figures are in {job.report_folder}")


def _print(arena: Arena, scores: pd.DataFrame | None) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 160
    if scores is not None:
        heading, *rows = readable(scores[list(PRINTED)])
        table = Table(*heading, title=f"{arena.label}: the test set, with 95% intervals", box=box.SIMPLE_HEAD)
        for column in table.columns[1:]:
            column.justify, column.no_wrap = "right", True
        for row in rows:
            table.add_row(*row)
        console.print(table)
    for sentence in arena.missing:
        print(sentence)


def _say_how_to_sync(job: Job) -> None:
    if mode_of(job.config.wandb) != "disabled" and any(job.out.glob("wandb/offline-run-*")):
        print(f"W&B logged offline. To upload: wandb sync {shlex.quote(str(job.out))}/wandb/offline-run-*")
