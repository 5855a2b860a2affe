"""Trucks' histories, merged where they agree.

Trucks that have seen the same inputs have the same memory, and most see nothing but empty hubs. So a batch
is a forest: each node is one distinct history, and the GRU runs once for each node.
"""

from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.q.kernels.products import BLOCK
from platoonbench.arrays import Bools, Floats, Ints, compiled


class Forest(NamedTuple):
    """Nodes are sorted by network and depth, so that parents come first."""

    parents: Ints  # by node; -1 at a truck's first row
    symbols: Ints  # by node: its input, as an index into its network's `inputs`
    blocks: Ints  # rows of (first node, end, network); a block's nodes have one depth
    reach: int  # at least the distance from any node back to its parent, and the number of roots
    nodes: Ints  # by row
    inputs: Floats  # by network: the distinct inputs, padded


def distinct_rows(rows: Floats) -> tuple[Floats, Ints]:
    """The distinct rows, and each row's index among them."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, first, index = np.unique(whole, return_index=True, return_inverse=True)
    return rows[first], index


def grow_forest(inputs: Floats, symbols: Ints, begins: Bools, networks: Ints, network_count: int) -> Forest:
    """Rows come history by history, each opened by `begins`. Row i's input is `inputs[symbols[i]]`."""
    parents, symbols, owners, blocks, nodes = _merge(symbols, begins, networks, network_count)
    used = np.zeros((network_count, len(inputs)), bool)
    used[owners, symbols] = True
    rank = used.cumsum(axis=1) - 1
    padded = np.zeros((network_count, rank.max() + 1, inputs.shape[1]), np.float32)
    padded[np.nonzero(used)[0], rank[used]] = inputs[np.nonzero(used)[1]]
    reach = int(np.max(np.arange(len(parents)) - parents, where=parents >= 0, initial=(parents < 0).sum()))
    return Forest(parents, rank[owners, symbols], blocks, reach, nodes, padded)


@compiled
def _merge(symbols: Ints, begins: Bools, networks: Ints, network_count: int) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    # Nodes are first named by the row that found them. Most have one child, which needs no hashing.
    nodes, first_child, depths = np.empty_like(symbols), np.full(len(symbols), -1), np.empty_like(symbols)
    other_children = {(-1, -1): -1}
    for row in range(len(symbols)):
        parent = -1 - networks[row] if begins[row] else nodes[row - 1]
        depths[row] = 0 if begins[row] else depths[row - 1] + 1
        if parent >= 0 and first_child[parent] < 0:
            nodes[row] = first_child[parent] = row
        elif parent >= 0 and symbols[first_child[parent]] == symbols[row]:
            nodes[row] = first_child[parent]
        else:
            nodes[row] = other_children.setdefault((parent, symbols[row]), row)

    deepest = depths.max() + 1
    levels = np.zeros(network_count * deepest + 1, np.int64)
    for row in range(len(symbols)):
        levels[networks[row] * deepest + depths[row] + 1] += nodes[row] == row
    levels = levels.cumsum()
    blocks = [
        (first, min(first + BLOCK, levels[level + 1]), level // deepest)
        for level in range(len(levels) - 1)
        for first in range(levels[level], levels[level + 1], BLOCK)
    ]

    parents, inputs, owners = np.empty((3, levels[-1]), np.int64)
    for row in range(len(symbols)):
        if nodes[row] == row:
            level = networks[row] * deepest + depths[row]
            nodes[row] = node = levels[level]
            levels[level] += 1
            parents[node] = -1 if begins[row] else nodes[row - 1]
            inputs[node], owners[node] = symbols[row], networks[row]
        else:
            nodes[row] = nodes[nodes[row]]
    return parents, inputs, owners, np.array(blocks), nodes
