"""The paper's own mixer on the CPU, where W1 and its attention gates are both linear in the state.

It does the work of two `StateProduct`s and a `WeightedSum` in one pass over the state's changes, in half the time.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from platoonbench.algorithms.q.kernels.sparse import ONE, Layout, changes_before
from platoonbench.algorithms.q.kernels.strips import NARROW, add_scaled, load_narrow, sign, store, sum_of, times
from platoonbench.algorithms.q.kernels.tensors import array_of, empty, zeros
from platoonbench.arrays import Floats, compiled_kernel

Maps = tuple[Floats, Floats, Floats, Floats]  # by truck: the weight and bias that give W1, and those of the gates


class GatedSum(torch.autograd.Function):
    """Each step's sum of `value * |W1 * gates|`. The columns must be a multiple of NARROW."""

    @staticmethod
    def forward(context: Any, layout: Layout, signs: Floats, values: Tensor, *maps: Tensor) -> Tensor:
        rows, steps, width = len(values), len(layout[2]), maps[0].shape[2]
        context.given = given = layout, signs, array_of(values), empty(rows, width), empty(rows, width)
        context.shapes = [part.shape for part in maps]
        out = zeros(steps, width)
        _gated_sum(*given, tuple(map(array_of, maps)), out)  # type: ignore[arg-type]
        return torch.from_numpy(out)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        layout, signs, values, w1, gates = context.given
        d_values, d_maps = zeros(len(values)), tuple(zeros(*shape) for shape in context.shapes)
        _gated_gradient(layout, signs, values, w1, gates, array_of(gradients[0]), d_values, d_maps)  # type: ignore[arg-type]
        return None, None, *map(torch.from_numpy, (d_values, *d_maps))


@compiled_kernel
def _gated_sum(
    layout: Layout, signs: Floats, values: Floats, w1: Floats, gates: Floats, maps: Maps, out: Floats
) -> None:
    """Also fills `w1` and `gates`, by row."""
    steps, trucks, _, segments, _ = layout
    weight, bias, gate_weight, gate_bias = maps
    for column in range(0, out.shape[1], NARROW):
        own, gate = load_narrow(bias, 0, column), load_narrow(gate_bias, 0, column)
        for row in range(len(values)):
            opens, first, end = changes_before(layout, row)
            truck = trucks[row]
            if opens:
                own, gate = load_narrow(bias, truck, column), load_narrow(gate_bias, truck, column)
            table, gate_table = weight[truck], gate_weight[truck]
            for change in range(np.uint64(first), np.uint64(end)):
                own = add_scaled(own, signs[change], load_narrow(table, segments[change], column))
                gate = add_scaled(gate, signs[change], load_narrow(gate_table, segments[change], column))
            store(w1, row, column, own)
            store(gates, row, column, gate)
            product = times(own, gate)
            total = add_scaled(load_narrow(out, steps[row], column), values[row], times(sign(product), product))
            store(out, steps[row], column, total)


@compiled_kernel
def _gated_gradient(
    layout: Layout,
    signs: Floats,
    values: Floats,
    w1: Floats,
    gates: Floats,
    d_out: Floats,
    d_values: Floats,
    d_maps: Maps,
) -> None:
    """A change holds for the rest of its episode, so it gets the gradients of all later rows, summed backwards."""
    steps, trucks, _, segments, _ = layout
    d_weight, d_bias, d_gate_weight, d_gate_bias = d_maps
    for column in range(0, d_out.shape[1], NARROW):
        d_own = d_gate = nothing = load_narrow(d_bias, 0, column)
        for row in range(len(values) - 1, -1, -1):
            own, gate = load_narrow(w1, row, column), load_narrow(gates, row, column)
            product = times(own, gate)
            d_signed = times(sign(product), load_narrow(d_out, steps[row], column))
            d_values[row] += sum_of(times(d_signed, product))
            d_own = add_scaled(d_own, values[row], times(d_signed, gate))
            d_gate = add_scaled(d_gate, values[row], times(d_signed, own))

            opens, first, end = changes_before(layout, row)
            truck = trucks[row]
            table, gate_table = d_weight[truck], d_gate_weight[truck]
            for change in range(np.uint64(first), np.uint64(end)):
                segment, gain = segments[change], signs[change]
                store(table, segment, column, add_scaled(load_narrow(table, segment, column), gain, d_own))
                store(gate_table, segment, column, add_scaled(load_narrow(gate_table, segment, column), gain, d_gate))
            if opens:
                store(d_bias, truck, column, add_scaled(load_narrow(d_bias, truck, column), ONE, d_own))
                store(d_gate_bias, truck, column, add_scaled(load_narrow(d_gate_bias, truck, column), ONE, d_gate))
                d_own = d_gate = nothing
