"""What is earned and paid. Every return, and every reward that a learner trains on, comes from these."""

from typing import Any, NamedTuple

import numpy as np

from platoonbench.arrays import Floats, Ints, also_compiled
from platoonbench.world.settings import Rules

Amount = Any  # a number, or an array of them


class Prices(NamedTuple):
    """The rules' prices, for compiled code."""

    c_u: float
    c_w: float
    c_bound: float
    c_detour: float


class Parts(NamedTuple):
    """A return, split up. The costs are positive."""

    savings: float
    waits: float
    speeds: float
    detours: float

    @property
    def total(self) -> float:
        return self.savings - self.waits - self.speeds - self.detours


@also_compiled
def equal_share(sizes: Ints) -> Floats:
    """The part of a follower's saving that each member of a platoon earns [13]."""
    return (sizes - 1) / sizes


@also_compiled
def added_share(sizes: Ints) -> Floats:
    """The part that the team would lose without one member."""
    return (sizes > 1) * 1.0


@also_compiled
def followed_minutes(share: Amount, usual: Amount, minutes: Amount, driven: Amount) -> Amount:
    """A member's part of the road that is followed, when it has driven some of the `minutes` that it plans to take.

    An edge counts for its `usual` minutes, whatever the speed or delay.
    """
    return share * (usual * driven / minutes)


@also_compiled
def saving(rules: Rules | Prices, minutes: Amount) -> Amount:
    """What following saves, for these minutes of road at the usual speed."""
    return rules.c_u * minutes


@also_compiled
def waiting_cost(rules: Rules | Prices, within: Amount, beyond: Amount) -> Amount:
    """For minutes of waiting within the budget and beyond it [14]."""
    return rules.c_w * within + rules.c_bound * beyond


@also_compiled
def speed_cost(rules: Rules | Prices, usual: Amount, minutes: Amount) -> Amount:
    """For driving in `minutes` an edge that takes `usual`: the driver's time, and fuel by the square of speed.

    The two are weighted so that a lone truck does best at the usual speed.
    """
    stretch = minutes / usual
    return rules.c_w * usual * (stretch - 1 + (np.power(stretch, -2.0) - 1) / 2)


@also_compiled
def detour_cost(rules: Rules | Prices, minutes: Amount) -> Amount:
    return rules.c_detour * minutes


@also_compiled
def move_cost(rules: Rules | Prices, usual: Amount, minutes: Amount, detour: Amount) -> Amount:
    """For departing by a way at a speed."""
    return speed_cost(rules, usual, minutes) + detour_cost(rules, detour)
