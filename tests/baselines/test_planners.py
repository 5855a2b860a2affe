from itertools import product

import numpy as np
import pytest
from hypothesis import given
from platoonbench.baselines.best_response import BestResponse
from platoonbench.baselines.no_wait import NoWait
from platoonbench.baselines.optimum import Optimum
from platoonbench.baselines.threshold import Threshold
from worlds import SEEDS, closed_form_return, load_case, random_day

from platoonbench.world.playing import follow, play
from platoonbench.world.settings import Rules

TIGHT = Rules(w_bound=3, beta=3)


def choices_of(day, truck, budget):
    legs = day.offsets[truck + 1] - day.offsets[truck]
    return [waits for waits in product(range(budget + 1), repeat=legs) if sum(waits) <= budget]


def deviations(day, waits, truck, rules):
    plans = np.tile(waits, (len(choices := choices_of(day, truck, rules.w_bound)), 1))
    plans[:, day.offsets[truck] : day.offsets[truck + 1]] = choices
    return follow(list(plans), [day] * len(plans), rules)


def utility(schedule, truck):
    paid = schedule.payments()
    return paid.amount[schedule.scenario.trucks[paid.leg] == truck].sum()


def potential(schedule):
    harmonic = np.array([sum((m - 1) / m for m in range(1, size + 1)) / size for size in schedule.platoon])
    return schedule.rules.c_u * schedule.scenario.minutes @ harmonic - schedule.rules.c_w * schedule.waits.sum()


@given(SEEDS)
def test_optimum_equals_brute_force(seed):
    day, rules = random_day(seed, trucks=4, last_start=3), Rules(w_bound=2, c_w=1.5)
    plans = product(*(choices_of(day, truck, 2) for truck in range(4)))
    best = max(closed_form_return(day, sum(plan, ()), rules) for plan in plans)
    (schedule,) = play(Optimum(), [day], rules)
    assert schedule.total_return == pytest.approx(best)
    assert schedule.bound is None


@given(SEEDS)
def test_no_method_beats_the_optimum_and_no_optimum_beats_a_bound(seed):
    day, rules = random_day(seed, trucks=14, last_start=30), Rules(w_bound=8)
    best = play(Optimum(), [day], rules)[0].total_return
    relaxed, stopped = Optimum(exact_legs=0), Optimum(gap=0.5)
    games = [BestResponse(reward=reward, horizon=horizon) for reward in ("own", "team") for horizon in (1, 2, None)]
    games += [BestResponse(utility="horizon"), BestResponse(foresight=False)]
    for method in (NoWait(), Threshold(), relaxed, stopped, *games):
        (schedule,) = play(method, [day], Rules(w_bound=8, hard_budget=False))
        assert schedule.total_return <= best + 1e-6
        assert np.add.reduceat(schedule.waits, day.offsets[:-1]).max() <= 8
        if method in (relaxed, stopped):
            assert (schedule.total_return if schedule.bound is None else schedule.bound) >= best - 1e-6


def test_the_relaxation_is_tight_on_a_full_day():
    case = load_case("yrd_300_3")
    (schedule,) = play(Optimum(exact_legs=0), [case.scenario], case.rules)
    best = case.answers["optimum_return"]
    assert 0.99 * best < schedule.total_return <= best + 1e-6 <= schedule.bound < 1.01 * best


@given(SEEDS)
def test_a_trucks_gain_equals_the_potentials(seed):
    day = random_day(seed)
    waits = BestResponse().plan(day, TIGHT).waits
    (before,) = follow([waits], [day], TIGHT)
    for after in deviations(day, waits, truck := seed % len(day), TIGHT):
        gain = utility(after, truck) - utility(before, truck)
        assert gain == pytest.approx(potential(after) - potential(before), abs=1e-9)


@pytest.mark.parametrize(("reward", "worth"), [("own", utility), ("team", lambda day, _: day.total_return)])
@given(seed=SEEDS)
def test_no_truck_gains_alone_at_a_whole_day_solution(reward, worth, seed):
    day = random_day(seed)
    (solved,) = play(BestResponse(reward=reward, interval=None, horizon=None), [day], TIGHT)
    for truck in range(len(day)):
        assert max(worth(other, truck) for other in deviations(day, solved.waits, truck, TIGHT)) <= (
            worth(solved, truck) + 1e-6
        )


def test_team_waits_where_a_selfish_truck_would_not():
    case = load_case("announced")  # 9 minutes cost 39.6; the platoon saves 51, half of it for each
    assert play(BestResponse(), [case.scenario], case.rules)[0].total_return == 0
    assert play(BestResponse(reward="team"), [case.scenario], case.rules)[0].total_return == pytest.approx(11.4)
    assert play(BestResponse(reward="team", foresight=False), [case.scenario], case.rules)[0].total_return == 0
