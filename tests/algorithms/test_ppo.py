from dataclasses import replace

import numpy as np
import pytest
import torch
from learners import crowded, toy
from platoonbench.baselines.threshold import Threshold

import platoonbench as pb
from platoonbench.algorithms.ppo.learner import gae
from platoonbench.algorithms.ppo.settings import PPOSettings, PPOTraining
from platoonbench.files import arrays_digest
from platoonbench.learning.training import Training

SHORT = PPOTraining(updates=4, batch=3, minibatches=2, pick_every=2, log_every=2)


def wider():
    return pb.Environment.of(crowded().settings, choices="all", traffic="delayed", horizon=600)


def test_known_advantages():
    rewards, discounts, values = np.array([1.0, 2, 4, 8]), np.array([0.5, 0.5, 0, 0]), np.array([0.0, 10, 100, 1])
    assert gae(rewards, discounts, values, 0.5).tolist() == [10.5, 18, -96, 7]


@pytest.mark.parametrize("critic", ["local", "central"])
def test_it_learns_on_toy(critic):
    environment = toy()
    policy = pb.train(environment, PPOSettings(critic=critic), PPOTraining(updates=40, log_every=40))
    found, rule = (pb.score(method, environment, "validation")["return"].mean() for method in (policy, Threshold()))
    assert found > 0.85 * rule


def test_a_rollouts_rewards_are_the_trucks_own_and_its_discounts_count_minutes():
    train = replace(SHORT, batch=1, reward_scale=1.0, gamma=0.9)
    learner = Training(wider(), PPOSettings(reward="own"), train).learner
    rollout, schedule = learner._play(0, np.random.default_rng(0)), learner.envs.simulator.schedule(0)
    paid, trucks = schedule.payments(), np.append(0, (rollout.discounts == 0).cumsum()[:-1])
    assert np.bincount(trucks, rollout.rewards) == pytest.approx(
        np.bincount(schedule.scenario.trucks[paid.leg], paid.amount)
    )
    waits_again = (rollout.actions[:-1] == 0) & (rollout.inputs[1:, 0] == 1) & (rollout.discounts[:-1] > 0)
    assert set(rollout.discounts[:-1][waits_again]) == {0.9}
    assert rollout.discounts[rollout.actions != 0].max() < 0.9**10
    assert rollout.legal[np.arange(len(trucks)), rollout.actions].all()


def test_the_policy_computes_what_the_actor_does():
    training = Training(wider(), PPOSettings(), SHORT)
    list(training)
    learner = training.learner
    inputs = learner._play(0, np.random.default_rng(0)).inputs
    expected = learner.actor(torch.from_numpy(inputs)).detach().numpy()
    np.testing.assert_allclose(learner.policy(learner.weights()).logits(inputs), expected, atol=1e-5)


def test_a_resumed_run_equals_an_unbroken_one():
    whole, first, second = (Training(wider(), PPOSettings(critic="central"), SHORT) for _ in range(3))
    list(whole)
    next(iter(first))
    second.restore(first.state())
    list(second)
    assert arrays_digest(second.state()) == arrays_digest(whole.state())


def test_a_policy_that_learned_to_wait_plays_the_same_with_more_choices():
    policy = pb.train(crowded(), PPOSettings(), SHORT)
    plain, more = (pb.score(policy, pb.Environment.of(crowded().settings, choices=name)) for name in ("wait", "all"))
    assert plain["return"].tolist() == more["return"].tolist()
