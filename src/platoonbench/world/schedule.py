"""A day as it was played, and what follows from it minute by minute."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Floats, Ints, ranges
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules


class Payments(NamedTuple):
    leg: Ints
    minute: Ints
    amount: Floats

    def joined(self, other: "Payments") -> "Payments":
        return Payments._make(map(np.concatenate, zip(self, other, strict=True)))


def equal_share(sizes: Ints) -> Floats:
    """The part of a follower's saving that each member of a platoon earns."""
    return (sizes - 1) / sizes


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

    def waiting_costs(self) -> Payments:
        waits, rules = self.waits, self.rules
        spent = ranges(self.scenario.running_total(waits) - waits, waits)
        costs = np.where(spent < rules.w_bound, -rules.c_w, -rules.c_bound)
        return Payments(np.arange(len(waits)).repeat(waits), ranges(self.arrive, waits), costs)

    def payments(self, share: Callable[[Ints], Floats] = equal_share) -> Payments:
        """Every minute's reward that is not zero. With equal shares they sum to the return."""
        legs = np.flatnonzero(self.platoon > 1)
        driven, rates = self.driven[legs], self.rules.c_u * share(self.platoon[legs])
        savings = Payments(legs.repeat(driven), ranges(self.depart[legs], driven), rates.repeat(driven))
        return self.waiting_costs().joined(savings)
