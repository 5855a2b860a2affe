"""A day as it was played, and what follows from it minute by minute."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Floats, Ints, ranges
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules


class Payments(NamedTuple):
    truck: Ints
    minute: Ints
    amount: Floats


@dataclass(frozen=True, eq=False)
class Schedule:
    """Arrays are by leg. A leg that the horizon cut off has the horizon as its times, and no platoon."""

    scenario: Scenario
    rules: Rules
    arrive: Ints  # at the hub where the leg starts
    depart: Ints
    platoon: Ints  # how many trucks entered the edge together
    total_return: float
    truncated: bool  # the horizon came before every truck had arrived
    bound: float | None = None  # from a planner that proves one

    @property
    def waits(self) -> Ints:
        return self.depart - self.arrive

    @property
    def driven(self) -> Ints:
        """Minutes on each leg's edge before the horizon."""
        return np.minimum(self.scenario.minutes, self.rules.horizon - self.depart)

    def payments(self, at_departure: bool = False, contribution: bool = False) -> Payments:
        """Every reward that is not zero. They sum to the return.

        `at_departure` pays an edge's whole saving on entering it. `contribution` pays each member what the
        platoon would lose without it, in place of its share; those do not sum to the return.
        """
        rules, trucks, waits = self.rules, self.scenario.trucks, self.waits
        spent = ranges(self.scenario.running_total(waits) - waits, waits)
        costs = np.where(spent < rules.w_bound, -rules.c_w, -rules.c_bound)
        legs = np.flatnonzero(self.platoon > 1)
        size, driven = self.platoon[legs], self.driven[legs]
        rate = rules.c_u * (np.ones(len(legs)) if contribution else (size - 1) / size)
        paid = np.ones_like(driven) if at_departure else driven
        return Payments(
            np.concatenate((trucks.repeat(waits), trucks[legs].repeat(paid))),
            np.concatenate((ranges(self.arrive, waits), ranges(self.depart[legs], paid))),
            np.concatenate((costs, (rate * driven / paid).repeat(paid))),
        )
