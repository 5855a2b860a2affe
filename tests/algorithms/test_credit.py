from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from learners import ALGOS
from worlds import ALL_CHOICES, SEEDS, RandomMoves, departs_after, load_case, random_wider_day

from platoonbench.algorithms.q.experience.episode import play_episodes
from platoonbench.algorithms.q.settings import AlgoSettings, TrainSettings
from platoonbench.algorithms.q.update import lambda_returns
from platoonbench.world.choices import DEPART, action_of
from platoonbench.world.network import Network
from platoonbench.world.playing import follow
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules


def transitions(name, algo, rules=None, **train):
    case = load_case(name, **(rules or {}))
    settings = TrainSettings(**{"gamma": 1.0, "reward_scale": 1.0} | train)
    choose = lambda simulator: departs_after(simulator, case.waits)  # noqa: E731
    return play_episodes([case.scenario], case.rules, AlgoSettings(**algo), settings, choose)[0].transitions


@pytest.mark.parametrize("rows", ["choices", "minutes"])
@pytest.mark.parametrize("pay", ["advance", "departure", "minute"])
@pytest.mark.parametrize("credit", ["edge", "day"])
@pytest.mark.parametrize("algo", [ALGOS["vdn"], ALGOS["iql"] | {"reward": "own"}], ids=["vdn", "iql"])
def test_rewards_sum_to_the_return(rows, pay, credit, algo):
    found = transitions("busy", algo, {"hard_budget": False}, rows=rows, pay=pay, credit=credit)
    assert found.rewards.sum() == pytest.approx(-330.6, abs=1e-2)


def test_route_pay_counts_the_later_edges_that_a_platoon_shares():
    # Three trucks leave b together, for 30 minutes to c and then 1 to e.
    found = transitions("three", ALGOS["vdn"], credit="edge", pay="route")
    assert found.rewards == pytest.approx([0, -4.4, -4.4, -8.8, 2 * 1.7 * 31, 2 * 1.7])
    assert found.discounts.tolist() == [0, 1, 1, 1, 0, 0]


def test_an_advance_is_taken_back_on_arrival():
    found = transitions("three", ALGOS["vdn"], pay="advance")
    assert found.rewards == pytest.approx([0, -4.4, -4.4, -8.8, 2 * 1.7 * 31, 0])


@pytest.mark.parametrize(("way", "later"), [(DEPART, 0), (action_of(1, 0, 1), -1.7 * 20 - 21.4)], ids=["stay", "split"])
def test_an_advance_assumes_the_usual_ways_so_that_splitting_up_loses_it(way, later):
    network = Network([("a", "b", 10), ("b", "d", 20), ("b", "c", 11), ("c", "d", 10)])
    day = replace(Scenario.from_routes(network, ["abd", "abd"], [0, 0]), free=np.ones(2, bool))
    train = TrainSettings(gamma=1.0, reward_scale=1.0, pay="advance")

    def choose(simulator):
        return np.where((simulator.acting == 1) & (simulator.stages == 1), way, DEPART)

    (episode,) = play_episodes([day], Rules(ways=2), AlgoSettings(), train, choose)
    assert episode.transitions.rewards[:2] == pytest.approx([1.7 * 30, later])


def test_a_departure_is_paid_its_next_meeting_less_the_days_mean():
    # The third truck's first leg brings it to a platoon of three that cost 4 minutes; three legs then bring nothing.
    plain, paid = (transitions("three", ALGOS["vdn"], meeting_bonus=share).rewards for share in (0, 0.5))
    gain = 2 * 1.7 * 31 - 4 * 4.4
    assert paid - plain == pytest.approx(0.5 * gain * np.array([3 / 4, 0, 0, 0, -3 / 4, 0]), abs=1e-4)


@settings(max_examples=15)
@given(seed=SEEDS)
@pytest.mark.parametrize("pay", ["advance", "departure", "minute"])
@pytest.mark.parametrize("algo", [ALGOS["vdn"], ALGOS["iql"] | {"reward": "own"}], ids=["vdn", "iql"])
def test_rewards_sum_to_the_return_with_speeds_ways_and_delays(pay, algo, seed):
    day, rules, policy = random_wider_day(seed, delayed=True), Rules(**ALL_CHOICES), RandomMoves(seed)
    train = TrainSettings(gamma=1.0, reward_scale=1.0, pay=pay, meeting_bonus=seed % 2)
    (episode,) = play_episodes([day], rules, AlgoSettings(**algo), train, lambda run: policy.act(run.observe()))
    (schedule,) = follow([episode.plan], [day], rules)
    assert episode.transitions.rewards.sum() == pytest.approx(schedule.total_return, abs=1e-2)


@pytest.mark.parametrize(("reward", "paid"), [("own", 25.5), ("contribution", 51), ("team", 51)])
def test_an_independent_truck_is_paid_its_reward(reward, paid):
    found = transitions("announced", ALGOS["iql"] | {"reward": reward}, credit="edge")
    assert found.rewards == pytest.approx([-4.4] * 9 + [paid, paid])


def test_discounts_count_minutes_elapsed():
    found = transitions("pair", ALGOS["vdn"], credit="day", pay="departure", gamma=0.9)
    assert found.discounts == pytest.approx([0.9**16] + [0.9] * 7 + [0])


def test_truncation_bootstraps_where_termination_does_not():
    whole, cut = (
        transitions("pair", ALGOS["vdn"], {"horizon": horizon}, credit="day", pay="minute") for horizon in (100, 20)
    )
    assert not whole.cut_off.any()
    assert cut.cut_off.tolist() == [False] * 4 + [True]
    rewards, discounts, values = np.float32([1, 2, 4]), np.float32([0.5, 0.5, 0]), np.float32([0, 10, 100])
    assert lambda_returns(rewards, discounts, np.array([False] * 3), values, 0.5).tolist() == [10.5, 28, 4]
    assert lambda_returns(rewards, discounts, np.array([False, False, True]), values, 0.0).tolist() == [6, 52, 100]
