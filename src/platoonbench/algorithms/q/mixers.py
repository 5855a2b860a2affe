"""Mixers join the values of the actions that trucks took at a step into the team's value.

A mixer is a torch module, built as `Mixer(shape, algo, train)` and called as `mixer(values, steps)`.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from platoonbench.algorithms.q.attention import LinearAttention, SelfAttention, SqueezeExcite
from platoonbench.algorithms.q.kernels.tensors import uniform
from platoonbench.algorithms.q.settings import AlgoSettings, TrainSettings
from platoonbench.algorithms.q.steps import Steps


class Shape(NamedTuple):
    trucks: int
    state: int  # its length
    edges: int
    hubs: int


class SumMixer(nn.Module):
    """VDN."""

    def __init__(self, shape: Shape, algo: AlgoSettings, train: TrainSettings) -> None:
        super().__init__()

    def forward(self, values: Tensor, steps: Steps) -> Tensor:
        return steps.total(values)


class HyperMixer(nn.Module):
    """QMIX, and A-QMIX with attention: `|W2| . ELU(|W1'| Q + B1) + B2`, all four made from the state."""

    def __init__(self, shape: Shape, algo: AlgoSettings, train: TrainSettings) -> None:
        super().__init__()
        width, hidden = algo.mixer_width, train.hyper_width
        # Every layer that reads the state, side by side: towards W1, W2, B1 and B2.
        self.widths = [hidden, hidden or width, width, width]
        self.state_weight = uniform(shape.state, shape.state, sum(self.widths))
        self.state_bias = uniform(shape.state, sum(self.widths))
        features = hidden or shape.state
        self.w1_weight = uniform(features, shape.trucks, features, width)
        self.w1_bias = uniform(features, shape.trucks, width)
        self.w2 = nn.Linear(hidden, width) if hidden else None
        self.b2 = nn.Linear(width, 1)

        self.segment_gates = nn.Parameter(torch.zeros(shape.state, 1)) if algo.attention == "segment" else None
        self.attention: LinearAttention | SqueezeExcite | SelfAttention | None = None
        if algo.attention in ("truck", "flat"):
            self.attention = LinearAttention(shape.trucks, width, flat=algo.attention == "flat")
        elif algo.attention == "se":
            self.attention = SqueezeExcite(shape.trucks)
        elif algo.attention == "self":
            self.attention = SelfAttention(shape.edges, shape.hubs, width)
        if train.start_as_sum:
            self._start_as_sum(width)
        if train.start_as_sum and train.start_linear:
            self._start_linear(width)
        for weight in (self.state_weight,) if hidden else (self.state_weight, self.w1_weight):
            weight.data *= train.state_gain

    @torch.no_grad()
    def _start_as_sum(self, width: int) -> None:
        w2_weight, w2_bias = (
            (self.w2.weight, self.w2.bias) if self.w2 else (self.state_weight[:, :width], self.state_bias[:width])
        )
        for weight, bias in ((self.w1_weight, self.w1_bias), (w2_weight, w2_bias)):
            weight.mul_(0.1)
            bias.fill_(width**-0.5)
        if self.attention:
            self.attention.start_neutral()

    @torch.no_grad()
    def _start_linear(self, width: int) -> None:
        """B1 lifts the ELU onto its straight part, and B2 takes that lift off again, whatever the state.

        Random biases would change by more from one minute to the next than a minute's wait costs.
        """
        self.state_weight.split(self.widths, dim=1)[2].zero_()
        self.state_bias.split(self.widths)[2].fill_(1)
        self.b2.weight.zero_()
        self.b2.bias.fill_(-(width**0.5))

    def forward(self, values: Tensor, steps: Steps) -> Tensor:
        return self.at(steps)(values)

    def at(self, steps: Steps) -> Callable[[Tensor], Tensor]:
        """The mixing network that the states of these steps give. It can then mix several sets of values."""
        state_weight: Tensor = self.state_weight
        w1_weight: Tensor = self.w1_weight
        if self.segment_gates is not None and self.w2:
            towards_w1, others = state_weight.tensor_split([self.widths[0]], dim=1)
            state_weight = torch.cat((towards_w1 * self.segment_gates.sigmoid(), others), 1)
        elif self.segment_gates is not None:
            w1_weight = w1_weight * self.segment_gates.sigmoid()
        hidden, w2, b1, b2 = steps.of_state(state_weight, self.state_bias).split(self.widths, dim=1)
        features, w2 = (hidden.relu(), self.w2(w2.relu())) if self.w2 else (None, w2)

        weighted_total: Callable[[Tensor], Tensor]
        if features is None and isinstance(self.attention, LinearAttention):
            folded = self.attention.folded(w1_weight, self.w1_bias)
            weighted_total = partial(steps.gated_total, w1=(w1_weight, self.w1_bias), gates=folded)
        else:
            w1 = steps.by_truck(features, w1_weight, self.w1_bias)
            gates = self.attention(steps, features, w1_weight, self.w1_bias) if self.attention else None
            weighted_total = partial(steps.weighted_total, weights=w1, gates=gates)
        w2, b2 = w2.abs(), self.b2(b2.relu())[:, 0]

        def mix(values: Tensor) -> Tensor:
            total: Tensor = (w2 * nn.functional.elu(weighted_total(values) + b1)).sum(1) + b2
            return total

        return mix
