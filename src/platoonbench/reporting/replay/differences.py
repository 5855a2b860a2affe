"""Where two schedules of one day part, and what that costs."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from platoonbench.arrays import Floats, Ints, offsets_of
from platoonbench.reporting.plan.convoys import slots_of
from platoonbench.world.schedule import Schedule

NEVER = -1


class Differences(NamedTuple):
    groups: list[list[int]]  # of trucks; both are ordered by what is at stake
    gains: list[float]  # by group: the first schedule's return less the second's
    partings: Ints  # by truck: the first minute at which its journey or its partners differ, or NEVER


def earnings(schedule: Schedule) -> Floats:
    """Each truck's part of the return."""
    savings, *costs = schedule.parts_by_leg()
    return np.add.reduceat(savings - sum(costs), schedule.scenario.offsets[:-1])


def differences(first: Schedule, second: Schedule) -> Differences:
    """Trucks are grouped by the platoons that only one schedule has. The groups' gains sum to the whole difference."""
    count = len(first.scenario)
    trucks = np.concatenate([first.scenario.trucks, second.scenario.trucks])
    slots = slots_of(first, second)
    _, journey, schedules_with_it = np.unique(slots * count + trucks, return_inverse=True, return_counts=True)
    differing = np.isin(slots, slots[schedules_with_it[journey] == 1])

    partings = np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(partings, trucks[differing], np.concatenate([first.depart, second.depart])[differing])
    involved = np.unique(trucks[differing])
    partings[np.setdiff1d(np.arange(count), involved)] = NEVER

    # In a graph of trucks and of each schedule's platoons, a truck is tied to those of its platoons that differ.
    in_second = np.arange(len(slots)) >= len(first.depart)
    platoons = count + 2 * slots + in_second
    size = platoons.max() + 1
    ties = sparse.coo_array((np.ones(differing.sum()), (trucks[differing], platoons[differing])), (size, size))
    components = sparse.csgraph.connected_components(ties, directed=False)[1]
    group = np.unique(components[involved], return_inverse=True)[1]

    gains = (earnings(first) - earnings(second))[involved]
    members = involved[np.lexsort((-abs(gains), group))].tolist()
    groups = [members[start:end] for start, end in pairwise(offsets_of(np.bincount(group)))]
    totals = np.bincount(group, gains)
    order = np.argsort(-abs(totals), kind="stable")
    return Differences([groups[number] for number in order], totals[order].tolist(), partings)
