"""Reads result folders back into a study."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from platoonbench.app.store.folders import CURVE, NETWORK, RECORD, summary_of, trouble_of
from platoonbench.app.store.scoring import read_scores
from platoonbench.evaluation.runs import Run
from platoonbench.evaluation.study import Study
from platoonbench.files import DamagedFileError, read_json

RECORD_FIELDS = ("arena", "identity", "name", "changes", "seed")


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
    summary = summary_of(folder)
    if not summary:
        yield Run(**{key: record[key] for key in RECORD_FIELDS}, trouble=trouble_of(folder))
        return
    scores = read_scores(folder)
    for entry in (record | {"measured": summary["measured"]}, *summary.get("baselines", ())):
        rows = scores[scores["method"] == entry["name"]].drop(columns="method")
        run = Run(**{key: entry[key] for key in RECORD_FIELDS}, measured=entry["measured"])
        run.scores = {str(column): values.tolist() for column, values in rows.items()}
        if run.seed is not None and CURVE in summary["files"]:
            curve = pd.read_csv(folder / CURVE).round(3)
            run.curve = {column: curve[column].tolist() for column in ("update", "return")}
        yield run
