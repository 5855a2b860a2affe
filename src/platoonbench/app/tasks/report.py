"""`task=report`, and the report that ends a command."""

import glob
import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from platoonbench.app import machine
from platoonbench.app.config import Job
from platoonbench.app.store.arenas import arena_of
from platoonbench.app.store.collect import collect, folders_under
from platoonbench.app.store.folders import POLICY, RECORD, summary_of
from platoonbench.app.store.outputs import HIDDEN, Outputs
from platoonbench.app.store.studies import PUBLISHED, read_source
from platoonbench.app.store.tracking import log_files, say_how_to_sync
from platoonbench.errors import require
from platoonbench.evaluation.arena import GROUP_DEFAULTS, Arena, Method
from platoonbench.evaluation.comparison.differences import chosen_differences
from platoonbench.evaluation.names import in_words
from platoonbench.evaluation.study import Study
from platoonbench.files import DamagedFileError, digest, read_json, write_json, write_whole
from platoonbench.reporting.tables import readable

if TYPE_CHECKING:
    from platoonbench.reporting.report import Report

SUPERSEDED = "superseded"
DRAWN = f"{HIDDEN}/drawn.json"  # what each figure was drawn from
SCORES = ("title", "locality", "seeds", "return", "share", "worst_seed", "train_share", "truncated")
GAINS = ("title", "reference_title", "paired_seeds", "gain", "gain_p_holm", "improvement")


def run(job: Job) -> None:
    study, asked = _study_of(job), job.config.compare
    chosen = chosen_differences([arena for arena in study.arenas if arena.methods], asked) if asked else {}
    own = {arena_of(job)["identity"]} if job.config.figures == "brief" else set()
    outputs = Outputs(job, "report", _folder_of(job))
    with outputs.draft() as draft:
        report = _write(job, study, draft, own, chosen)
        for arena, rows in chosen.items():
            _print(arena, rows, GAINS)
        _print_scores([] if chosen else study.arenas, report)
        report.draw(workers=machine.cores())
    print(f"Tables and figures are in {outputs.folder}")
    if job.config.publish:
        _publish_policies(job, study)
    log_files(job, outputs.written, {}, root=outputs.folder)
    say_how_to_sync(job)


def conclude(jobs: list[Job]) -> None:
    """Bring the report up to date, and print the tables of what the jobs scored. True figures are not drawn again."""
    for folder in dict.fromkeys(map(_folder_of, jobs)):
        ours = [job for job in jobs if _folder_of(job) == folder]
        job, own = ours[0], {arena_of(job)["identity"] for job in ours}
        if not folders_under(job.out):  # every job failed before it began
            continue
        outputs = Outputs(job, "report", folder)
        with outputs.draft() as draft:
            study = _study_of(job, strict=False)
            report = _write(job, study, draft, own, {})
            carried = any(job.config.transfer or job.config.vary for job in ours)
            _print_scores([arena for arena in study.arenas if carried or arena.about["identity"] in own], report)
            kept = _still_true(folder, draft)
            outputs.keep(*(f"{glob.escape(stem)}.p[nd][gf]" for stem in kept))
            report.draw(kept, machine.cores())
        if report.overviews:
            print(f"Tables and figures are in {folder}")
    if any(job.config.task == "train" for job in jobs):
        say_how_to_sync(jobs[0])


def _folder_of(job: Job) -> Path:
    return job.report_folder / ("" if job.config.split == "test" else "validation")


def _study_of(job: Job, strict: bool = True) -> Study:
    """The job's runs and those beside them, less those left out. Unless `strict`, there may be none, or no match."""
    config, split = job.config, job.config.split
    found = read_source(config.scores) if config.scores else collect(folders_under(job.out))
    require(found.runs or not strict, f"There are no runs under {job.out}. Train something first, or set out=.")
    own = study = found.where(lambda run: run.split == split)
    if strict and not own.runs:
        require(False, f"The runs here were all judged on another set. Add split={found.runs[0].split}.")

    for source in config.beside:
        other = read_source(source).where(lambda run: run.split == split)
        if source == PUBLISHED:
            other = _published_for(own, other, strict)
        study = study.joined(other.not_superseded_by(own) if SUPERSEDED in config.leave_out else other)
    for pattern in config.leave_out:
        rest = study.without(pattern)
        if pattern != SUPERSEDED and len(rest.runs) == len(study.runs):
            print(f"leave_out: {pattern!r} names no run.")
        study = rest
    require(study.runs or not strict, "leave_out leaves no run.")
    return study


def _published_for(own: Study, published: Study, strict: bool) -> Study:
    """The published runs on the same days at the same prices."""
    identities = {run.arena["identity"] for run in own.runs}
    matching = published.where(lambda run: run.arena["identity"] in identities)
    if not matching.runs:
        ours, theirs = ("; ".join(arena.label for arena in study.arenas) or "none" for study in (own, published))
        problem = f"Nothing published has the days and prices of these runs ({ours}). Published: {theirs}."
        require(not strict, problem)
        print(problem)
    return matching.marked(PUBLISHED)


def _write(job: Job, study: Study, draft: Path, own: Collection[str], chosen: Mapping[Arena, pd.DataFrame]) -> "Report":
    """The tables and compact scores. `own` are the identities of the arenas that the command itself names."""
    from platoonbench.reporting.report import write_tables  # matplotlib is slow to import

    config = job.config
    report = write_tables(study, draft, config.fuel, chosen, in_full=None if config.figures == "all" else own)
    if config.figures == "none":
        report.figures.clear()
    study.save(draft / "scores")
    write_json(draft / DRAWN, {"figures": _sources_of_figures(report)})
    return report


def _sources_of_figures(report: "Report") -> dict[str, str]:
    """For each figure, a digest of the runs that it shows: its arena's, or all."""

    def described(method: Method) -> str:
        returns = (method.scores(split).tobytes() for split in ("train", method.runs[0].split))
        curves = [len(run.curve.get("update", ())) for run in method.runs]
        return f"{method.title} {method.runs[0].identity} {method.seeds} {curves} {digest(b''.join(returns))}"

    runs = {home: [arena.title, *map(described, arena.methods.values())] for arena, home in report.homes.items()}
    digests = {home: digest(json.dumps(found).encode()) for home, found in runs.items()}
    of_all = digest(json.dumps(digests).encode())
    return {stem: digests.get(stem.partition("/")[0], of_all) for stem in report.figures}


def _still_true(folder: Path, draft: Path) -> list[str]:
    """The figures in the report that were drawn from the same runs as the draft's would be."""
    earlier = {}
    with suppress(DamagedFileError):
        earlier = read_json(folder / DRAWN)["figures"]
    same = [stem for stem, runs in read_json(draft / DRAWN)["figures"].items() if earlier.get(stem) == runs]
    return [stem for stem in same if all((folder / f"{stem}.{kind}").exists() for kind in ("png", "pdf"))]


def _publish_policies(job: Job, study: Study) -> None:
    """Each preset learner's lowest seed, never its best: on the job's `env`, under each `choices` and `traffic`."""
    folders = {}
    for folder in folders_under(job.out / "runs"):
        if summary_of(folder) and (folder / POLICY).exists():
            record = read_json(folder / RECORD)
            folders[record["identity"], record["seed"]] = folder

    chosen: dict[str, Path] = {}
    name = arena_of(job)["name"]
    for arena in study.arenas:
        if arena.name != name or not set(arena.changes) <= set(GROUP_DEFAULTS):
            continue
        for method in arena.methods.values():
            first = method.runs[0]
            unchanged = not in_words("", first.changes) and "source" not in first.about
            if unchanged and (first.identity, first.seed) in folders:
                stem = "-".join((method.name, *arena.changes.values()))
                require(stem not in chosen, f"Two configs could be published as {stem}. Name one in leave_out=.")
                chosen[stem] = folders[first.identity, first.seed]

    outputs = Outputs(job, "policies", job.report_folder)
    outputs.keep("policies/*")  # a learner that was not run again keeps its policy, as it keeps its scores
    with outputs.draft() as draft:
        for stem, folder in chosen.items():
            write_whole(draft / "policies" / f"{stem}.safetensors", (folder / POLICY).read_bytes())
    print(f"Published policies: {', '.join(chosen) or 'none'}.")


def _print_scores(arenas: Sequence[Arena], report: "Report") -> None:
    for arena in arenas:
        if arena.methods:
            _print(arena, report.overviews[arena], SCORES)
        for sentence in arena.missing:
            print(sentence)


def _print(arena: Arena, rows: pd.DataFrame, columns: Sequence[str]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 160
    heading, *lines = readable(rows, columns)
    table = Table(*heading, title=f"{arena.label}: the {arena.split} set, with 95% intervals", box=box.SIMPLE_HEAD)
    for column in table.columns[1:]:
        column.justify, column.no_wrap = "right", True
    for line in lines:
        table.add_row(*line)
    console.print(table)
