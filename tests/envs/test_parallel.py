import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test
from platoonbench.baselines.threshold import Threshold

from platoonbench import parallel_env
from platoonbench.world.playing import follow, play
from platoonbench.world.protocols import DEPART, TRAVEL, WAIT
from platoonbench.world.state import state_at


def small(**changes):
    return parallel_env(**{"network": "toy", "trucks": 8, "last_start": 60, "horizon": 400} | changes)


def test_pettingzoos_own_checks():
    parallel_api_test(small(), num_cycles=500)
    parallel_seed_test(small, num_cycles=100)


@pytest.mark.parametrize(
    "changes", [{}, {"hard_budget": False, "w_bound": 2, "beta": 2}, {"trucks": 2, "last_start": 170, "horizon": 450}]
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
    (schedule,) = follow([env.schedule().waits], [env.scenario], env.rules)
    expected, paid = np.zeros_like(rewards), schedule.payments()
    np.add.at(expected, (paid.minute, env.scenario.trucks[paid.leg]), paid.amount)
    np.testing.assert_allclose(rewards, expected)
    assert np.sum(rewards) == pytest.approx(schedule.total_return)
    np.testing.assert_array_equal(states, [state_at(schedule, minute) for minute in range(len(states))])


def test_the_threshold_rule_earns_the_same_here():
    env, total = parallel_env(split="test"), 0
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
    env = small(hard_budget=False)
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
