"""Drawing a day's delays and silent trucks. Each has a random stream of its own, so the trips never change."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.errors import require
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import MAX_BUDGET, EnvSettings

ROADS, STARTS, SILENCE = range(1, 4)
MOST_DELAYS = 50_000_000  # hours times edges


def with_traffic(scenario: Scenario, settings: EnvSettings, seed: Sequence[int]) -> Scenario:
    """The same trips, with whatever the settings call for and the scenario has not recorded."""
    if settings.silent and scenario.silent is None:
        scenario = replace(scenario, silent=_uniform((*seed, SILENCE), len(scenario)) < settings.silent)
    if settings.late_rate and scenario.late is None:
        draws = _uniform((*seed, STARTS), len(scenario))
        scenario = replace(scenario, late=_delays(draws, settings.late_rate, settings.late_mean))
    if settings.delay_rate and scenario.delays is None:
        minutes = scenario.network.minutes
        # Enough hours for a truck that meets five times the mean delay on every road.
        hours = math.ceil(scenario.latest_end(MAX_BUDGET) * (1 + 5 * settings.delay_mean) / 60)
        require(
            hours * len(minutes) <= MOST_DELAYS,
            f"Delays for {hours:,} hours on {len(minutes):,} roads are too many to draw. Split the day into scenarios.",
        )
        draws = _uniform((*seed, ROADS), hours, len(minutes))
        scenario = replace(scenario, delays=_delays(draws, settings.delay_rate, settings.delay_mean * minutes))
    return scenario


def _uniform(seed: Sequence[int], *shape: int) -> Floats:
    """Above 0 and below 1. NumPy promises a stable stream for raw bits only, not for its distributions."""
    return ((np.random.PCG64(list(seed)).random_raw(shape) >> np.uint64(12)) + 0.5) / 2.0**52


def _delays(draws: Floats, rate: float, mean: float | Floats) -> Ints:
    """With chance `rate` the ceiling of an exponential draw, and otherwise 0."""
    return np.asarray(np.ceil(mean * np.log(rate / draws).clip(0)), np.int64)
