"""Methods against each other: on the same days, and where their runs are paired, on the same seeds."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from platoonbench.errors import require
from platoonbench.evaluation import statistics
from platoonbench.evaluation.arena import Arena, Method
from platoonbench.evaluation.comparison.ablation import ablations
from platoonbench.evaluation.comparison.overview import columns_of, curve_areas
from platoonbench.evaluation.names import ROLES, listing
from platoonbench.evaluation.statistics import Estimate

Pair = tuple[Method, Method]  # a method and its reference


def differences(arena: Arena, pairs: Iterable[Pair] | None = None) -> pd.DataFrame:
    """A row for each pair, by default the usual ones. Gains are in shares of the optimum."""
    pairs = dict.fromkeys(_usual_pairs(arena) if pairs is None else pairs)
    return adjusted(pd.DataFrame([_row(arena, *pair) for pair in pairs]))


def adjusted(rows: pd.DataFrame) -> pd.DataFrame:
    """With p-values that allow for every test in the table."""
    if rows.empty:
        return rows
    both = statistics.holm(rows[["gain_p", "curve_gain_p"]].to_numpy(float).ravel()).reshape(-1, 2)
    return rows.assign(gain_p_holm=both[:, 0], curve_gain_p_holm=both[:, 1])


def chosen_differences(arenas: Sequence[Arena], names: Sequence[str]) -> dict[Arena, pd.DataFrame]:
    """The first method against each of the others, on every arena that has both."""
    require(len(names) > 1, f"A comparison takes two methods or more, not {list(names)}.")
    pairs: dict[Arena, list[Pair]] = {}
    for name in names[1:]:
        found = {arena: (arena.find(names[0]), arena.find(name)) for arena in arenas}
        whole = {arena: (ours, theirs) for arena, (ours, theirs) in found.items() if ours and theirs}
        known = "; ".join(f"on {arena.label}: {', '.join(arena.methods)}" for arena in arenas)
        require(whole, f"{names[0]!r} and {name!r} were not both scored on the same days. There are, {known}.")
        for arena, pair in whole.items():
            pairs.setdefault(arena, []).append(pair)
    return {arena: differences(arena, found) for arena, found in pairs.items()}


def shared_seeds(method: Method, reference: Method) -> list[int | None]:
    """The seeds to pair by, or none. A seed fixes a learner's starting weights and days, and nothing across learners.

    Pairing uses only the seeds that both have, so it is not done where that would drop over half of either's.
    """
    learner = method.runs[0].learner
    same_days = method.changes.get("trained_on") == reference.changes.get("trained_on")
    if not learner or learner != reference.runs[0].learner or not same_days:
        return []
    shared = [seed for seed in method.seeds if seed in reference.seeds]
    return shared if len(shared) > 1 and 2 * len(shared) >= max(len(method.runs), len(reference.runs)) else []


def _row(arena: Arena, method: Method, reference: Method) -> dict[str, Any]:
    seeds = shared_seeds(method, reference)
    our_runs, their_runs = ([side.seeds.index(seed) for seed in seeds or side.seeds] for side in (method, reference))
    ours, theirs = method.scores(arena.split)[our_runs], reference.scores(arena.split)[their_runs]
    optimum, paired = arena.optimum(arena.split), bool(seeds)

    # Neither side passes the optimum, so a gain is limited by the other side's lowest possible share.
    lowest, highest = -1 if ours.min() >= 0 else -math.inf, 1 if theirs.min() >= 0 else math.inf
    lowest = 0 if method in arena.solvers and (ours >= optimum).all() else lowest
    highest = 0 if reference in arena.solvers and (theirs >= optimum).all() else highest
    estimates = {
        "gain": statistics.share_gained(ours, theirs, optimum, paired).within(lowest, highest),
        "improvement": statistics.improvement(ours, theirs, paired),
        "curve_gain": Estimate(np.nan),
    }
    if _curves_compare(method, reference):
        areas = curve_areas(method)[our_runs], curve_areas(reference)[their_runs]
        train_optimum = arena.optimum("train").mean(keepdims=True)
        estimates["curve_gain"] = statistics.share_gained(*areas, train_optimum, paired).within(-1, 1)
    if not (method.has_interval and reference.has_interval):
        estimates = {name: found.without_interval() for name, found in estimates.items()}

    row: dict[str, Any] = {"method": method.label, "reference": reference.label}
    for name, found in estimates.items():
        row |= columns_of(name, found)
    return row | {
        "title": method.title,
        "reference_title": reference.title,
        "paired_seeds": len(seeds) or np.nan,
        "gain_p": estimates["gain"].p,
        "curve_gain_p": estimates["curve_gain"].p,
    }


def _curves_compare(method: Method, reference: Method) -> bool:
    """Areas mean the same only for one learner, logged at the same updates."""
    if not (method.has_curve() and reference.has_curve() and method.runs[0].learner == reference.runs[0].learner):
        return False
    return np.array_equal(method.curves()[0], reference.curves()[0])


def _usual_pairs(arena: Arena) -> Iterator[Pair]:
    """A preset meets the reference baselines, and a variant its nearest relative. The ablation adds its own."""
    main = {method.name: method for method in arena.main_methods()}
    ablated = [pair for ablation in ablations(arena) for pair in ablation.pairs()]
    for method in arena.methods.values():
        names = list(ROLES["references"]) if method is main[method.name] else []
        if method.is_preset("trained_on"):
            names.append(listing(method.name).get("untrained"))
        yield from ((method, main[name]) for name in names if name in main and name != method.name)
        if relative := _nearest_relative(arena, method, main[method.name]):
            yield method, relative
        yield from (pair for pair in ablated if pair[0] is method)


def _nearest_relative(arena: Arena, method: Method, main: Method) -> Method | None:
    """The method of the same name and variant with most of its changes and no other; or else the main one."""

    def is_plainer(other: Method) -> bool:
        fewer = all(key in method.changes and method.changes[key] == value for key, value in other.changes.items())
        alike = other.name == method.name and other.variant == method.variant
        return alike and fewer and len(other.changes) < len(method.changes)

    relatives = filter(is_plainer, arena.methods.values())
    nearest = max(relatives, key=lambda other: (len(other.changes), _same_code(method, other)), default=main)
    return None if nearest is method else nearest


def _same_code(method: Method, other: Method) -> bool:
    return method.runs[0].about.get("source") == other.runs[0].about.get("source")
