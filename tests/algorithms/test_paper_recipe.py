"""What `train=paper` states, and the two devices that let it learn."""

from dataclasses import fields

import numpy as np
import pytest
import torch
from learners import ALGOS, PAPER, crowded, preset, trained, untrained
from plain import plain_agent

from platoonbench.algorithms.q.experience.exploration import epsilon_at
from platoonbench.algorithms.q.settings import AlgoSettings, TrainSettings

SMALL = {"hidden": 16, "mixer_width": 8}


def test_a_warm_up_starts_with_steps_in_proportion_to_the_gradient():
    """Adam's own first step has one size for every weight, which would leave waiting and departing tied."""
    training = trained(crowded(), ALGOS["aqmix"] | SMALL, PAPER)
    bias, train = training.learner.q_update.online.agent.value_bias, training.train
    plain_step = -train.learning_rate / train.warm_up * bias.grad / (1 + bias.grad.abs())
    torch.testing.assert_close(bias.detach(), plain_step, rtol=0.05, atol=0)
    assert training.learner.q_update.warm_up(train.warm_up) == 1
    assert {group["eps"] for group in training.learner.q_update.optimiser.param_groups} == {1e-8}


def test_a_start_with_long_memory_favours_no_action_and_holds_a_sighting_for_an_hour():
    """The two histories differ only in whether a partner was there at the start."""
    inputs = torch.zeros(61, 2, 9)
    inputs[0, 1, 0], inputs[0, :, -3], inputs[1, :, -2], inputs[2:, :, -1] = 1, 1, 1, 1
    held = {}
    for start in ("uniform", "long_memory"):
        learner = untrained(crowded(), ALGOS["aqmix"] | SMALL, PAPER | {"agent_start": start}).learner
        agent = plain_agent(learner.q_update.online.agent, 0)
        memory, _ = agent.gru(agent.embed(inputs).relu())
        held[start] = (memory[-1, 0] - memory[-1, 1]).abs().max().item()
    assert held["uniform"] < 1e-6 < 0.1 < held["long_memory"]
    assert not agent(inputs).any()


def test_the_paper_preset_keeps_what_the_paper_states_and_leaves_nothing_to_the_fast_defaults():
    train = preset("train/paper")
    stated = {"updates": 4000, "batch": 32, "buffer": 100, "gamma": 0.99, "target_every": 50, "log_every": 40}
    stated |= {"new_episodes": 1, "play_every": 1, "rows": "minutes", "credit": "day", "pay": "minute"}
    stated |= {"td_lambda": 0, "action_gap": 0, "double_q": False, "hyper_width": 0, "explore": "minute"}
    assert {key: train[key] for key in stated} == stated
    epsilon = epsilon_at(np.array([0, 1, 10**6]), TrainSettings(**train))
    assert epsilon.tolist() == pytest.approx([1, 1 - 0.00019, 0.05])
    unused = {key.removeprefix("train.") for key in AlgoSettings().unused(TrainSettings(**train))}
    assert {key.name for key in fields(TrainSettings)} - unused == set(train)
