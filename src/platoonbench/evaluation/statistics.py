"""Paired estimates, with 95% bootstrap intervals over seeds and scenarios.

Scores are arrays of seeds by scenarios; a baseline has one row. All methods in an estimate share one resampling
of the scenarios, which is what pairs them, and each has its seeds resampled on its own.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from platoonbench.arrays import Floats

RESAMPLES = 1000
CELLS = 4_000_000  # resampled at a time
Statistic = Callable[..., Floats]  # of arrays by resample, seed and scenario


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan


def estimate(statistic: Statistic, *scores: Floats, interval: bool = True) -> Estimate:
    """Each source of chance is resampled in turn, and its spread is widened by Student's t for its own count.

    Percentiles of one joint resampling would be far too narrow for a few seeds: they cannot leave the seeds' range.
    """
    scenarios = scores[0].shape[1]
    if not scenarios:
        return Estimate(math.nan)
    rng, count = np.random.default_rng(0), max(1, min(RESAMPLES, CELLS // (scenarios * math.prod(map(len, scores)))))

    def by_scenario() -> Floats:
        columns = rng.integers(scenarios, size=(count, scenarios))
        return statistic(*(part[:, columns].swapaxes(0, 1) for part in scores))

    def by_seed(index: int) -> Floats:
        parts = [part[None] for part in scores]
        parts[index] = scores[index][rng.integers(len(scores[index]), size=(count, len(scores[index])))]
        return statistic(*parts)

    sources: list[tuple[int, Callable[[], Floats]]] = [(scenarios, by_scenario)]
    sources += [(len(part), partial(by_seed, index)) for index, part in enumerate(scores)]
    with np.errstate(invalid="ignore", divide="ignore"):
        value = float(statistic(*(part[None] for part in scores))[0])
        if not (interval and math.isfinite(value)):
            return Estimate(value if math.isfinite(value) else math.nan)
        squares = []
        for size, resample in sources:
            if size > 1:
                found = np.concatenate([resample() for _ in range(math.ceil(RESAMPLES / count))])
                squares.append(
                    special.stdtrit(size - 1, 0.975) ** 2 * size / (size - 1) * found[np.isfinite(found)].var()
                )
    margin = math.sqrt(sum(squares)) if squares else math.nan
    return Estimate(value, value - margin, value + margin)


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
