"""Estimates with 95% intervals over seeds and days, and tests of differences.

Scores are arrays of seeds by days; a baseline has one row. Each statistic is, to first order, the mean of such an
array, or a sum of the means of several. Its variance then has one part from the days, which all methods
share, and one from the seeds of each array. Paired runs go into one array, as their differences.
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
    """`value` varies as the sum of the arrays' means does. Their columns are the same days, and their seeds apart.

    `freedom` is the share of the days that count for Student's t.
    """
    value = float(value)
    if not math.isfinite(value) or all(array.size == 1 for array in arrays):
        return Estimate(value)
    below, above = _margins(arrays, freedom)
    usual = LEVELS.searchsorted(LEVEL)
    if below[usual] < ROUNDING:
        return Estimate(value, value, value, float(abs(value) < ROUNDING))
    toward_zero = below if value > 0 else above
    p = math.exp(np.interp(-abs(value), -toward_zero, np.log(LEVELS)))
    return Estimate(value, float(value - below[usual]), float(value + above[usual]), p)


def _margins(arrays: Sequence[Floats], freedom: float) -> Floats:
    """How far the interval reaches below and above its estimate, at each of LEVELS.

    Each source of chance gets Student's t for its own count, so that two seeds are as safe as ten, and far wider.
    """
    squares = np.zeros((2, len(LEVELS)))
    for array in arrays:
        if len(array) > 1:
            squares += (_student(len(array) - 1) * _standard_error(array.mean(axis=1))) ** 2
    by_day = np.sum([array.mean(axis=0) for array in arrays], axis=0)
    if len(by_day) > 1:
        t = _student(max(1, round(len(by_day) * freedom) - 1))
        # Near the optimum most days tie and a few lose much. Reach further on the side of the long tail.
        further = _skewness_of_mean(by_day) * (2 * t**2 + 1) / 6
        squares += ((t + np.maximum(0, [-further, further])) * _standard_error(by_day)) ** 2
    return np.sqrt(squares)


def _standard_error(values: Floats) -> float:
    return math.sqrt(values.var(ddof=1) / len(values))


def _skewness_of_mean(values: Floats) -> float:
    count, spread = len(values), values.std(ddof=1)
    if count < 3 or spread < ROUNDING:
        return 0
    skewness = (((values - values.mean()) / spread) ** 3).sum() * count / ((count - 1) * (count - 2))
    return float(skewness / math.sqrt(count))


@cache
def _student(freedom: int) -> Floats:
    return np.asarray(-special.stdtrit(freedom, LEVELS / 2))
