"""Paired estimates, with 95% bootstrap intervals over seeds and scenarios.

Scores are arrays of seeds by scenarios; a baseline has one row. All methods in an estimate share one resampling
of the scenarios, which is what pairs them, and each has its seeds resampled on its own.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from platoonbench.arrays import Floats

RESAMPLES = 2000
CELLS = 4_000_000  # resampled at a time
Statistic = Callable[..., Floats]  # of arrays by resample, seed and scenario


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan


def estimate(statistic: Statistic, *scores: Floats, interval: bool = True) -> Estimate:
    with np.errstate(invalid="ignore", divide="ignore"):
        value = float(statistic(*(part[None] for part in scores))[0])
        scenarios = scores[0].shape[1]
        sizes = [size for size in (scenarios, *map(len, scores)) if size > 1]
        if not (interval and sizes and math.isfinite(value)):
            return Estimate(value)
        rng, found = np.random.default_rng(0), []
        count = max(1, min(RESAMPLES, CELLS // (scenarios * math.prod(map(len, scores)))))
        for _ in range(math.ceil(RESAMPLES / count)):
            columns = rng.integers(scenarios, size=(count, 1, scenarios))
            rows = (rng.integers(len(part), size=(count, len(part), 1)) for part in scores)
            found.append(
                statistic(*(part.take(row * scenarios + columns) for part, row in zip(scores, rows, strict=True)))
            )
        # Plain percentiles are too narrow for few seeds or scenarios. Widen them as Student's t widens the normal.
        fewest = min(sizes)
        tail = special.ndtr(special.stdtrit(fewest - 1, 0.025) * math.sqrt(fewest / (fewest - 1)))
        return Estimate(value, *map(float, np.nanquantile(np.concatenate(found), (tail, 1 - tail))))


def mean(scores: Floats) -> Floats:
    return np.asarray(scores.mean(axis=(1, 2)))


def interquartile_mean(scores: Floats) -> Floats:
    ordered = np.sort(scores.reshape(len(scores), -1))
    quarter = ordered.shape[1] // 4
    return np.asarray(ordered[:, quarter : ordered.shape[1] - quarter].mean(axis=1))


def share(scores: Floats, optimum: Floats) -> Floats:
    """The mean return over the optimum's mean return."""
    return mean(scores) / mean(optimum)


def share_gained(scores: Floats, reference: Floats, optimum: Floats) -> Floats:
    return (mean(scores) - mean(reference)) / mean(optimum)


def improvement(scores: Floats, reference: Floats) -> Floats:
    """The chance that a random run beats a random one of the reference on a random scenario. Ties count half."""
    return np.asarray((1 + np.sign(scores[:, :, None] - reference[:, None]).mean(axis=(1, 2, 3))) / 2)
