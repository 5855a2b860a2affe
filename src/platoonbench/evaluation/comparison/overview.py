"""Each method of an arena on its own."""

import math
from typing import Any

import numpy as np
import pandas as pd

from platoonbench.arrays import Floats
from platoonbench.evaluation import statistics
from platoonbench.evaluation.arena import Arena, Method
from platoonbench.evaluation.scores import PARTS
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.evaluation.statistics import Estimate


def overview(arena: Arena, fuel: FuelSettings | None = None) -> pd.DataFrame:
    """A row for each method. Columns are of the held-out set, unless named for another."""
    rows = [_row(arena, method, fuel or FuelSettings()) for method in arena.methods.values()]
    return pd.DataFrame(rows).astype({"seeds": "Int64"})


def _row(arena: Arena, method: Method, fuel: FuelSettings) -> dict[str, Any]:
    split, optimum = arena.split, arena.optimum(arena.split)
    scores, trained_on = method.scores(split), method.scores("train")
    daily_shares = scores[:, optimum[0] > 0] / optimum[optimum > 0]

    def columns(name: str, found: Estimate, behind: Floats, highest: float = 1) -> dict[str, float]:
        lowest = 0 if (behind >= 0).all() else -math.inf
        return columns_of(name, found.within(lowest, highest) if method.has_interval else found.without_interval())

    # A method that may have looked its answers up was not timed at solving them.
    timed = np.nan if method.runs[0].settings.get("baseline.stored") else 1
    worst_seed = scores[[scores.mean(axis=1).argmin()]]
    areas, train_optimum = curve_areas(method), arena.optimum("train")
    return {
        "method": method.label,
        "seeds": len(method.runs) if method.learned else None,
        **columns("return", statistics.mean(scores), scores, math.inf),
        **columns("iqm", statistics.interquartile_mean(daily_shares), scores),
        **columns("share", statistics.share(scores, optimum), scores),
        "worst_seed": statistics.share(worst_seed, optimum).value if method.learned else np.nan,
        **columns("train_share", statistics.share(trained_on, train_optimum), trained_on),
        **columns("curve_area", statistics.share(areas, train_optimum.mean(keepdims=True)), areas),
        "platoon_share": method.scores(split, "platoon_share").mean(),
        "fuel_saved": method.scores(split, "follower_share").mean() * fuel.saving,
        "mean_delay": method.scores(split, "mean_delay").mean(),
        "truncated": int(method.scores(split, "truncated").sum()),
        "cpu_seconds": method.measured("cpu_seconds").mean() * timed,
        "decision_microseconds": method.measured("decision_seconds").mean() * timed * 1e6,
        "weights": method.measured("weights")[0],
        **{part: method.scores(split, part).mean() for part in PARTS},
        "title": method.title,
        "sees": method.sees or None,
        "locality": {True: "passed", False: "failed", None: None}[method.local],
        "yardstick": arena.yardstick,
    }


def curve_areas(method: Method) -> Floats:
    """One column, by seed: the mean height of the train curve. NaN without a curve.

    Untrained weights can lose a hundred times what the optimum earns, which says nothing of learning. So the point
    before the first update is left out, each other stands for the updates that led to it, and a loss counts as zero.
    """
    if not method.has_curve():
        return np.full((len(method.runs), 1), np.nan)
    updates, returns = method.curves()
    steps = np.diff(updates, prepend=0)
    return np.asarray(returns.clip(min=0) @ steps[:, None] / (steps.sum() or np.nan))


def columns_of(name: str, found: Estimate) -> dict[str, float]:
    return {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
