import copy
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from platoonbench.baselines.threshold import Threshold
from worlds import RandomMoves

import platoonbench as pb
from platoonbench.errors import InputError
from platoonbench.world.scenario import Scenario, checksum

TOY = {"network": "toy", "trucks": 8, "last_start": 60, "horizon": 600, "train_scenarios": 20}
WORLDS = {
    "paper": {},
    "soft budget": {"hard_budget": False, "w_bound": 1, "beta": 1},
    "wider": {"network": "yrd", "horizon": 1500, "trucks": 30, "choices": "all", "traffic": "delayed"},
    "cut short": {"horizon": 100, "choices": "speed"},
}


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("every_minute", [False, True])
def test_rewards_and_minutes_sum_to_the_scorers(world, every_minute):
    envs, policy = pb.vector_env(3, "fresh", 0, every_minute=every_minute, **TOY | WORLDS[world]), RandomMoves(0)
    step, ended = envs.reset(), 0
    own, added, team, clock = np.zeros((3, envs.trucks)), np.zeros((3, envs.trucks)), np.zeros(3), step.minutes
    while ended < 7:
        assert step.day.tolist() == (step.seen.truck // envs.trucks).tolist()
        step = envs.step(policy.act(step.seen))
        own, added, team, clock = (
            own + step.rewards.own,
            added + step.rewards.contribution,
            team + step.rewards.team,
            clock + step.minutes,
        )
        assert set(step.finished) == set(np.flatnonzero(step.terminated | step.truncated))
        for day, schedule in step.finished.items():
            assert team[day] == pytest.approx(schedule.total_return)
            for found, paid in ((own, schedule.payments()), (added, schedule.payments(lambda sizes: sizes > 1))):
                assert found[day] == pytest.approx(
                    np.bincount(schedule.scenario.trucks[paid.leg], paid.amount, envs.trucks)
                )
            assert step.truncated[day] == (world == "cut short") != step.terminated[day]
            assert clock[day] == min(schedule.reach.max(), envs.rules.horizon)
            own[day], added[day], team[day], clock[day] = 0, 0, 0, step.clock[step.day == day][0]
            ended += 1


def test_without_repeat_each_given_day_is_played_once_as_the_scorer_plays_it():
    envs, policy = pb.vector_env(5, repeat=False, **TOY), Threshold()
    days = envs.environment.scenarios("test")[:5]
    expected = [schedule.total_return for schedule in pb.play(policy, days, envs.rules)]
    step, returns = envs.reset(scenarios=days), 0
    while len(step.day):
        assert envs.state().sum(axis=1)[step.day].min() >= 1
        step = envs.step(policy.act(step.seen))
        returns += step.rewards.team
    assert returns == pytest.approx(expected)
    with pytest.raises(InputError, match="reset"):
        envs.step([])


@pytest.mark.parametrize("observation", ["paper", "rich", "messages", "boards"])
def test_every_observation_is_offered(observation):
    envs = pb.vector_env(2, observation=observation, **TOY)
    seen = envs.reset().seen
    assert seen.values.shape == (len(seen.truck), envs.width)
    assert (seen.messages is not None, seen.boards is not None) == (observation == "messages", observation == "boards")


def days_of(envs):
    envs.reset()
    return [checksum([day]) for day in envs.simulator.scenarios]


def test_days_come_from_the_split_and_follow_the_seed():
    envs = pb.vector_env(9, "validation", seed=1, **TOY)
    assert days_of(copy.deepcopy(envs)) == days_of(envs) != days_of(pb.vector_env(9, "validation", seed=2, **TOY))
    assert set(days_of(envs)) <= {checksum([day]) for day in envs.environment.scenarios("validation")}
    unseeded = pb.vector_env(9, "fresh", **TOY)
    assert len({day for _ in range(4) for day in days_of(copy.deepcopy(unseeded))}) == 36


def test_an_illegal_action_is_refused_and_changes_nothing():
    envs = pb.vector_env(4, seed=0, **TOY)
    rows = len(envs.reset().day)
    with pytest.raises(InputError, match=r"step\(\) chose action 2"):
        envs.step([1] * (rows - 1) + [2])
    assert envs.step([0] * rows).rewards.team.sum() == pytest.approx(-4.4 * rows)


def test_it_imports_neither_torch_nor_hydra():
    code = (
        "import sys, platoonbench as pb; pb.vector_env(2, choices='all'); print({'torch', 'hydra'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_copy_learns_the_ways_to_new_destinations():
    envs = pb.vector_env(1, "fresh", 0, trucks=3, choices="route")
    first = envs.reset()

    def returns(envs):
        step, policy, found = first, RandomMoves(0), []
        while len(found) < 12:
            step = envs.step(policy.act(step.seen))
            found += [schedule.total_return for schedule in step.finished.values()]
        return found

    assert returns(pickle.loads(pickle.dumps(envs, 5))) == returns(envs)


def test_trucks_that_are_never_asked_are_paid_and_their_days_end():
    envs = pb.vector_env(2, repeat=False, **TOY | {"trucks": 3})
    edge = envs.network.edges[0]
    day = Scenario.from_routes(envs.network, [edge[:2]] * 3, [0, 0, 200])
    step = envs.reset(scenarios=[replace(day, budgets=np.array(budgets)) for budgets in ([0, 0, 20], [0, 0, 0])])
    assert step.rewards.team == pytest.approx([1.7 * edge.minutes] * 2)
    assert (step.day.tolist(), step.terminated.tolist()) == ([0], [False, True])


def test_a_day_on_another_network_is_refused():
    with pytest.raises(InputError, match="this network"):
        pb.vector_env(1, trucks=8).reset(scenarios=[pb.Environment.of(**TOY).fresh_scenario(0)])
