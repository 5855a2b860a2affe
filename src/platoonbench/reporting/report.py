"""Every table and figure of a study."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from platoonbench.evaluation.comparison import differences, overview
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.evaluation.study import Arena, Study
from platoonbench.reporting import learning_figures, study_figures
from platoonbench.reporting.map import draw_network
from platoonbench.reporting.tables import write_table
from platoonbench.reporting.text import file_name

INTERVALS = "Brackets hold 95% bootstrap intervals over seeds and scenarios. A learner with one seed has none."


def write_report(study: Study, folder: Path, fuel: FuelSettings, only: Collection[str] = ()) -> dict[str, pd.DataFrame]:
    """A folder for each arena, and what spans arenas beside them. Returns each arena's overview, by label.

    With `only`, just the arenas with those identities have their figures drawn again.
    """
    arenas = [arena for arena in study.arenas if arena.methods]
    overviews, gains = {}, []
    for arena in arenas:
        home = folder / file_name(arena.label)
        overviews[arena.label], compared = overview(arena, fuel), differences(arena)
        write_table(overviews[arena.label], home / "comparison", [*_notes(arena, fuel), *arena.missing])
        if len(compared):
            write_table(compared, home / "differences", [f"Paired by test scenario. {INTERVALS}", *arena.missing])
            gains.append(compared.assign(trucks=arena.about["trucks"]))
        if not only or arena.about["identity"] in only:
            _draw_arena(arena, overviews[arena.label], home)
    if gains:
        _attention(pd.concat(gains), folder)
    if arenas:
        _scale(arenas, overviews, folder)
    return overviews


def _draw_arena(arena: Arena, scores: pd.DataFrame, folder: Path) -> None:
    if scores["share"].notna().any():
        study_figures.draw_methods(scores, folder / "methods")
    draw_network(arena.network, folder / "fig4-network")
    methods = arena.main_methods()
    learners = [method for method in methods if method.runs[0].curve]
    if learners and arena.main("optimum"):
        draw_paper_results(arena, folder)
        learning_figures.draw_learning(arena, learners, folder / "learning")
    rivals = [method for method in methods if method.name not in ("no_wait", "optimum")]
    if rivals and arena.optimum("test").max() > 0:
        learning_figures.draw_profiles(arena, rivals, folder / "profiles")
    if habits := [method for method in methods if method.name not in ("no_wait", "team")]:
        learning_figures.draw_habits(habits, folder / "waiting")


def draw_paper_results(arena: Arena, folder: Path) -> None:
    """Figs. 5 to 7, for A-QMIX and Nash or else for the learner and baseline nearest to them."""
    methods = arena.main_methods()
    learner = min((method for method in methods if method.runs[0].curve), key=lambda method: method.name != "aqmix")
    always_there = {"nash": -1, "threshold": 1, "hub_plan": 1, "optimum": 2, "no_wait": 3}
    baseline = min(
        (method for method in methods if not method.learned), key=lambda method: always_there.get(method.name, 0)
    )
    learning_figures.draw_training(arena, learner, folder / "fig5-training")
    for number, split in ((6, "train"), (7, "test")):
        learning_figures.draw_paired(learner, baseline, split, folder / f"fig{number}-{split}-set")


def _notes(arena: Arena, fuel: FuelSettings) -> list[str]:
    notes = [
        f"{arena.label}: {arena.optimum('test').size} test scenarios of {arena.about['trucks']:,} trucks. {INTERVALS}"
    ]
    if (optimum := arena.main("optimum")) and optimum.scores("test").mean() < arena.optimum("test").mean() - 1e-6:
        notes.append("The optimum stopped early here, so shares are of its proven bound.")
    return [*notes, f"Fuel assumes that a follower saves {100 * fuel.saving:g}% and a leader nothing."]


def _attention(gains: pd.DataFrame, folder: Path) -> None:
    rows = gains[gains["method"].str.match(r"aqmix\b") & gains["reference"].str.match(r"qmix\b")]
    if len(rows):
        write_table(rows[["trucks", *rows.columns[:-1]]], folder / "attention", [INTERVALS])
        rows = rows[rows["gain_low"].notna() & ~rows["reference"].str.contains("hyper_width")]
    if len(rows):  # a lone seed's point would look like a finding
        study_figures.draw_attention(rows, folder / "attention")


def _scale(arenas: list[Arena], overviews: dict[str, pd.DataFrame], folder: Path) -> None:
    """Presets and carried-over policies, on the network that was played with the most fleet sizes."""
    family = Counter(arena.about["family"] for arena in arenas).most_common(1)[0][0]
    parts = {}
    for arena in sorted(arenas, key=lambda arena: -len(arena.label)):  # of two with one size, the plainer stays
        plain = [label for label, method in arena.methods.items() if set(method.changes) <= {"trained_on"}]
        rows = overviews[arena.label]
        if arena.about["family"] == family and any(arena.methods[label].learned for label in plain):
            parts[arena.about["trucks"]] = rows[rows["method"].isin(plain)].assign(trucks=arena.about["trucks"])
    if len(parts) > 1:
        shown = [
            "trucks",
            "method",
            "seeds",
            "share",
            "share_low",
            "share_high",
            "cpu_seconds",
            "decision_microseconds",
        ]
        rows = pd.concat([parts[trucks] for trucks in sorted(parts)])[shown]
        write_table(rows, folder / "scale", [INTERVALS, "Each size trains with its own preset's updates and batch."])
        study_figures.draw_scale(rows, folder / "scale")
