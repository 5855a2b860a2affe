"""Convoys: platoons followed from hub to hub, for as long as they have the same members."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Ints, offsets_of
from platoonbench.world.schedule import Schedule

ALONE = 0


class Convoy(NamedTuple):
    trucks: list[int]  # in the order in which they came to its first hub; the first leads
    legs: range  # the leader's


def slots_of(*schedules: Schedule) -> Ints:
    """A number for each leg of these days in turn. Legs share one if they share minute, edge and speed.

    Numbers rise with the minute.
    """
    departs = np.concatenate([day.depart for day in schedules])
    edges = np.concatenate([day.scenario.edges for day in schedules])
    speeds, speed = np.unique(np.concatenate([day.speed for day in schedules]), return_inverse=True)
    keys = np.ravel_multi_index((departs, edges, speed), (departs.max() + 1, edges.max() + 1, len(speeds)))
    return np.unique(keys, return_inverse=True)[1]


def convoy_numbers(schedule: Schedule) -> Ints:
    """Each leg's convoy, from 1 in order of departure, or ALONE. A truck that joins or leaves makes a new convoy."""
    slots = slots_of(schedule)
    sizes = np.bincount(slots)
    before = _on_leg_before(schedule, slots)

    # A platoon goes on from an earlier one if all its trucks come from that one, and none is missing.
    earlier = np.empty_like(sizes)
    earlier[slots] = before
    from_there = np.bincount(slots, before == earlier[slots])
    goes_on = (earlier >= 0) & (from_there == sizes) & (sizes[earlier] == sizes)

    first = np.where(goes_on, earlier, np.arange(len(sizes)))
    while not np.array_equal(first, first[first]):
        first = first[first]
    numbers = np.cumsum(~goes_on & (sizes > 1))
    return np.where(sizes > 1, numbers[first], ALONE)[slots]


def convoys_of(schedule: Schedule, numbers: Ints) -> list[Convoy]:
    """The convoys that `convoy_numbers` found, in their order."""
    joins = joining_legs(schedule, numbers)
    joins = joins[np.lexsort((schedule.arrive[joins], numbers[joins]))]
    sizes = np.bincount(numbers[joins])[1:]
    lengths = (np.bincount(numbers)[1:] // sizes).tolist()
    legs, trucks = joins.tolist(), schedule.scenario.trucks[joins].tolist()
    return [
        Convoy(trucks[first:end], range(legs[first], legs[first] + length))
        for (first, end), length in zip(pairwise(offsets_of(sizes).tolist()), lengths, strict=True)
    ]


def joining_legs(schedule: Schedule, numbers: Ints) -> Ints:
    """The legs on which a truck sets out in a convoy."""
    return np.flatnonzero((numbers != ALONE) & (numbers != _on_leg_before(schedule, numbers)))


def _on_leg_before(schedule: Schedule, by_leg: Ints) -> Ints:
    """Each leg's truck's value one leg earlier, or -1 at its origin."""
    before = np.roll(by_leg, 1)
    before[schedule.scenario.offsets[:-1]] = -1
    return before
