"""The figures of a study's tables: each method on its own, and against the others."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from platoonbench.evaluation import statistics
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.evaluation.statistics import Estimate, estimate
from platoonbench.evaluation.study import Arena, Method

REFERENCES = ("no_wait", "threshold", "nash")


def overview(arena: Arena, fuel: FuelSettings) -> pd.DataFrame:
    """A row for each method. Columns are of the test set, unless named for another."""
    rows, optimum, train_optimum = [], arena.optimum("test"), arena.optimum("train")
    for method in arena.methods.values():
        scores, interval = method.scores("test"), method.has_interval
        daily_shares = scores[:, optimum[0] > 0] / optimum[optimum > 0]
        rows.append(
            {
                "method": method.label,
                "seeds": len(method.runs) if method.learned else None,
                **_columns("return", estimate(statistics.mean, scores, interval=interval)),
                **_columns("iqm", estimate(statistics.interquartile_mean, daily_shares, interval=interval)),
                **_columns("share", estimate(statistics.share, scores, optimum, interval=interval)),
                "worst_seed": scores.mean(axis=1).min() / (optimum.mean() or np.nan) if method.learned else np.nan,
                **_columns(
                    "train_share", estimate(statistics.share, method.scores("train"), train_optimum, interval=interval)
                ),
                **_columns("curve_area", _curve_area(arena, method)),
                "platoon_share": method.scores("test", "platoon_share").mean(),
                "fuel_saved": method.scores("test", "follower_share").mean() * fuel.saving,
                "mean_delay": method.scores("test", "mean_delay").mean(),
                "truncated": int(method.scores("test", "truncated").sum()),
                "cpu_seconds": method.measured("cpu_seconds").mean(),
                "decision_microseconds": method.measured("decision_seconds").mean() * 1e6,
                "weights": method.measured("weights")[0],
            }
        )
    return pd.DataFrame(rows).astype({"seeds": "Int64"})


def differences(arena: Arena) -> pd.DataFrame:
    """Test-set differences, paired by scenario, in shares of the optimum."""
    rows, optimum = [], arena.optimum("test")
    for method in arena.methods.values():
        for reference in _references(arena, method):
            pair = method.scores("test"), reference.scores("test")
            interval = method.has_interval and reference.has_interval
            chance = estimate(statistics.improvement, *pair, interval=interval)
            rows.append(
                {
                    "method": method.label,
                    "reference": reference.label,
                    **_columns("gain", estimate(statistics.share_gained, *pair, optimum, interval=interval)),
                    **_columns("improvement", Estimate(*np.clip(chance, 0, 1))),
                    **_columns("curve_gain", _curve_area(arena, method, reference)),
                }
            )
    return pd.DataFrame(rows)


def _references(arena: Arena, method: Method) -> Iterator[Method]:
    """A preset meets the baselines, and a variant its nearest relatives. A-QMIX also meets the like QMIX."""
    own = method.changes.items()
    if method is arena.main(method.name):
        yield from (found for name in REFERENCES if name != method.name and (found := arena.main(name)))
    if method.name == "lookahead" and set(method.changes) <= {"trained_on"} and (untrained := arena.main("hub_plan")):
        yield untrained
    relatives = [other for other in arena.methods.values() if other.name == method.name and other.changes.items() < own]
    if relatives:
        yield max(relatives, key=lambda other: len(other.changes))
    if method.name == "aqmix":
        setting = {key: value for key, value in own if key != "algo.attention"}
        for other in arena.methods.values():
            resized = {key: value for key, value in other.changes.items() if key != "train.hyper_width"}
            if other.name == "qmix" and setting in (other.changes, resized):
                yield other


def _curve_area(arena: Arena, *methods: Method) -> Estimate:
    """The mean height of a learning curve, or its excess over a second, as a share of the train set's optimum."""
    if not all(method.runs[0].curve for method in methods):
        return Estimate(np.nan)
    heights = [
        np.reshape(np.trapezoid(returns, updates), (-1, 1)) / updates[-1]
        for updates, returns in map(Method.curves, methods)
    ]
    optimum, interval = arena.optimum("train").mean(keepdims=True), all(method.has_interval for method in methods)
    return estimate(
        statistics.share if len(methods) == 1 else statistics.share_gained, *heights, optimum, interval=interval
    )


def _columns(name: str, found: Estimate) -> dict[str, Any]:
    return {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
