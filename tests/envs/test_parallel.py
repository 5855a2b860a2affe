import copy

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test
from platoonbench.baselines.threshold import Threshold

from platoonbench import parallel_env
from platoonbench.errors import InputError
from platoonbench.world.playing import follow, play
from platoonbench.world.protocols import DEPART, TRAVEL, WAIT
from platoonbench.world.state import state_at


def small(**changes):
    return parallel_env(**{"network": "toy", "trucks": 8, "last_start": 60, "horizon": 400} | changes)


@pytest.mark.parametrize("options", [{}, {"skip": True, "choices": "all"}, {"flat": True, "illegal": "depart"}])
def test_pettingzoos_own_checks(options):
    parallel_api_test(small(**options), num_cycles=500)
    parallel_seed_test(lambda: small(**options | {"illegal": "depart"}), num_cycles=100)  # it samples without masks


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"hard_budget": False, "w_bound": 2, "beta": 2},
        {"trucks": 2, "last_start": 170, "horizon": 450},
        {"choices": "all", "traffic": "delayed", "horizon": 600},
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_rewards_and_states_are_the_scorers(changes, seed):
    env, rng, rewards, states = small(**changes), np.random.default_rng(seed), [], []
    seen, _ = env.reset(seed=seed)
    while env.agents:
        states.append(env.state())
        assert all(env.observation_space(agent).contains(seen[agent]) for agent in env.agents)
        seen, paid, *_ = env.step(
            {agent: rng.choice(np.flatnonzero(seen[agent]["action_mask"])) for agent in env.agents}
        )
        rewards.append(list(paid.values()))
    (schedule,) = follow([env.schedule().plan], [env.scenario], env.rules)
    expected, paid = np.zeros_like(rewards), schedule.payments()
    np.add.at(expected, (paid.minute, schedule.scenario.trucks[paid.leg]), paid.amount)
    np.testing.assert_allclose(rewards, expected)
    assert np.sum(rewards) == pytest.approx(schedule.total_return)
    np.testing.assert_array_equal(states, [state_at(schedule, minute) for minute in range(len(states))])


@pytest.mark.parametrize("options", [{}, {"skip": True}, {"skip": True, "choices": "all"}])
def test_the_threshold_rule_earns_the_same_here(options):
    env, total = parallel_env(split="test", **options), 0
    seen, _ = env.reset(options={"scenario": 3})
    budgets = dict.fromkeys(env.agents, 20)

    def choose(agent):
        counts, mask = seen[agent]["observation"][:6], seen[agent]["action_mask"]
        waits = mask[WAIT] and not counts[0] and any(counts[q] and 4 * q - 3 <= budgets[agent] for q in range(1, 6))
        budgets[agent] -= bool(waits)
        return TRAVEL if mask[TRAVEL] else WAIT if waits else DEPART

    while env.agents:
        seen, rewards, terminated, truncated, _ = env.step({agent: choose(agent) for agent in env.agents})
        total += sum(rewards.values())
    assert total == pytest.approx(play(Threshold(), [env.scenarios[3]], env.rules)[0].total_return)
    assert all(terminated.values())
    assert not any(truncated.values())


def test_the_horizon_truncates():
    env = small(hard_budget=False, illegal="depart")
    env.reset(seed=0)
    while env.agents:
        _, _, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, WAIT))
    assert (env.minute, any(terminated.values()), all(truncated.values())) == (400, False, True)


def test_rendering_shows_the_trucks():
    text, picture = small(render_mode="ansi", last_start=0), small(render_mode="rgb_array", last_start=0)
    for env in (text, picture):
        env.reset(seed=0)
    assert text.render().startswith("05:00\n")
    assert sum(int(line.split(": ")[1][0]) for line in text.render().splitlines()[1:]) == 8
    assert (picture.render() == (0, 114, 178)).all(axis=2).any()


def test_skipping_stops_only_where_there_is_a_choice():
    env = small(skip=True, flat=True)
    seen, infos = env.reset(seed=0)
    minutes = infos["truck_0"]["minutes"]
    while env.agents:
        assert all(env.observation_space(agent).contains(row) for agent, row in seen.items())
        choosing = [agent for agent, row in seen.items() if row[-3:].tolist() == [1, 1, 0]]
        assert choosing
        seen, *_, infos = env.step(dict.fromkeys(choosing, DEPART))
        minutes += infos["truck_0"]["minutes"]
    assert minutes == env.schedule().reach.max()


@pytest.mark.parametrize("observation", ["messages", "boards"])
def test_a_truck_finds_its_boards_in_its_info(observation):
    env = small(skip=True, observation=observation, last_start=0, reach=1)
    _, infos = env.reset(seed=0)
    origins, first_edges = env.scenario.origins, env.scenario.edges[env.scenario.offsets[:-1]]
    for truck, info in enumerate(infos.values()):
        together = origins == origins[truck] if observation == "boards" else first_edges == first_edges[truck]
        assert info["boards"][0]["due"].tolist() == [0] * together.sum()
        assert info["boards"][0]["routes"][info["own"], 0] == first_edges[truck]


@pytest.mark.parametrize("action", [0.01, 7, -1, None, "wait", TRAVEL, [0, 1]])
def test_an_illegal_action_is_an_error_that_names_the_truck(action):
    env = small(last_start=0)
    env.reset(seed=0)
    with pytest.raises(InputError, match="truck_3"):
        env.step(dict.fromkeys(env.agents, DEPART) | {"truck_3": action})
    with pytest.raises(InputError, match="no action for truck_0"):
        env.step({})
    assert env.minute == 0


@pytest.mark.parametrize("illegal", ["error", "depart"])
def test_a_wait_past_the_budget_is_refused_unless_asked_otherwise(illegal):
    env = small(last_start=0, w_bound=1, beta=1, illegal=illegal)
    env.reset(seed=0)
    env.step(waits := dict.fromkeys(env.agents, WAIT))
    if illegal == "error":
        with pytest.raises(InputError, match=r"action 0 for truck_0 at minute 1, when its mask allows \[1\]"):
            env.step(waits)
    else:
        env.step(waits)
        assert env.schedule().waits.sum() == len(waits)


def test_copies_of_an_unseeded_environment_draw_different_days():
    env = small(split="fresh")
    copies = [copy.deepcopy(env) for _ in range(4)]
    for each in copies:
        each.reset()
    assert len({tuple(each.scenario.starts) for each in copies}) == 4
