"""The paper's equations against answers worked by hand, and the fast Q-learner against those equations."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from learners import PAPER
from plain import (
    Sum,
    assert_same,
    gradients,
    learner_of,
    plain_day,
    plain_mixer,
    plain_networks,
    shaken,
    tied,
)

from platoonbench.algorithms import aqmix

# Every part of the fast target is stated, so that none goes untested when a default changes.
FAST = {"credit": "day", "gamma": 0.9, "double_q": True, "td_lambda": 0.6, "action_gap": 0.3}
RECIPES = pytest.mark.parametrize("train", [FAST, PAPER], ids=["fast", "paper"])
SMALL = {"hidden": 16, "mixer_width": 8}
DAYS = 2


def test_the_mixer_by_hand():
    """Two trucks, one hidden unit and a state of one count, which is 2."""
    attention = tied(aqmix.TruckAttention(2), [torch.tensor([[0.0, 1], [2, 0]]), torch.tensor([0.0, -3])])
    mixer = aqmix.Mixer(1, 2, 1, attention)
    tied(mixer.f11, [torch.tensor([[1.0], [-2]]), torch.tensor([0.0, 1])])  # W1 = (2, -3), and its gates (-3, 1)
    tied(mixer.f12, [torch.tensor([[0.5]]), torch.tensor([0.0])])  # B1 = 1
    tied(mixer.f13, [torch.tensor([[-1.0]]), torch.tensor([0.0])])  # W2 = -2
    tied(mixer.f14, [torch.tensor([[2.0]]), torch.zeros(1), torch.tensor([[-1.0]]), torch.zeros(1)])  # B2 = -4
    q, states = torch.tensor([[1.0, 2], [-1, 1]]), torch.full((2, 1), 2.0)
    assert mixer(q, states).tolist() == pytest.approx([2 * (6 + 6 + 1) - 4, 2 * (math.exp(-6 + 3 + 1) - 1) - 4])
    mixer.attention = None
    assert mixer(q, states).tolist() == pytest.approx([2 * (2 + 6 + 1) - 4, 2 * (-2 + 3 + 1) - 4])


def by_hand(cut_off=False):
    """One truck that waits twice and departs. Its networks are tables, in which the illegal action looks best."""

    def network(values):
        table = tied(torch.nn.Linear(3, 3, bias=False), [torch.tensor(values, dtype=torch.float32).T])
        return aqmix.AQMIX([table], Sum())

    day = aqmix.Day(
        inputs=torch.eye(3)[:, None],
        acting=torch.ones(3, 1, dtype=torch.bool),
        legal=torch.tensor([True, True, False]).expand(3, 1, 3),
        actions=torch.tensor([[0], [0], [1]]),
        states=torch.zeros(3, 1),
        rewards=torch.tensor([1.0, 2, 4]),
        minutes=torch.tensor([1, 2, 1]),
        cut_off=cut_off,
    )
    return day, network([[1, 0, 99], [0, 1, 99], [3, 2, 99]]), network([[0, 0, 99], [20, 10, 99], [40, 80, 99]])


@pytest.mark.parametrize(("cut_off", "loss"), [(False, (10**2 + 22**2 + 2**2) / 3), (True, (10**2 + 22**2) / 2)])
def test_the_papers_loss_by_hand(cut_off, loss):
    day, online, target = by_hand(cut_off)
    targets = aqmix.paper_targets(day, target, gamma=0.5)
    assert targets.tolist() == [1 + 20 / 2, 2 + 80 / 4, 4]
    assert aqmix.loss([day], online, [targets]).item() == pytest.approx(loss)


@pytest.mark.parametrize(
    ("double_q", "td_lambda", "action_gap", "cut_off", "expected"),
    [
        (False, 0, 0, False, [11, 22, 4]),
        (True, 0, 0, False, [1 + 10 / 2, 2 + 40 / 4, 4]),
        (False, 1, 0, False, [1 + 3 / 2, 2 + 4 / 4, 4]),
        (False, 0.25, 0, False, [1 + (17.25 / 4 + 15) / 2, 2 + (1 + 60) / 4, 4]),
        (False, 1, 0, True, [1 + 22 / 2, 2 + 80 / 4, 80]),
        (True, 0, 0.5, False, [6, 12 - (10 - 20) / 2, 4 - (40 - 80) / 2]),
    ],
)
def test_the_fast_targets_by_hand(double_q, td_lambda, action_gap, cut_off, expected):
    day, online, target = by_hand(cut_off)
    chooser = online if double_q else target
    assert aqmix.fast_targets(day, target, chooser, 0.5, td_lambda, action_gap).tolist() == expected


def assert_same_loss(learner):
    fast, train = learner.q_update, learner.train
    days = [plain_day(learner, number) for number in range(DAYS)]
    online, target = plain_networks(fast.online, learner), plain_networks(fast.target, learner)
    if train.name == "paper":
        targets = [aqmix.paper_targets(day, target, train.gamma) for day in days]
    else:
        chooser = online if train.double_q else target
        targets = [
            aqmix.fast_targets(day, target, chooser, train.gamma, train.td_lambda, train.action_gap) for day in days
        ]
    expected = aqmix.loss(days, online, targets)
    for fast.compiled in (True, False):  # without double Q, the second reuses the targets that the first kept
        loss, values = fast.loss(learner.replay[:DAYS])
        assert_same(loss, expected, list(fast.online.parameters()))
    torch.testing.assert_close(
        values, torch.cat([online.team_values(day, day.actions) for day in days]), rtol=1e-4, atol=1e-4
    )
    return days


@RECIPES
@pytest.mark.parametrize(("algo", "shared"), [("aqmix", True), ("aqmix", False), ("qmix", True), ("vdn", True)])
def test_the_fast_path_gives_the_plain_loss_and_gradients(train, algo, shared):
    assert_same_loss(learner_of(algo, train, {"hard_budget": train is FAST}, shared=shared, **SMALL))


@RECIPES
def test_it_does_so_for_days_that_the_horizon_cuts_off(train):
    learner = learner_of("aqmix", train, **SMALL)
    learner.environment.settings.horizon, learner.replay, learner.played = 70, [], 0  # once the days are drawn
    learner.learn(0, np.random.default_rng(0))
    assert all(day.cut_off for day in assert_same_loss(shaken(learner)))


def test_it_does_so_without_double_q():
    assert_same_loss(learner_of("aqmix", FAST | {"double_q": False}, **SMALL))


def test_the_target_network_and_its_kept_targets_change_only_when_due():
    learner = learner_of("aqmix", PAPER | {"target_every": 3}, **SMALL)
    fast = learner.q_update
    for update in (1, 2, 3):
        before = fast.target.agent.value_bias.clone()
        learner.learn(update, np.random.default_rng(update))
        assert torch.equal(fast.target.agent.value_bias, fast.online.agent.value_bias if update == 2 else before)
    afresh = fast.loss([replace(episode, targets=None) for episode in learner.replay])[0]
    assert fast.loss(learner.replay)[0].item() == pytest.approx(afresh.item(), rel=1e-5)


@pytest.mark.parametrize("attention", ["none", "truck", "flat", "se", "segment"])
@pytest.mark.parametrize(
    ("train", "width"),
    [(FAST, 32), (FAST | {"hyper_width": 10}, 5), (PAPER, 40), (PAPER, 5)],
    ids=["fast", "fast and odd", "paper", "paper and odd"],
)
def test_each_reading_of_attention_equals_its_plain_form_and_is_monotonic(attention, train, width):
    learner = learner_of(attention=attention, train=train, hidden=16, mixer_width=width)
    mixer = learner.q_update.online.mixer
    plain = plain_mixer(mixer, learner.algo, learner.train)
    states = torch.cat([plain_day(learner, number).states for number in range(DAYS)])
    for learner.q_update.compiled in (True, False):
        steps = learner.q_update.batch(learner.replay[:DAYS]).steps
        values = torch.randn(len(steps.steps), generator=torch.Generator().manual_seed(2), requires_grad=True)
        q = torch.zeros(len(steps), len(mixer.w1_bias)).index_put((steps.row_steps, steps.row_trucks), values)
        assert_same(mixer(values, steps), plain(q, states), [values, *mixer.parameters()])
        assert torch.autograd.grad(mixer(values, steps).sum(), values)[0].min() >= 0
        assert gradients(mixer(values, steps), mixer.state_weight)[0].any(), "the mixer ignores the state"
