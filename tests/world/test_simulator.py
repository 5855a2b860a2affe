from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from platoonbench.baselines.no_wait import NoWait
from platoonbench.baselines.threshold import Threshold
from worlds import SEEDS, closed_form_return, departs_after, load_case, random_day

from platoonbench.errors import InputError
from platoonbench.world.playing import follow, play
from platoonbench.world.protocols import DEPART, TRAVEL, WAIT, Policy
from platoonbench.world.settings import Rules
from platoonbench.world.simulator import Simulator

SOFT = Rules(hard_budget=False, w_bound=6, beta=4)


def random_waits(day, seed):
    return np.random.default_rng(seed).choice([0, 0, 0, 1, 2, 5], len(day.edges))


@given(SEEDS)
def test_return_equals_the_closed_form_and_the_sum_of_rewards(seed):
    days = [random_day(seed + number, trucks=4 + 5 * number) for number in range(3)]
    waits = [random_waits(day, seed) for day in days]
    for day, planned, schedule in zip(days, waits, follow(waits, days, SOFT), strict=True):
        assert schedule.total_return == pytest.approx(closed_form_return(day, planned, SOFT))
        assert schedule.payments().amount.sum() == pytest.approx(schedule.total_return)
        assert not schedule.truncated


@given(SEEDS)
def test_days_played_together_do_not_affect_each_other(seed):
    days = [random_day(seed + number) for number in range(4)]
    for day, together in zip(days, play(Threshold(), days, Rules()), strict=True):
        assert together.depart.tolist() == play(Threshold(), [day], Rules())[0].depart.tolist()


@given(SEEDS)
def test_counts_are_those_of_the_definition(seed):
    day = random_day(seed, trucks=20)
    waits = random_waits(day, seed)
    (schedule,), simulator = follow([waits], [day], SOFT), Simulator([day], SOFT)
    told = np.where(np.isin(np.arange(len(waits)), day.offsets), -np.inf, np.roll(schedule.depart, 1) + 1)
    while len(simulator.acting):
        for leg, now, values in zip(simulator.legs, simulator.minutes, simulator.observe().values, strict=True):
            others = (day.edges == day.edges[leg]) & (told <= now) & (now <= schedule.depart)
            others[leg] = False
            buckets = np.ceil((schedule.arrive[others] - now).clip(0) / 1.5).astype(int)
            assert values.tolist() == np.bincount(buckets, minlength=5)[:5].tolist()
        simulator.step(departs_after(simulator, waits))


class Stays(Policy):
    def act(self, seen):
        return np.zeros(len(seen.truck), bool)


def test_a_hard_budget_forces_departure():
    (schedule,) = play(Stays(), [load_case("pair").scenario], Rules())
    assert schedule.waits.tolist() == [20, 0, 20]
    assert schedule.total_return == pytest.approx(-40 * 4.4)


def test_the_horizon_truncates_and_says_so():
    case = load_case("pair", horizon=33)
    (schedule,) = follow([case.waits], [case.scenario], case.rules)
    assert schedule.truncated
    assert schedule.total_return == pytest.approx(10 * 1.7 - 7 * 4.4)
    assert not follow([case.waits], [case.scenario], replace(case.rules, horizon=53))[0].truncated
    assert play(Stays(), [case.scenario], replace(case.rules, hard_budget=False))[0].truncated


def test_last_action_is_wait_at_the_start_and_travel_on_arrival():
    case = load_case("three")  # truck 0 waits 3 minutes, drives 30, then drives 1
    simulator, actions = Simulator([case.scenario], case.rules, every_minute=True), []
    while len(simulator.acting):
        actions += simulator.observe().last_action[simulator.acting == 0].tolist()
        simulator.step(departs_after(simulator, case.waits))
    assert actions == [WAIT] * 4 + [DEPART] + [TRAVEL] * 29


def test_minutes_without_a_choice_are_skipped():
    simulator, minutes = Simulator([load_case("pair").scenario], Rules()), []
    while len(simulator.acting):
        minutes += simulator.minutes.tolist()
        simulator.step(NoWait().act(simulator.observe()))
    assert minutes == [0, 16, 23]


@pytest.mark.parametrize("waits", [[0, 0], [0, -1, 0], [0, 0.5, 0]])
def test_a_malformed_plan_is_refused(waits):
    with pytest.raises(InputError, match="each leg"):
        follow([np.array(waits)], [load_case("pair").scenario], Rules())
