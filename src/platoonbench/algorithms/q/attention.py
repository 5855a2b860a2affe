"""Readings of the paper's attention block, `W1' = f_a(W1) * W1`.

W1 is linear in the hypernetwork's features: truck i's row is `features @ weight[i] + bias[i]`. So a linear
`f_a` folds into those weights, and only the rows of trucks that act are ever computed.
"""

import torch
from torch import Tensor, nn

from platoonbench.algorithms.q.kernels.tensors import uniform
from platoonbench.algorithms.q.steps import Steps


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
