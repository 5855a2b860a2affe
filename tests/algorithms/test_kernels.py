"""The compiled, sparse learner against the paper's dense formulas and torch's own operators."""

import numpy as np
import pytest
import torch
from learners import ALGOS, PAPER, crowded, trained
from torch.nn import functional

from platoonbench.algorithms.q.settings import ATTENTIONS
from platoonbench.world.playing import follow
from platoonbench.world.simulator import Simulator
from platoonbench.world.state import state_at


def learner_of(algo="aqmix", train=None, env=None, **changes):
    training = trained(crowded(**(env or {})), ALGOS[algo] | changes, {"updates": 1} | (train or {}))
    with torch.no_grad():  # away from the near-constant start, where errors would hide
        generator = torch.Generator().manual_seed(0)
        for weight in training.learner.q_update.online.parameters():
            weight += 0.1 * torch.randn(weight.shape, generator=generator)
    return training.learner


def gradients(output, inputs):
    direction = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
    return torch.autograd.grad(
        (output * direction).sum(), inputs, retain_graph=True, allow_unused=True, materialize_grads=True
    )


def assert_same(found, expected, inputs):
    pairs = [(found, expected), *zip(gradients(found, inputs), gradients(expected, inputs), strict=True)]
    for ours, theirs in pairs:
        scale = theirs.abs().max().item() if theirs.numel() else 0
        torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-4 * scale + 1e-6)


def replayed(learner, count):
    """The first episodes' schedules, and the minute of each of their steps."""
    rules, days = learner.environment.settings, []
    for number, episode in enumerate(learner.replay[:count]):
        scenario, minutes = learner.scenario(number), []
        simulator = Simulator([scenario], rules, every_minute=learner.train.rows == "minutes")
        while len(simulator.acting):
            minutes += [simulator.minutes[0]] * (len(set(simulator.queues)) if learner.train.credit == "edge" else 1)
            simulator.step(simulator.departs_after(episode.waits))
        days.append((follow([episode.waits], [scenario], rules)[0], minutes))
    return days


def dense_mix(mixer, attention, q, state):
    """Equations 24 to 26, with a row of W1 for every truck at every step."""
    first = state @ mixer.state_weight + mixer.state_bias
    _, w2, b1, b2 = first.split(mixer.widths, dim=1)
    features = state * mixer.segment_gates.sigmoid().T if attention == "segment" else state
    if mixer.w2:
        hidden = mixer.widths[0]
        features = (features @ mixer.state_weight[:, :hidden] + mixer.state_bias[:hidden]).relu()
        w2 = mixer.w2(w2.relu())
    w1 = torch.einsum("sf,tfw->stw", features, mixer.w1_weight) + mixer.w1_bias
    block = mixer.attention
    if attention == "truck":
        w1 = functional.linear(w1.transpose(1, 2), block.weight, block.bias).transpose(1, 2) * w1
    elif attention == "flat":
        w1 = functional.linear(w1.flatten(1), block.weight, block.bias).view_as(w1) * w1
    elif attention == "se":
        w1 = functional.linear(block.squeeze(w1.mean(2)).relu(), block.weight, block.bias).sigmoid()[:, :, None] * w1
    mixed = functional.elu(torch.einsum("st,stw->sw", q, w1.abs()) + b1)
    return (w2.abs() * mixed).sum(1) + mixer.b2(b2.relu())[:, 0]


@pytest.mark.parametrize("attention", ATTENTIONS)
@pytest.mark.parametrize("train", [{}, PAPER, {"hyper_width": 10}], ids=["fast", "paper", "odd"])
def test_sparse_mixer_equals_the_dense_formulas_and_is_monotonic(attention, train):
    learner = learner_of(attention=attention, train=train)
    mixer = learner.q_update.online.mixer
    state = np.stack([state_at(schedule, minute) for schedule, minutes in replayed(learner, 3) for minute in minutes])
    for learner.q_update.compiled in (True, False):
        steps = learner.q_update.batch(learner.replay[:3]).steps
        values = torch.randn(len(steps.steps), generator=torch.Generator().manual_seed(2), requires_grad=True)
        q = torch.zeros(len(steps), len(mixer.w1_bias)).index_put((steps.row_steps, steps.row_trucks), values)
        expected = dense_mix(mixer, attention, q, torch.from_numpy(state))
        assert_same(mixer(values, steps), expected, [values, *mixer.parameters()])
        assert torch.autograd.grad(mixer(values, steps).sum(), values)[0].min() >= 0
        assert gradients(mixer(values, steps), mixer.state_weight)[0].any(), "the mixer ignores the state"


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
        simulator.step(simulator.departs_after(episode.waits))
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
