"""How much better a day went in one play than in another, and which trucks to thank."""

import numpy as np
from scipy import sparse

from platoonbench.arrays import Floats
from platoonbench.world.schedule import Schedule


def gains_around(one: Schedule, other: Schedule) -> Floats:
    """By truck: by how much `one` earned more than `other`, over that truck and all that it drove with in either.

    These are parts of the true return. The rest of the fleet would add little but noise.
    """
    platoons = sparse.hstack((_platoons(one), _platoons(other)), format="csr")
    company = (platoons @ platoons.T).astype(bool)
    return np.asarray(company @ (_earnings(one) - _earnings(other)))


def _earnings(schedule: Schedule) -> Floats:
    savings, *costs = schedule.parts_by_leg()
    return np.asarray(np.bincount(schedule.scenario.trucks, savings - np.sum(costs, axis=0)), float)


def _platoons(schedule: Schedule) -> sparse.csr_array:
    """Trucks by platoons, with a one for each member. A leg that was never entered is a platoon of its own."""
    scenario = schedule.scenario
    minutes = np.where(schedule.platoon > 0, schedule.minutes, -np.arange(len(scenario.edges)))
    order = np.lexsort((minutes, schedule.depart, scenario.edges))
    is_new = np.diff(np.stack((scenario.edges, schedule.depart, minutes))[:, order], prepend=-1).any(axis=0)
    return sparse.csr_array((np.ones(len(order)), (scenario.trucks[order], is_new.cumsum())))
