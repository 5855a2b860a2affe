"""A-QMIX as the paper writes it, in plain, dense torch. Numbers in brackets are the paper's equations.

This file defines the method. Training runs `algorithms/q`, which is tested to give the same values and gradients.
Tensors are by step, then truck, then whatever else. docs/differences.md explains where we read between the lines.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Day(NamedTuple):
    """One episode, as line 8 of Algorithm 1 stores it.

    A step is a minute in which some truck acts. In the paper every truck under way acts; in the fast recipe,
    only those with a choice.
    """

    inputs: Tensor  # the observation [19] and the last action, one-hot
    acting: Tensor  # booleans
    legal: Tensor  # booleans, by action [9]
    actions: Tensor
    states: Tensor  # by step and segment [17]
    rewards: Tensor  # by step: the team's [15], until the next step
    minutes: Tensor  # by step: until the next one
    cut_off: bool  # the horizon came before the last truck arrived


class Agent(nn.Module):
    """A truck's DRQN: the values of its actions, from all that it has seen [20]."""

    def __init__(self, inputs: int, units: int, actions: int) -> None:
        super().__init__()
        self.embed = nn.Linear(inputs, units)
        self.gru = nn.GRU(units, units)
        self.values = nn.Linear(units, actions)

    def forward(self, history: Tensor) -> Tensor:
        memory, _ = self.gru(self.embed(history).relu())
        values: Tensor = self.values(memory)
        return values


class TruckAttention(nn.Module):
    """f_a of Fig. 3, "a linear layer equal in size to W1", read as a map across the trucks."""

    def __init__(self, trucks: int) -> None:
        super().__init__()
        self.across_trucks = nn.Linear(trucks, trucks)

    def forward(self, w1: Tensor) -> Tensor:
        gates: Tensor = self.across_trucks(w1.mT)
        return gates.mT


class Mixer(nn.Module):
    """The attention mixing network [22]. Without attention it is QMIX's.

    The paper's f11 and f13 are linear. The fast recipe gives them a hidden layer of `hyper_width` units.
    """

    def __init__(self, state: int, trucks: int, width: int, attention: nn.Module | None, hyper_width: int = 0) -> None:
        super().__init__()
        self.f11 = _layers(state, hyper_width, trucks * width)
        self.f12 = _layers(state, 0, width)
        self.f13 = _layers(state, hyper_width, width)
        self.f14 = _layers(state, width, 1)
        self.attention = attention

    def forward(self, q: Tensor, states: Tensor) -> Tensor:
        w1, b1, w2, b2 = self.f11(states), self.f12(states), self.f13(states), self.f14(states)  # [24], [25]
        w1 = w1.unflatten(1, (q.shape[1], -1))  # a row for each truck
        if self.attention is not None:
            w1 = self.attention(w1) * w1  # Fig. 3
        hidden = nn.functional.elu((w1.abs() * q[:, :, None]).sum(1) + b1)  # [26]
        total: Tensor = (w2.abs() * hidden).sum(1) + b2[:, 0]
        return total


def _layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    if not hidden:
        return nn.Sequential(nn.Linear(inputs, outputs))
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class AQMIX(nn.Module):
    """An agent for each truck, and the mixer. Trucks that share weights are given the same agent."""

    def __init__(self, agents: Sequence[Agent], mixer: nn.Module) -> None:
        super().__init__()
        self.agents, self.mixer = nn.ModuleList(agents), mixer

    def action_values(self, day: Day) -> Tensor:
        """A truck that does not act keeps its memory, and gives the mixer zero."""
        values = torch.zeros(day.legal.shape)
        for truck, agent in enumerate(self.agents):
            acts = day.acting[:, truck]
            if acts.any():
                values[acts, truck] = agent(day.inputs[acts, truck])
        return values

    def best_actions(self, day: Day) -> Tensor:
        """The maximum of [21], over legal actions."""
        return self.action_values(day).masked_fill(~day.legal, -torch.inf).argmax(2)

    def team_values(self, day: Day, actions: Tensor) -> Tensor:
        """Q_total of those actions, by step: [22], or [23] in the target network."""
        q = self.action_values(day).gather(2, actions[:, :, None])[:, :, 0]
        total: Tensor = self.mixer(q, day.states)
        return total


@torch.no_grad()
def paper_targets(day: Day, target: AQMIX, gamma: float) -> Tensor:
    """r + gamma * Q'_total of the next step [27]. Nothing follows the last."""
    best = target.team_values(day, target.best_actions(day))  # [21], [23]
    following = torch.cat((best[1:], torch.zeros(1)))
    targets: Tensor = day.rewards + gamma**day.minutes * following
    return targets


@torch.no_grad()
def fast_targets(day: Day, target: AQMIX, chooser: AQMIX, gamma: float, td_lambda: float, action_gap: float) -> Tensor:
    """The fast recipe's three changes to `paper_targets`. None is in the paper.

    Double Q: `chooser`, the online network, picks the actions that the target network values.
    TD(lambda): what follows a step is in part the return that did follow.
    Action gap: an action loses a share of its shortfall from the best one.
    """
    best = target.team_values(day, chooser.best_actions(day))
    taken = target.team_values(day, day.actions)
    returns, following = torch.zeros_like(best), torch.zeros(())
    for step in reversed(range(len(best))):
        returns[step] = day.rewards[step] + gamma ** day.minutes[step] * following
        if day.cut_off and step == len(best) - 1:
            returns[step] = best[step]
        following = td_lambda * returns[step] + (1 - td_lambda) * best[step]
    return returns - action_gap * (best - taken)


def loss(days: Sequence[Day], online: AQMIX, targets: Sequence[Tensor]) -> Tensor:
    """[27], as a mean. The last step before a cut-off has no known sequel, so it is not judged."""
    errors = []
    for day, day_targets in zip(days, targets, strict=True):
        error = day_targets - online.team_values(day, day.actions)
        errors.append(error[:-1] if day.cut_off else error)
    return torch.cat(errors).square().mean()
