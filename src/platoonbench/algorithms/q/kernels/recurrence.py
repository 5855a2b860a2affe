"""The agent's GRU and output layer on the CPU, compiled: one step to act, and whole histories to learn.

The cell is torch's, with gates in the order reset, update, candidate. Each weight array starts with an axis
for the network, which has length 1 when trucks share one.
"""

from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.q.kernels.histories import Forest
from platoonbench.algorithms.q.kernels.products import BLOCK, add_product, gather, linear
from platoonbench.arrays import Floats, Ints, compiled_kernel, compiled_simd

f32 = np.float32
Unrolled = tuple[Floats, Forest, Floats, Floats]  # the arguments of `unroll` after the cell
Scratch = tuple[Floats, Floats, Floats, Floats, Floats]


class Embedding(NamedTuple):
    """From an input to its part of the gates: linear, ReLU, linear."""

    input_weight: Floats
    input_bias: Floats
    gate_weight: Floats
    gate_bias: Floats


class Cell(NamedTuple):
    memory_weight: Floats
    memory_bias: Floats
    value_weight: Floats  # by network, action and unit
    value_bias: Floats


@compiled_kernel
def _tanh(x: np.float32) -> np.float32:
    """Exact to float32, and unlike libm's it vectorises: Lambert's fraction for tanh(x / 2), doubled."""
    x = f32(9) if x > f32(9) else f32(-9) if x < f32(-9) else x
    half = x * f32(0.5)
    square = half * half
    above = half * (f32(135135) + square * (f32(17325) + square * (f32(378) + square)))
    below = f32(135135) + square * (f32(62370) + square * (f32(3150) + square * f32(28)))
    return f32(2) * above * below / (above * above + below * below)


@compiled_kernel
def _step(
    cell: Cell, network: int, table: Floats, symbols: Ints, before: Floats, kept: Floats, after: Floats, values: Floats
) -> None:
    """Advance a block of rows. `kept` ends with their reset and update gates and the memory's part of the third."""
    units, weight = before.shape[1], cell.value_weight[network]
    linear(before, cell.memory_weight[network], cell.memory_bias[network], kept, len(symbols))
    for row in range(len(symbols)):
        given, gates, old, new = table[symbols[row]], kept[row], before[row], after[row]
        for unit in range(2 * units):
            gates[unit] = f32(0.5) + f32(0.5) * _tanh(f32(0.5) * (given[unit] + gates[unit]))
        update, third, given_third = gates[units:], gates[2 * units :], given[2 * units :]
        for unit in range(units):
            candidate = _tanh(given_third[unit] + gates[unit] * third[unit])
            new[unit] = candidate + update[unit] * (old[unit] - candidate)
    for row in range(len(symbols)):
        new = after[row]
        for action in range(len(weight)):
            total = cell.value_bias[network, action]
            for unit in range(units):
                total += weight[action, unit] * new[unit]
            values[row, action] = total


@compiled_simd
def act(embedding: Embedding, cell: Cell, inputs: Floats, trucks: Ints, networks: Ints, memory: Floats) -> Floats:
    """Each row's action values. Advances `memory[trucks]` by one step."""
    units, order = memory.shape[1], np.argsort(networks) if len(cell.value_bias) > 1 else np.arange(len(trucks))
    given, before = np.zeros((BLOCK, inputs.shape[1]), f32), np.zeros((BLOCK, units), f32)
    table, kept = np.zeros((BLOCK, 3 * units), f32), np.zeros((BLOCK, 3 * units), f32)
    embedded, found = np.zeros((BLOCK, units), f32), np.zeros((BLOCK, cell.value_bias.shape[1]), f32)
    values, symbols = np.empty((len(trucks), found.shape[1]), f32), np.arange(BLOCK)
    first = 0
    while first < len(order):
        network, end = networks[order[first]], first + 1
        while end < min(len(order), first + BLOCK) and networks[order[end]] == network:
            end += 1
        rows = order[first:end]
        gather(inputs, rows, given)
        linear(given, embedding.input_weight[network], embedding.input_bias[network], embedded, len(rows))
        for row in range(len(rows)):
            for unit in range(units):
                embedded[row, unit] = max(embedded[row, unit], f32(0))
        linear(embedded, embedding.gate_weight[network], embedding.gate_bias[network], table, len(rows))
        gather(memory, trucks[rows], before)
        _step(cell, network, table, symbols[: len(rows)], before, kept, embedded, found)
        for row in range(len(rows)):
            for unit in range(units):
                memory[trucks[rows[row]], unit] = embedded[row, unit]
            for action in range(found.shape[1]):
                values[rows[row], action] = found[row, action]
        first = end
    return values


@compiled_simd
def unroll(cell: Cell, table: Floats, forest: Forest, memory: Floats, kept: Floats) -> Floats:
    """Each node's action values. Fills `memory` by node, and `kept` too if it has a row for each and BLOCK more."""
    values = np.empty((len(forest.parents), cell.value_bias.shape[1]), f32)
    before = np.zeros((BLOCK, memory.shape[1]), f32)
    for first, end, network in forest.blocks:
        gather(memory, forest.parents[first:end], before)
        gates = kept[first if len(kept) > BLOCK else 0 :]
        _step(cell, network, table[network], forest.symbols[first:end], before, gates, memory[first:], values[first:])
    return values


@compiled_kernel
def _value_gradient(weight: Floats, new: Floats, d_values: Floats, d_new: Floats, d_weight: Floats) -> None:
    for action in range(len(weight)):
        d_value = d_values[action]
        if d_value != 0:
            for unit in range(len(new)):
                d_new[unit] += d_value * weight[action, unit]
            for unit in range(len(new)):
                d_weight[action, unit] += d_value * new[unit]


@compiled_kernel
def _gate_gradient(
    given: Floats, gates: Floats, old: Floats, d_new: Floats, d_given: Floats, d_gates: Floats, d_old: Floats
) -> None:
    """One row of `_step` backwards, up to its products. Adds to `d_given` and clears `d_new`."""
    units = len(old)
    update, third, given_third = gates[units:], gates[2 * units :], given[2 * units :]
    d_update, d_third, d_given_third = d_gates[units:], d_gates[2 * units :], d_given[2 * units :]
    for unit in range(units):
        candidate = _tanh(given_third[unit] + gates[unit] * third[unit])
        d_candidate = d_new[unit] * (f32(1) - update[unit])
        d_update[unit] = d_candidate * update[unit] * (old[unit] - candidate)
        d_old[unit] = d_candidate * (f32(1) - candidate * candidate)  # borrowed until the last loop
    for unit in range(units):
        d_third[unit] = d_old[unit] * gates[unit]
        d_gates[unit] = d_old[unit] * gates[unit] * third[unit] * (f32(1) - gates[unit])
    for unit in range(2 * units):
        d_given[unit] += d_gates[unit]
    for unit in range(units):
        d_given_third[unit] += d_old[unit]
        d_old[unit], d_new[unit] = d_new[unit] * update[unit], f32(0)


@compiled_kernel
def _block_gradient(
    cell: Cell, unrolled: Unrolled, d_values: Floats, d_cell: Cell, d_table: Floats, scratch: Scratch, block: Ints
) -> None:
    (table, forest, memory, kept), (first, end, network) = unrolled, block
    before, d_before, d_gates, d_memory, transposed = scratch
    units, ring, d_bias = memory.shape[1], len(d_memory) - 1, d_cell.memory_bias[network]
    gather(memory, forest.parents[first:end], before)
    for node in range(first, end):
        row, d_new, symbol = node - first, d_memory[node & ring], forest.symbols[node]
        _value_gradient(cell.value_weight[network], memory[node], d_values[node], d_new, d_cell.value_weight[network])
        given, d_given = table[network, symbol], d_table[network, symbol]
        _gate_gradient(given, kept[node], before[row], d_new, d_given, d_gates[row], d_before[row])
        for action in range(d_values.shape[1]):
            d_cell.value_bias[network, action] += d_values[node, action]
        for unit in range(3 * units):
            d_bias[unit] += d_gates[row, unit]
    add_product(before.T, d_gates, d_cell.memory_weight[network], units, end - first)
    add_product(d_gates, transposed, d_before, end - first, 3 * units)
    for row, parent in enumerate(forest.parents[first:end]):
        if parent >= 0:
            for unit in range(units):
                d_memory[parent & ring, unit] += d_before[row, unit]


@compiled_simd
def backpropagate(cell: Cell, unrolled: Unrolled, d_values: Floats, d_cell: Cell, d_table: Floats) -> None:
    """Add the gradients of `unroll` to `d_cell` and `d_table`."""
    forest, units = unrolled[1], unrolled[2].shape[1]
    before, d_before = np.zeros((BLOCK, units), f32), np.zeros((BLOCK, units), f32)
    # A node's gradient comes from its children alone, so a ring that reaches them holds all that are live.
    d_memory = np.zeros((2 << int(np.log2(forest.reach + 1)), units), f32)
    d_gates, transposed, held = np.zeros((BLOCK, 3 * units), f32), np.empty((3 * units, units), f32), -1
    for block in forest.blocks[::-1]:
        if block[2] != held:
            transposed[:], held = cell.memory_weight[block[2]].T, block[2]
        scratch = before, d_before, d_gates, d_memory, transposed
        _block_gradient(cell, unrolled, d_values, d_cell, d_table, scratch, block)


@compiled_simd
def sum_by_node(forest: Forest, by_row: Floats) -> Floats:
    """In float64, as a node can stand for thousands of rows."""
    sums = np.zeros((len(forest.parents), by_row.shape[1]))
    for row, node in enumerate(forest.nodes):
        for column in range(by_row.shape[1]):
            sums[node, column] += by_row[row, column]
    return sums.astype(f32)
