from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from platoonbench.baselines.best_response import BestResponse
from platoonbench.baselines.games.moves import Game
from platoonbench.baselines.games.turns import turns_of
from platoonbench.baselines.optimum import Optimum
from platoonbench.baselines.settings import BestResponseSettings
from worlds import ALL_CHOICES, SEEDS, journeys_of, load_wider_case, random_day, random_wider_day

from platoonbench.errors import InputError
from platoonbench.world.network import Network
from platoonbench.world.playing import play
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

SETTINGS = st.fixed_dictionaries(
    {
        "reward": st.sampled_from(["own", "team"]),
        "interval": st.sampled_from([1, 5]),
        "horizon": st.sampled_from([1, 2, None]),
        "utility": st.sampled_from(["route", "horizon"]),
        "foresight": st.booleans(),
    }
)
CHEAP = Rules(w_bound=4, c_w=1.0, c_detour=1.0, **ALL_CHOICES)


def with_own_budgets(day, seed):
    return replace(day, budgets=np.random.default_rng(seed).integers(0, 12, len(day)))


@given(SEEDS, SETTINGS)
def test_the_general_game_makes_the_same_plans_as_the_papers(seed, settings):
    day, rules = with_own_budgets(random_day(seed, trucks=25, last_start=90), seed), Rules(w_bound=8)
    general = Game([day], rules, turns_of(BestResponseSettings(**settings), rules, True)).play_certain_day()
    assert general.waits.tolist() == BestResponse(**settings).plan(day, rules).waits.tolist()


@pytest.mark.parametrize("reward", ["own", "team"])
@given(seed=SEEDS)
def test_no_truck_gains_alone_by_any_way_speed_or_wait(reward, seed):
    day = with_own_budgets(random_wider_day(seed), seed)
    (solved,) = play(BestResponse(reward=reward, interval=None, horizon=None), [day], CHEAP)
    slots = list(zip(solved.scenario.edges, solved.depart, solved.speed, strict=True))
    for truck in range(len(day)):
        own = solved.scenario.trucks == truck
        others, driven = [slot for slot, mine in zip(slots, own, strict=True) if not mine], {}
        for cost, journey in journeys_of(day, truck, CHEAP):
            counts = np.array([others.count(slot) for slot in journey])
            shares = counts / (counts + 1) if reward == "own" else counts > 0
            driven[journey] = CHEAP.c_u * day.network.minutes[[edge for edge, _, _ in journey]] @ shares - cost
        assert driven[tuple(slots[leg] for leg in np.flatnonzero(own))] == pytest.approx(max(driven.values()))


@given(SEEDS, SETTINGS)
def test_under_delays_it_stays_legal_and_days_do_not_affect_each_other(seed, settings):
    day = with_own_budgets(random_wider_day(seed, 20, 70, delayed=True), seed)
    (alone,) = play(BestResponse(**settings), [day], CHEAP)
    together = play(BestResponse(**settings), [replace(day, late=None), day, day.as_announced()], CHEAP)[1]
    assert together.depart.tolist() == alone.depart.tolist()
    assert alone.total_return <= play(Optimum(), [day], CHEAP)[0].total_return + 1e-6


@given(SEEDS)
def test_a_delay_changes_nothing_until_it_is_known(seed):
    def departures_before(schedule, minute):
        legs = zip(schedule.scenario.trucks, schedule.depart, schedule.action, strict=True)
        return [leg for leg in legs if leg[1] < minute]

    day, rules = random_wider_day(seed, 25, 100, delayed=True), replace(CHEAP, w_bound=20, notice=2)
    nash = BestResponse(interval=1, horizon=None)
    (played,) = play(nash, [day], rules)
    # From minute 60 on every road has other delays, and so has the start of every truck that is announced later.
    delays, late = day.delays.copy(), day.late + 7 * (day.starts >= 62)
    delays[1:] += 3
    (changed,) = play(nash, [replace(day, delays=delays, late=late)], rules)
    assert departures_before(changed, 60) == departures_before(played, 60) != []


@pytest.mark.parametrize(("notice", "late", "waits"), [(5, 4, [12, 0]), (5, 40, [3, 0]), (8, 40, [0, 0])])
def test_a_truck_waits_for_a_partner_until_it_hears_that_it_is_too_late(notice, late, waits):
    pair = Scenario.from_routes(Network([("a", "b", 100)]), ["ab", "ab"], [0, 8])
    (schedule,) = play(BestResponse(interval=1), [replace(pair, late=np.array([0, late]))], Rules(notice=notice))
    assert schedule.waits.tolist() == waits


def test_a_truck_whose_planned_minute_has_passed_leaves_at_once():
    pairs = Scenario.from_routes(Network([("a", "b", 100)]), ["ab"] * 4, [10, 18, 110, 118])
    (schedule,) = play(BestResponse(interval=None), [replace(pairs, late=np.array([3, 0, 30, 0]))], Rules(notice=0))
    assert schedule.depart.tolist() == [18, 18, 140, 118]


@pytest.mark.parametrize("name", ["slow_down", "detour", "catch_up"])
def test_the_team_finds_a_meeting_that_one_truck_can_make(name):
    day, rules, answers = load_wider_case(name)
    (schedule,) = play(BestResponse(reward="team"), [day], rules)
    assert schedule.total_return == pytest.approx(answers["optimum_return"])


def test_a_misspelt_setting_is_refused():
    with pytest.raises(InputError, match=r"baseline\.horizon must be a whole number, null or auto, not 'all'"):
        BestResponse(horizon="all")
