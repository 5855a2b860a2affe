"""Readings of the paper's attention block, `W1' = f_a(W1) * W1`.

W1 is linear in the hypernetwork's features: truck i's row is `features @ weight[i] + bias[i]`. So a linear
`f_a` folds into those weights, and only the rows of trucks that act are ever computed.
`SelfAttention` is not a reading but our own block: its gates come from the trucks, not from W1.
"""

import numpy as np
import torch
from torch import Tensor, nn

from platoonbench.algorithms.q.kernels.tensors import uniform
from platoonbench.algorithms.q.steps import Steps

TOKEN_WIDTH = 16
POSITION_SCALES = (1.0, 5.0, 20.0, 80.0)  # minutes
SELF_ATTENTION_GAIN = 8


class LinearAttention(nn.Module):
    """A linear map across the truck axis of W1 or, if `flat`, over all of it."""

    def __init__(self, trucks: int, width: int, flat: bool) -> None:
        super().__init__()
        self.flat = flat
        size = trucks * width if flat else trucks
        self.weight, self.bias = uniform(size, size, size), uniform(size, size)

    def start_neutral(self) -> None:
        self.weight.mul_(0.1)
        self.bias.fill_(1)

    def forward(self, steps: Steps, features: Tensor | None, weight: Tensor, bias: Tensor) -> Tensor:
        return steps.by_truck(features, *self.folded(weight, bias))

    def folded(self, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """The weight and bias that give each truck's gates, from those that give its row of W1."""
        trucks, _, width = weight.shape
        if self.flat:
            both = torch.cat((weight, bias[:, None]), 1).transpose(1, 2).flatten(0, 1)
            folded = (self.weight @ both).view(trucks, width, -1).transpose(1, 2)
            return folded[:, :-1], folded[:, -1] + self.bias.view(trucks, width)
        folded = (self.weight @ weight.flatten(1)).view_as(weight)
        return folded, self.weight @ bias + self.bias[:, None]


class SqueezeExcite(nn.Module):
    """Each truck's row is squeezed to its mean; a bottleneck over all trucks then gives each a sigmoid gate."""

    def __init__(self, trucks: int) -> None:
        super().__init__()
        neck = min(32, max(1, trucks // 4))
        self.squeeze = nn.Linear(trucks, neck)
        self.weight, self.bias = uniform(neck, trucks, neck), uniform(neck, trucks)

    def start_neutral(self) -> None:
        self.bias.fill_(2)

    def forward(self, steps: Steps, features: Tensor | None, weight: Tensor, bias: Tensor) -> Tensor:
        folded, offset = (self.squeeze.weight @ weight.mean(2)).T, self.squeeze(bias.mean(1))
        neck = (steps.of_state(folded, offset) if features is None else features @ folded + offset).relu()
        gates = (neck.index_select(0, steps.row_steps) * self.weight.index_select(0, steps.row_trucks)).sum(1)
        return (gates + self.bias.index_select(0, steps.row_trucks)).sigmoid()[:, None].expand(-1, weight.shape[2])


class SelfAttention(nn.Module):
    """Gates from scaled dot-product attention among the trucks that are bound for one hub.

    A truck's token is made of its road, its minutes to the hub, its onward edge and its destination. No weight
    belongs to a truck's number, so their count does not depend on the fleet's size.
    """

    def __init__(self, edges: int, hubs: int, width: int) -> None:
        super().__init__()
        # The last row of an edge's table is for NO_EDGE.
        self.roads, self.onward = uniform(1, edges + 1, TOKEN_WIDTH), uniform(1, edges + 1, TOKEN_WIDTH)
        self.destinations, self.position = uniform(1, hubs, TOKEN_WIDTH), uniform(1, len(POSITION_SCALES), TOKEN_WIDTH)
        self.query, self.key = (uniform(TOKEN_WIDTH, TOKEN_WIDTH, TOKEN_WIDTH) for _ in range(2))
        self.output = uniform(TOKEN_WIDTH, 2 * TOKEN_WIDTH, width)
        # The mixer's rate is set low for the state's many inputs. Weights kept smaller than they act learn faster.
        for weight in self.parameters():
            weight.data /= SELF_ATTENTION_GAIN

    def start_neutral(self) -> None:
        self.output.mul_(0.1)

    def forward(self, steps: Steps, features: Tensor | None, weight: Tensor, bias: Tensor) -> Tensor:
        own, heard, _ = self.attend(steps)
        return 2 * (torch.cat((own, heard), 1) @ (SELF_ATTENTION_GAIN * self.output)).sigmoid()

    def attend(self, steps: Steps) -> tuple[Tensor, Tensor, Tensor]:
        """By row, its own token and the weighted mean of its neighbours'; and by neighbour, that weight."""
        assert steps.neighbours
        rows, tokens = steps.tensor(steps.neighbours.rows), self._tokens(steps)
        selves = np.flatnonzero(steps.neighbours.trucks == steps.trucks[steps.neighbours.rows])
        own = tokens.index_select(0, steps.tensor(selves[steps.neighbours.rows[selves].argsort()]))

        query_and_key = SELF_ATTENTION_GAIN**2 * self.query @ self.key.T / TOKEN_WIDTH**0.5
        scores = ((own @ query_and_key).index_select(0, rows) * tokens).sum(1)
        highest = own.new_zeros(len(own)).scatter_reduce(0, rows, scores.detach(), "amax", include_self=False)
        weights = (scores - highest[rows]).exp()
        weights = weights / own.new_zeros(len(own)).index_add(0, rows, weights).index_select(0, rows)
        return own, torch.zeros_like(own).index_add(0, rows, weights[:, None] * tokens), weights

    def _tokens(self, steps: Steps) -> Tensor:
        assert steps.neighbours
        nearness = np.exp(-steps.neighbours.due[:, None] / np.array(POSITION_SCALES)).astype(np.float32)
        tokens = steps.tensor(nearness) @ self.position
        for name in ("roads", "onward", "destinations"):
            table = getattr(self, name)
            numbers = getattr(steps.neighbours, name).astype(np.int64) % len(table)
            tokens = tokens + table.index_select(0, steps.tensor(numbers))
        return SELF_ATTENTION_GAIN * tokens
