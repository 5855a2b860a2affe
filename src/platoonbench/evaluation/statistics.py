"""Estimates with 95% intervals over seeds and days, and tests of differences.

Scores are arrays of seeds by days; a baseline has one row. Each statistic is, to first order, the mean of such an
array, or a sum of the means of several. Its variance is then that of a two-way analysis of variance: one part from
the days, which all methods share, and one from the seeds of each array. Paired runs go into one array.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from platoonbench.arrays import Floats

LEVEL = 0.05
LEVELS = np.sort(np.append(np.geomspace(1e-12, 1, 240), LEVEL))  # at which margins are worked out, to find a p-value
FEWEST_FOR_A_CHANCE = 5  # seeds. Fewer often all win by luck, and then show no spread to make an interval of
ROUNDING = 1e-9  # a margin or a difference under this is none


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan  # two-sided, against a true value of zero

    def within(self, lowest: float, highest: float) -> "Estimate":
        """The interval cut to what is possible, which loses no coverage."""
        low, high = np.clip((self.low, self.high), min(lowest, self.value), max(highest, self.value))
        return self._replace(low=float(low), high=float(high))

    def without_interval(self) -> "Estimate":
        return Estimate(self.value)


def mean(scores: Floats) -> Estimate:
    return _estimate(scores.mean(), scores)


def interquartile_mean(scores: Floats) -> Estimate:
    """The mean of the middle half. It varies as the mean of the scores clipped to that half does, scaled up."""
    if not scores.size or np.isnan(scores).any():
        return Estimate(math.nan)
    quarter = scores.size // 4
    middle = np.sort(scores, axis=None)[quarter : scores.size - quarter]
    clipped = scores.clip(middle[0], middle[-1]) * scores.size / middle.size
    return _estimate(middle.mean(), clipped, freedom=middle.size / scores.size)


def share(scores: Floats, optimum: Floats) -> Estimate:
    """The mean return over the optimum's mean return."""
    return share_gained(scores, np.zeros_like(optimum), optimum)


def share_gained(scores: Floats, reference: Floats, optimum: Floats, paired: bool = False) -> Estimate:
    """The difference of two shares. If `paired`, the rows of `scores` and `reference` are the same seeds."""
    best = optimum.mean()
    if not best > 0:
        return Estimate(math.nan)
    value = (scores.mean() - reference.mean()) / best
    ours, theirs = (scores - value * optimum) / best, -reference / best
    return _estimate(value, ours + theirs) if paired else _estimate(value, ours, theirs)


def improvement(scores: Floats, reference: Floats, paired: bool = False) -> Estimate:
    """The chance that a random run beats a random one of the reference on a random day. Ties count half."""
    wins = (1 + np.sign(scores[:, None] - reference[None])) / 2
    if any(1 < len(side) < FEWEST_FOR_A_CHANCE for side in (scores, reference)):
        return Estimate(float(wins.mean()))
    ours = wins.mean(axis=1)
    theirs = wins.mean(axis=0) - wins.mean(axis=(0, 1))  # the days' part is in `ours` already
    found = _estimate(wins.mean(), ours + theirs) if paired else _estimate(wins.mean(), ours, theirs)
    return found._replace(p=math.nan).within(0, 1)


def holm(p_values: Floats) -> Floats:
    """P-values adjusted so that the chance of any false finding among them all is at most the level. NaN is no test."""
    adjusted = np.array(p_values, float)
    tests = np.flatnonzero(~np.isnan(adjusted))
    rising = tests[np.argsort(adjusted[tests])]
    adjusted[rising] = np.maximum.accumulate(adjusted[rising] * np.arange(len(tests), 0, -1)).clip(max=1)
    return adjusted


def _estimate(value: float, *arrays: Floats, freedom: float = 1) -> Estimate:
    """`value` varies as the sum of the arrays' means does. Their columns are the same days, and their seeds apart."""
    value = float(value)
    if not math.isfinite(value) or all(array.size == 1 for array in arrays):
        return Estimate(value)
    margins = _margins(arrays, freedom)
    margin = margins[LEVELS.searchsorted(LEVEL)]
    if margin < ROUNDING:
        return Estimate(value, value, value, float(abs(value) < ROUNDING))
    p = math.exp(np.interp(-abs(value), -margins, np.log(LEVELS)))
    return Estimate(value, value - margin, value + margin, p)


def _margins(arrays: Sequence[Floats], freedom: float) -> Floats:
    """Half the interval's width at each of LEVELS. Each source of chance gets Student's t for its own count."""
    days = arrays[0].shape[1]
    squares = np.zeros_like(LEVELS)
    day_variance = np.sum([array.mean(axis=0) for array in arrays], axis=0).var(ddof=1) / days if days > 1 else 0
    day_freedom = max(1, round(days * freedom) - 1)
    for array in arrays:
        seeds = len(array)
        if seeds == 1:
            continue
        seed_variance = array.mean(axis=1).var(ddof=1) / seeds
        # Luck of one seed on one day is in both variances. Take it out of the one with the smaller t.
        twice = min(_residual_variance(array), seed_variance, day_variance)
        if day_freedom >= seeds - 1:
            day_variance -= twice
        else:
            seed_variance -= twice
        squares += _student(seeds - 1) ** 2 * seed_variance
    return np.asarray(np.sqrt(squares + _student(day_freedom) ** 2 * day_variance))


def _residual_variance(array: Floats) -> float:
    """The part of the mean's variance that belongs to neither a seed nor a day alone."""
    seeds, days = array.shape
    residuals = array - array.mean(axis=0) - array.mean(axis=1, keepdims=True) + array.mean()
    return float((residuals**2).sum() / max(1, (seeds - 1) * (days - 1)) / array.size)


@cache
def _student(freedom: int) -> Floats:
    return np.asarray(-special.stdtrit(freedom, LEVELS / 2))
