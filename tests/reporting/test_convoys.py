"""Convoys and differences, against their plain definitions."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from worlds import ALL_CHOICES, SEEDS, random_wider_day

from platoonbench.reporting.plan.convoys import ALONE, convoy_numbers, convoys_of
from platoonbench.reporting.replay.differences import NEVER, differences, earnings
from platoonbench.world.playing import play
from platoonbench.world.protocols import Policy
from platoonbench.world.settings import Rules

RULES = Rules(**ALL_CHOICES)


class Whimsical(Policy):
    """Departs as usual, but for a share `whim` of choices made at random, so that platoons form and part."""

    def __init__(self, seed, whim):
        self.rng, self.whim = np.random.default_rng(seed), whim

    def act(self, seen):
        anything = (self.rng.random(seen.legal.shape) * seen.legal).argmax(axis=1)
        return np.where(self.rng.random(len(anything)) < self.whim, anything, 1)


def played(seed, whim):
    day = random_wider_day(seed, trucks=30, last_start=2, delayed=bool(seed % 2))
    return play(Whimsical(seed, whim), [day], RULES)[0]


def platoons(schedule):
    """Each leg's slot and members."""
    slots = list(zip(schedule.depart, schedule.scenario.edges, schedule.speed, strict=True))
    members = defaultdict(set)
    for slot, truck in zip(slots, schedule.scenario.trucks, strict=True):
        members[slot].add(truck)
    return [(slot, frozenset(members[slot])) for slot in slots]


@given(SEEDS)
def test_a_convoy_keeps_its_name_while_it_has_the_same_members(seed):
    schedule = played(seed, 0.2)
    trucks, firsts = schedule.scenario.trucks, []
    for leg, (slot, members) in enumerate(legs := platoons(schedule)):
        goes_on = leg and trucks[leg - 1] == trucks[leg] and legs[leg - 1][1] == members
        firsts.append(None if len(members) == 1 else firsts[-1] if goes_on else slot)
    in_order = [None, *sorted(set(firsts) - {None})]
    numbers = convoy_numbers(schedule)
    assert numbers.tolist() == [in_order.index(first) for first in firsts]

    for number, convoy in enumerate(convoys_of(schedule, numbers), ALONE + 1):
        assert sorted(convoy.trucks) == sorted(set(trucks[numbers == number]))
        assert list(convoy.legs) == np.flatnonzero((numbers == number) & (trucks == convoy.trucks[0])).tolist()
        starting = [leg for leg, (slot, _) in enumerate(legs) if slot == in_order[number]]
        assert schedule.arrive[convoy.legs[0]] == schedule.arrive[starting].min()


@given(SEEDS)
def test_the_groups_hold_all_that_differs_and_sum_to_the_gap(seed):
    both = played(seed, 0), played(seed, 0.1)
    groups, gains, partings = differences(*both)
    first, second = (set(zip(day.scenario.trucks, platoons(day), strict=True)) for day in both)
    expected = {}
    for truck, ((minute, *_), members) in first ^ second:
        expected[truck] = min(minute, expected.get(truck, minute))
        assert any(members <= set(group) for group in groups)
    assert partings.tolist() == [expected.get(truck, NEVER) for truck in range(30)]
    assert sorted(truck for group in groups for truck in group) == sorted(expected)
    assert gains == pytest.approx([(earnings(both[0]) - earnings(both[1]))[group].sum() for group in groups])
    assert sum(gains) == pytest.approx(both[0].total_return - both[1].total_return)
    assert list(map(abs, gains)) == sorted(map(abs, gains), reverse=True)


def test_equal_schedules_do_not_differ():
    assert differences(played(0, 0.2), played(0, 0.2))[:2] == ([], [])
