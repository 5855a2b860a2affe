"""One arena's folder."""

from functools import partial
from pathlib import Path

import pandas as pd

from platoonbench.evaluation.arena import Arena, Method
from platoonbench.evaluation.comparison.differences import differences
from platoonbench.evaluation.names import ROLES
from platoonbench.evaluation.scores import PARTS
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.evaluation.study import grouped
from platoonbench.files import write_whole
from platoonbench.reporting.figures import days, intervals, learning
from platoonbench.reporting.marl_eval import exported, marl_eval_json
from platoonbench.reporting.sections import DIFFERENCES, INTERVALS, TESTS, YARDSTICKS, Figures
from platoonbench.reporting.tables import readable, write_csv, write_grid
from platoonbench.reporting.text import file_names

MAIN = ("title", "sees", "locality", "seeds", "return", "share", "worst_seed", "truncated")
DETAILS = ("title", "seeds", "share", "iqm", "train_share", "curve_area")
EFFECTS = ("title", "return", *PARTS, "platoon_share", "fuel_saved", "mean_delay", "truncated")
COSTS = ("title", "locality", "seeds", "cpu_seconds", "decision_microseconds", "weights")
MOST_ROWS = 20  # of the main table, before it leaves the variants to the others


def write_tables(arena: Arena, scores: pd.DataFrame, fuel: FuelSettings, folder: Path) -> None:
    """`scores` is the arena's overview."""
    about = f"{arena.title}: {arena.days:,} {arena.split} days."
    notes = [f"{about} {INTERVALS}", *filter(None, [YARDSTICKS.get(arena.yardstick)]), *arena.missing]
    write_csv(scores, folder / "comparison")

    main = arena.main_methods()
    shown = [method.is_preset() or method in main for method in arena.methods.values()]
    if len(scores) > MOST_ROWS and not all(shown) and arena.split == "test":
        write_grid(readable(scores[shown], MAIN), folder / "comparison", [*notes, "Variants are in the details."])
    else:
        write_grid(readable(scores, MAIN), folder / "comparison", notes)
    write_grid(readable(scores, DETAILS), folder / "details", notes)
    assumed = f"Means for a day. Fuel assumes that a follower saves {100 * fuel.saving:g}% and a leader nothing."
    write_grid(readable(scores, EFFECTS, intervals=False), folder / "parts", [about, assumed])
    timed = "CPU seconds are of training one seed, or of scoring a baseline. A decision's time includes the simulator."
    write_grid(readable(scores, COSTS), folder / "costs", [about, timed])

    if len(compared := differences(arena)):
        write_differences(arena, compared, folder / "differences")
    if learners := exported(arena):
        write_whole(folder / "marl-eval.json", marl_eval_json(arena, learners))


def write_differences(arena: Arena, rows: pd.DataFrame, stem: Path) -> None:
    about = f"{arena.title}: {arena.days:,} {arena.split} days, and the yardstick is the {arena.yardstick}."
    write_csv(rows, stem)
    write_grid(readable(rows, DIFFERENCES), stem, [about, f"{INTERVALS} {TESTS}", *arena.missing])


def summary_figures(arena: Arena, scores: pd.DataFrame) -> Figures:
    """Where each method ends up."""
    figures: Figures = {}
    if scores["share"].notna().any():
        figures["methods"] = partial(intervals.draw_methods, arena, scores)
    return figures


def further_figures(arena: Arena, scores: pd.DataFrame) -> Figures:
    main, figures = arena.main_methods(), paper_figures(arena)
    if scores["share"].notna().any() and (learners := [method for method in main if method.has_curve()]):
        figures["learning"] = partial(learning.draw_learning, arena, learners)
    if arena.solvers and (counted := [method for method in main if _played(method)]):
        figures["experience"] = partial(learning.draw_experience, arena, counted)
    playing = [method for method in main if method.name != ROLES["floor"]]
    rivals = [method for method in playing if method not in arena.solvers]
    if rivals and arena.optimum(arena.split).max() > 0:
        figures["profiles"] = partial(days.draw_profiles, arena, rivals)
    if habits := [method for method in playing if "habits" in method.runs[0].measured and not method.is_minor]:
        figures["waiting"] = partial(days.draw_habits, habits)
    split_up = scores[scores["method"].isin([method.label for method in main]) & (scores["savings"] > 0)]
    if len(split_up):
        figures["parts"] = partial(days.draw_parts, split_up)
    return figures


def paper_figures(arena: Arena) -> Figures:
    """Figs. 5 to 7, for the paper's learner and baseline or else for those nearest to them."""
    main = arena.main_methods()
    learners = [method for method in main if method.has_curve()]
    baselines = [method for method in main if not method.learned]
    if not (learners and baselines):
        return {}
    # Of a user's runs and published ones, the user's are the news.
    learner = min(learners, key=lambda found: ("source" in found.runs[0].about, found.name != ROLES["paper_learner"]))
    baseline, rule = min(baselines, key=_as_rival), arena.main(ROLES["rule"])
    figures: Figures = {"fig5-training": partial(learning.draw_training, arena, [learner])}
    for number, split in ((6, "train"), (7, arena.split)):
        beside = None if rule is baseline else rule
        figures[f"fig{number}-{split}-set"] = partial(days.draw_paired, learner, baseline, beside, split)

    # Another recipe has another number of updates, so it gets a Fig. 5 of its own.
    configs = [method for method in arena.methods.values() if method.name == learner.name and method.has_curve()]
    recipes = grouped(configs, lambda method: str(method.changes.get("train", "")))
    recipes.pop(str(learner.changes.get("train", "")))
    for name, methods in zip(file_names(list(recipes)), recipes.values(), strict=True):
        figures[f"fig5-training-{name}"] = partial(learning.draw_training, arena, methods)
    return figures


def _as_rival(baseline: Method) -> int:
    """The paper's baseline first, then one that the user chose, then those that every run is scored with."""
    always_scored = [*reversed(ROLES["references"][1:]), ROLES["yardstick"], ROLES["floor"]]
    if baseline.name == ROLES["paper_baseline"]:
        return -2
    return always_scored.index(baseline.name) if baseline.name in always_scored else -1


def _played(method: Method) -> bool:
    """Whether it counted its days and decisions."""
    return method.has_curve("days") and method.has_curve("decisions") and method.curves("decisions")[0][-1] > 0
