"""Reads result folders back into a study."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from platoonbench.app.store.folders import CURVE, NETWORK, RECORD, summary_of, trouble_of
from platoonbench.app.store.scoring import read_scores
from platoonbench.evaluation.runs import Run, from_format_1
from platoonbench.evaluation.study import Study
from platoonbench.files import DamagedFileError, read_json

RECORD_FIELDS = ("arena", "identity", "name", "changes", "seed", "settings", "learner", "about")
EXPERIENCE = ("days", "decisions")


def folders_under(out: Path) -> list[Path]:
    return sorted({path.parent for name in (RECORD, NETWORK) for path in out.rglob(name)})


def collect(folders: Iterable[Path]) -> Study:
    runs: dict[tuple[str, int | None], Run] = {}
    networks = {}
    for folder in folders:
        try:
            record = read_json(folder / RECORD)
            networks[record["arena"]["family"]] = read_json(folder / NETWORK)["network"]
        except DamagedFileError as error:
            print(f"{folder} is left out: {error}", file=sys.stderr)
            continue
        for run in _runs_in(folder, record):
            known = runs.get((run.identity, run.seed))
            if not (known and known.scores):
                runs[run.identity, run.seed] = run
    return Study(list(runs.values()), networks)


def _runs_in(folder: Path, record: dict[str, Any]) -> Iterator[Run]:
    """A learner's folder also holds its baselines' scores, so that it can be reported on its own."""
    summary, own = summary_of(folder), _run(record)
    if not summary:
        own.trouble = trouble_of(folder)
        yield own
        return
    if CURVE in summary["files"]:
        own.curve = _curve(folder)
    scores, beside = read_scores(folder), summary.get("baselines", [])
    for run, entry in zip([own, *map(_run, beside)], [summary, *beside], strict=True):
        rows = scores[scores["method"] == run.name].drop(columns="method")
        run.scores = {str(column): values.tolist() for column, values in rows.items()}
        run.measured = entry["measured"]
        yield run


def _run(record: dict[str, Any]) -> Run:
    run = Run(**{key: record[key] for key in RECORD_FIELDS if key in record})
    return run if "settings" in record else from_format_1(run, record.get("config"))


def _curve(folder: Path) -> dict[str, list[float]]:
    """Experience is left out where the learner did not count it."""
    curve = pd.read_csv(folder / CURVE).round(3)
    counted = [column for column in EXPERIENCE if column in curve and curve[column].iloc[-1] > 0]
    return {column: curve[column].tolist() for column in ("update", "return", *counted)}
