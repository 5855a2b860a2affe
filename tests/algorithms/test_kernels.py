"""The compiled agent against torch's own operators. test_aqmix.py holds the whole learner to the paper."""

import numpy as np
import pytest
from learners import PAPER
from plain import assert_same, learner_of
from worlds import departs_after

from platoonbench.world.simulator import Simulator


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("train", [{}, PAPER], ids=["fast", "paper"])
def test_compiled_agent_equals_torchs_gru(shared, train):
    learner = learner_of(shared=shared, train=train)
    agent, values = learner.q_update.online.agent, []
    for learner.q_update.compiled in (True, False):
        values.append(agent(learner.q_update.batch(learner.replay[:8])))
    assert_same(*values, list(agent.parameters()))


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("observation", ["paper", "rich"])
@pytest.mark.parametrize("train", [{}, PAPER], ids=["fast", "paper"])
def test_acting_and_training_give_the_same_values(shared, observation, train):
    learner = learner_of(shared=shared, train=train, env={"observation": observation})
    rules, episode, policy = learner.environment.settings, learner.replay[0], learner.policy(learner.weights())
    policy.reset(learner.environment.network, rules, [rules.trucks])
    simulator, trucks, values = Simulator([learner.scenario(0)], rules, observation, policy.every_minute), [], []
    while len(simulator.acting):
        trucks.append(simulator.acting)
        values.append(policy.action_values(simulator.observe()))
        simulator.step(departs_after(simulator, episode.plan.waits))
    acting = np.concatenate(values)[np.concatenate(trucks).argsort(kind="stable")]
    training = learner.q_update.online.agent(learner.q_update.batch([episode])).detach().numpy()
    np.testing.assert_allclose(acting, training, atol=1e-5)


def test_histories_of_one_row_do_not_take_anothers_gradient():
    learner = learner_of("iql", env={"observation": "rich", "w_bound": 1, "beta": 1, "train_scenarios": 40})
    agent = learner.q_update.online.agent
    for episode in learner.replay:
        values = []
        for learner.q_update.compiled in (True, False):
            values.append(agent(learner.q_update.batch([episode])))
        assert_same(*values, list(agent.parameters()))
