"""What a mixer sees of a batch: which truck and step each row has, and the global state at each step.

Each operation has a plain torch form, which defines it and runs on a GPU, and a compiled one for the CPU.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from platoonbench.algorithms.q.experience.neighbours import Neighbours
from platoonbench.algorithms.q.kernels.gated import GatedSum
from platoonbench.algorithms.q.kernels.sparse import StateProduct, TruckProduct, WeightedSum
from platoonbench.algorithms.q.kernels.strips import NARROW, WIDTH
from platoonbench.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Steps:
    steps: Ints  # by row
    trucks: Ints  # by row, ascending
    openings: Ints  # by step: its episode's first
    changes: Ints  # as in `Episode`
    change_offsets: Ints  # by step
    device: torch.device
    compiled: bool
    neighbours: Neighbours | None = None  # with `algo.attention=self`

    def __len__(self) -> int:
        return len(self.openings)

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    @cached_property
    def row_steps(self) -> Tensor:
        return self.tensor(self.steps)

    @cached_property
    def row_trucks(self) -> Tensor:
        return self.tensor(self.trucks)

    def total(self, by_row: Tensor) -> Tensor:
        """Sum the rows of each step."""
        return by_row.new_zeros(len(self), *by_row.shape[1:]).index_add(0, self.row_steps, by_row)

    def weighted_total(self, values: Tensor, weights: Tensor, gates: Tensor | None = None) -> Tensor:
        """Sum `value * |weights * gates|` over the rows of each step."""
        if self.compiled:
            total: Tensor = WeightedSum.apply(self.steps, len(self), values, weights, gates)  # type: ignore[no-untyped-call]
            return total
        return self.total(values[:, None] * (weights if gates is None else weights * gates).abs())

    def gated_total(self, values: Tensor, w1: tuple[Tensor, Tensor], gates: tuple[Tensor, Tensor]) -> Tensor:
        """`weighted_total`, where both factors are linear in the state: each is given as a weight and bias by truck."""
        if self.compiled and w1[1].shape[1] % NARROW == 0:
            segments, signs = self._signed_changes
            layout = self.steps, self.trucks, self.openings, segments, self.change_offsets
            total: Tensor = GatedSum.apply(layout, signs, values, *w1, *gates)  # type: ignore[no-untyped-call]
            return total
        return self.weighted_total(values, self.by_truck(None, *w1), self.by_truck(None, *gates))

    def state(self, size: int) -> Tensor:
        """The dense global state, by step."""
        segments, signs = self._signed_changes
        steps = np.arange(len(self)).repeat(np.diff(self.change_offsets))
        gains = torch.zeros(len(self) + 1, size, device=self.device)
        gains[1:].index_put_((self.tensor(steps), self.tensor(segments)), self.tensor(signs), accumulate=True)
        totals = gains.cumsum(0)
        return totals[1:] - totals[self.tensor(self.openings)]

    def of_state(self, weight: Tensor, bias: Tensor) -> Tensor:
        """`state @ weight + bias`, by step."""
        if self.compiled:
            return self._state_product(np.arange(len(self)), np.zeros(len(self), np.int64), weight[None], bias[None])
        return torch.addmm(bias, self.state(len(weight)), weight)

    def by_truck(self, features: Tensor | None, weight: Tensor, bias: Tensor) -> Tensor:
        """`features[step] @ weight[truck] + bias[truck]`, by row. The features default to the state."""
        if self.compiled and features is None:
            return self._state_product(self.steps, self.trucks, weight, bias)
        if features is None:
            features = self.state(weight.shape[1])
        bounds = self.trucks.searchsorted(np.arange(len(weight) + 1))
        if self.compiled and weight.shape[1] % WIDTH == weight.shape[2] % WIDTH == 0:
            product: Tensor = TruckProduct.apply(self.steps, bounds, features, weight, bias)  # type: ignore[no-untyped-call]
            return product
        # Lay rows out as a rectangle, with a line for each truck.
        ranks = np.arange(len(self.trucks)) - bounds[self.trucks]
        sources = np.zeros((len(weight), ranks.max() + 1), np.int64)
        sources[self.trucks, ranks] = self.steps
        padded = features.index_select(0, self.tensor(sources.ravel())).view(*sources.shape, -1)
        places = self.tensor(self.trucks * sources.shape[1] + ranks)
        return torch.baddbmm(bias[:, None], padded, weight).flatten(0, 1).index_select(0, places)

    @cached_property
    def _signed_changes(self) -> tuple[Ints, Floats]:
        return np.maximum(self.changes, ~self.changes), np.where(self.changes < 0, np.float32(-1), np.float32(1))

    def _state_product(self, steps: Ints, tables: Ints, weight: Tensor, bias: Tensor) -> Tensor:
        width, (segments, signs) = bias.shape[1], self._signed_changes
        if width % NARROW:
            weight, bias = (torch.nn.functional.pad(part, (0, -width % NARROW)) for part in (weight, bias))
        layout = steps, tables, self.openings, segments, self.change_offsets
        product: Tensor = StateProduct.apply(layout, signs, weight, bias)  # type: ignore[no-untyped-call]
        return product[:, :width] if width % NARROW else product
