"""Where a study comes from: run folders, compact scores, or the published results."""

from functools import reduce
from pathlib import Path

import pandas as pd

from platoonbench import policies
from platoonbench.app.store.collect import collect, folders_under
from platoonbench.errors import require
from platoonbench.evaluation.comparison.differences import chosen_differences
from platoonbench.evaluation.study import NETWORKS, Study

PUBLISHED = "published"
PUBLISHED_SCORES = Path(policies.__file__).parents[1] / "scores"  # beside the policies, installed or in a checkout
Source = str | Path


def load_study(*sources: Source) -> Study:
    """The runs of all sources, each a folder of runs, a folder of compact scores, or "published"."""
    require(sources, f"Name a folder of runs or of compact scores, or {PUBLISHED!r}.")
    studies = []
    for source in sources:
        study = read_source(source)
        studies.append(study.marked(PUBLISHED) if source == PUBLISHED and len(sources) > 1 else study)
    return reduce(Study.joined, studies)


def read_source(source: Source) -> Study:
    folder = PUBLISHED_SCORES if source == PUBLISHED else Path(source).expanduser()
    study = Study.load(folder) if (folder / NETWORKS).exists() else collect(folders_under(folder))
    if not study.runs and (folder / "scores" / NETWORKS).exists():  # a report
        study = Study.load(folder / "scores")
    require(study.runs, f"There are no runs or compact scores under {folder}.")
    return study


def compare(method: str, *references: str, study: Study | Source = "outputs", split: str = "test") -> pd.DataFrame:
    """`method` against each reference, with a row for each arena that has both: its gain, interval and p-value."""
    study = study if isinstance(study, Study) else load_study(study)
    arenas = [arena for arena in study.arenas if arena.methods and arena.split == split]
    require(arenas, f"No run here was judged on split={split!r}.")
    tables = chosen_differences(arenas, [method, *references])
    return pd.concat({arena.label: table for arena, table in tables.items()}, names=["arena", None]).reset_index(0)
