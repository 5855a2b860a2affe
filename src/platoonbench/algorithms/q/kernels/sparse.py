"""The mixer's costly operations on the CPU, compiled with their gradients."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from platoonbench.algorithms.q.kernels.products import BLOCK, add_product, gather, linear, scatter_add
from platoonbench.algorithms.q.kernels.strips import NARROW, WIDTH, add_scaled, load, load_narrow, store
from platoonbench.algorithms.q.kernels.tensors import array_of, empty, zeros
from platoonbench.arrays import Floats, Ints, compiled_kernel, compiled_simd

Layout = tuple[Ints, Ints, Ints, Ints, Ints]
ONE = np.float32(1)
PAIR = 2 * WIDTH  # columns are taken this many at a time, and the rest NARROW at a time


class StateProduct(torch.autograd.Function):
    """`state[step] @ weight[table] + bias[table]` for rows sorted by table and step.

    Few trucks change segment in a minute, so each row's product is the last one plus those changes.
    The columns must be a multiple of NARROW.
    """

    @staticmethod
    def forward(context: Any, layout: Layout, signs: Floats, weight: Tensor, bias: Tensor) -> Tensor:
        context.changes, context.shapes = (layout, signs), (weight.shape, bias.shape)
        out = empty(len(layout[0]), weight.shape[2])
        _state_product(layout, signs, array_of(weight), array_of(bias), out)
        return torch.from_numpy(out)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        d_weight, d_bias = (zeros(*shape) for shape in context.shapes)
        layout, signs = context.changes
        _state_gradient(layout, signs, array_of(gradients[0]), zeros(1, d_bias.shape[1]), d_weight, d_bias)
        return None, None, torch.from_numpy(d_weight), torch.from_numpy(d_bias)


class TruckProduct(torch.autograd.Function):
    """`features[step] @ weight[truck] + bias[truck]`, where truck i has rows `bounds[i]` up to `bounds[i + 1]`."""

    @staticmethod
    def forward(context: Any, steps: Ints, bounds: Ints, features: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.given = given = steps, bounds, array_of(features), array_of(weight)
        out = np.zeros((len(steps) + 3, weight.shape[2]), np.float32)
        _truck_product(*given, array_of(bias), out)
        return torch.from_numpy(out[: len(steps)])

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        steps, bounds, features, weight = context.given
        found = [np.zeros(like.shape, np.float32) for like in (features, weight, weight[:, 0])]
        _truck_gradient(steps, bounds, features, weight, array_of(gradients[0]), *found)
        return None, None, *map(torch.from_numpy, found)


class WeightedSum(torch.autograd.Function):
    """Each step's sum of `value * |weights * gates|`, with no array of that size in between."""

    @staticmethod
    def forward(context: Any, steps: Ints, count: int, values: Tensor, weights: Tensor, gates: Tensor | None) -> Tensor:
        factors = np.ones((1, weights.shape[1]), np.float32) if gates is None else array_of(gates)
        context.given = given = steps, array_of(values), array_of(weights), factors
        context.gated = gates is not None
        out = zeros(count, weights.shape[1])
        _weighted_sum(*given, out)
        return torch.from_numpy(out)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        steps, values, weights, gates = context.given
        found = [empty(*like.shape) for like in (values, weights, gates)]
        _weighted_gradient(steps, values, weights, gates, array_of(gradients[0]), *found)
        d_values, d_weights, d_gates = map(torch.from_numpy, found)
        return None, None, d_values, d_weights, d_gates if context.gated else None


@compiled_kernel
def changes_before(layout: Layout, row: int) -> tuple[bool, int, int]:
    """Whether the row opens a new table or episode, and the range of changes since the row before."""
    steps, tables, openings, _, offsets = layout
    step = steps[row]
    opens = row == 0 or tables[row] != tables[row - 1] or openings[step] != openings[steps[row - 1]]
    return opens, offsets[openings[step] if opens else steps[row - 1] + 1], offsets[step + 1]


@compiled_kernel
def _state_product(layout: Layout, signs: Floats, weight: Floats, bias: Floats, out: Floats) -> None:
    tables, segments, paired = layout[1], layout[3], out.shape[1] // PAIR * PAIR
    for row in range(len(out)):
        opens, first, end = changes_before(layout, row)
        table = weight[tables[row]]
        start, place = (bias, tables[row]) if opens else (out, row - 1)
        for column in range(0, paired, PAIR):
            left, right = load(start, place, column), load(start, place, column + WIDTH)
            for change in range(np.uint64(first), np.uint64(end)):
                left = add_scaled(left, signs[change], load(table, segments[change], column))
                right = add_scaled(right, signs[change], load(table, segments[change], column + WIDTH))
            store(out, row, column, left)
            store(out, row, column + WIDTH, right)
        for column in range(paired, out.shape[1], NARROW):
            strip = load_narrow(start, place, column)
            for change in range(np.uint64(first), np.uint64(end)):
                strip = add_scaled(strip, signs[change], load_narrow(table, segments[change], column))
            store(out, row, column, strip)


@compiled_kernel
def _state_gradient(
    layout: Layout, signs: Floats, d_out: Floats, total: Floats, d_weight: Floats, d_bias: Floats
) -> None:
    """`total` is one row of zeros, in which each episode's gradients are summed backwards."""
    tables, segments, paired = layout[1], layout[3], d_out.shape[1] // PAIR * PAIR
    for row in range(len(d_out) - 1, -1, -1):
        opens, first, end = changes_before(layout, row)
        table = d_weight[tables[row]]
        for column in range(0, d_out.shape[1], NARROW):
            store(total, 0, column, add_scaled(load_narrow(total, 0, column), ONE, load_narrow(d_out, row, column)))
        for column in range(0, paired, PAIR):
            left, right = load(total, 0, column), load(total, 0, column + WIDTH)
            for change in range(np.uint64(first), np.uint64(end)):
                segment, sign = segments[change], signs[change]
                store(table, segment, column, add_scaled(load(table, segment, column), sign, left))
                store(table, segment, column + WIDTH, add_scaled(load(table, segment, column + WIDTH), sign, right))
        for column in range(paired, d_out.shape[1], NARROW):
            strip = load_narrow(total, 0, column)
            for change in range(np.uint64(first), np.uint64(end)):
                segment, sign = segments[change], signs[change]
                store(table, segment, column, add_scaled(load_narrow(table, segment, column), sign, strip))
        if opens:
            for column in range(d_out.shape[1]):
                d_bias[tables[row], column] += total[0, column]
                total[0, column] = 0


@compiled_simd
def _truck_product(steps: Ints, bounds: Ints, features: Floats, weight: Floats, bias: Floats, out: Floats) -> None:
    """Writes up to 3 rows past the last, so `out` has that many spare."""
    chosen = np.zeros((BLOCK, features.shape[1]), np.float32)
    for truck in range(len(weight)):
        for first in range(bounds[truck], bounds[truck + 1], BLOCK):
            rows = steps[first : min(first + BLOCK, bounds[truck + 1])]
            gather(features, rows, chosen)
            linear(chosen, weight[truck], bias[truck], out[first:], len(rows))


@compiled_simd
def _truck_gradient(
    steps: Ints,
    bounds: Ints,
    features: Floats,
    weight: Floats,
    d_out: Floats,
    d_features: Floats,
    d_weight: Floats,
    d_bias: Floats,
) -> None:
    chosen, d_chosen = (
        np.zeros((BLOCK, features.shape[1]), np.float32),
        np.zeros((BLOCK, features.shape[1]), np.float32),
    )
    d_rows, transposed = np.zeros((BLOCK, d_out.shape[1]), np.float32), np.empty(weight[0].T.shape, np.float32)
    for truck in range(len(weight)):
        gather(weight[truck].T, np.arange(len(transposed)), transposed)
        for first in range(bounds[truck], bounds[truck + 1], BLOCK):
            rows = steps[first : min(first + BLOCK, bounds[truck + 1])]
            gather(features, rows, chosen)
            gather(d_out, np.arange(first, first + len(rows)), d_rows)
            add_product(chosen.T, d_rows, d_weight[truck], features.shape[1], len(rows))
            scatter_add(d_rows, np.full(len(rows), truck), d_bias)
            d_chosen[:] = 0
            add_product(d_rows, transposed, d_chosen, len(rows), len(transposed))
            scatter_add(d_chosen, rows, d_features)


@compiled_kernel
def _weighted_sum(steps: Ints, values: Floats, weights: Floats, gates: Floats, out: Floats) -> None:
    for row in range(len(steps)):
        total, value, weight, gate = out[steps[row]], values[row], weights[row], gates[min(row, len(gates) - 1)]
        for column in range(len(total)):
            total[column] += value * abs(weight[column] * gate[column])


@compiled_kernel
def _weighted_gradient(
    steps: Ints,
    values: Floats,
    weights: Floats,
    gates: Floats,
    d_out: Floats,
    d_values: Floats,
    d_weights: Floats,
    d_gates: Floats,
) -> None:
    for row in range(len(steps)):
        d_total, value, weight, d_weight = d_out[steps[row]], values[row], weights[row], d_weights[row]
        gate, d_gate = gates[min(row, len(gates) - 1)], d_gates[min(row, len(gates) - 1)]
        d_value = np.float32(0)
        for column in range(len(weight)):
            product = weight[column] * gate[column]
            d_value += d_total[column] * abs(product)
            d_gate[column] = value * (d_total[column] if product > 0 else -d_total[column] if product < 0 else product)
        for column in range(len(weight)):
            d_weight[column] = d_gate[column] * gate[column]
            d_gate[column] *= weight[column]
        d_values[row] = d_value
