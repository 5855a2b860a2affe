"""Links as a sparse graph, for searches that cover a whole city."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from platoonbench.arrays import Bools, Floats, Ints
from platoonbench.readers.roads.links import Link


class Graph:
    """Nodes are numbered by id."""

    def __init__(self, links: Sequence[Link]) -> None:
        self.links = links
        self.nodes = sorted({node for link in links for node in link[:2]})
        self.number = {node: number for number, node in enumerate(self.nodes)}
        self.tails: Ints = np.array([self.number[link.tail] for link in links])
        self.heads: Ints = np.array([self.number[link.head] for link in links])
        # Whole microminutes keep ties exact; the extra one lets no cycle be free.
        self.costs: Floats = np.array([round(link.minutes * 1e6) * 1000 + 1 for link in links], float)

    def among(self, nodes: Collection[str]) -> Bools:
        return np.array([node in nodes for node in self.nodes])

    def matrix(self, chosen: Bools) -> Any:
        return cost_matrix(self.tails[chosen], self.heads[chosen], self.costs[chosen], len(self.nodes))

    def nearest(self, hubs: Collection[str]) -> dict[str, str]:
        """The nearest hub of each node that some road joins to one."""
        starts, everywhere = np.flatnonzero(self.among(hubs)), self.matrix(np.ones(len(self.links), bool))
        found = csgraph.dijkstra(everywhere, directed=False, indices=starts, min_only=True, return_predecessors=True)
        return {node: self.nodes[hub] for node, hub in zip(self.nodes, found[2].tolist(), strict=True) if hub >= 0}


def search(matrix: Any, start: int, limit: float = np.inf) -> tuple[Floats, Ints]:
    """By node, the cost of the quickest way from `start`, and the node before it on that way."""
    costs, before = csgraph.dijkstra(matrix, indices=[start], return_predecessors=True, limit=limit)
    return costs[0], before[0]


def cost_matrix(tails: Ints, heads: Ints, costs: Floats, size: int) -> Any:
    return sparse.csr_array((costs, (tails.astype(np.int32), heads.astype(np.int32))), shape=(size, size))
