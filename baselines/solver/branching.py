"""Branch and bound on whether a slot is used, with prices for bounds.

On a dozen entangled trucks HiGHS can spend many seconds on cuts, where a few dozen of these nodes settle the matter.
"""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.market.graph import Graph
from platoonbench.algorithms.market.prices import NEVER, Market, cooling
from platoonbench.algorithms.market.rounding import TIE, journeys_at
from platoonbench.arrays import Bools, Ints

from .mip import solve_mip

LEAF_ARCS = 1000  # HiGHS is quick on so few
NODE_OVERHEAD = 3000  # a node takes as long as this many more arcs
TOLERANCE = 1e-5  # of the bounds that HiGHS gives
WARM, COOL, COLD = 0.01, 0.002, 0.0005  # temperatures, as shares of the mean fee


class Node(NamedTuple):
    least: float  # a bound on its cost
    number: int
    arcs: Ints  # of the root's graph
    graph: Graph  # slots that it must use have no fee, and those that it must not have no arcs
    paid: float  # the former's fees
    is_leaf: bool


class Branching:
    """For a graph whose trucks are numbered from 0, starting from the schedule `driven`."""

    def __init__(self, graph: Graph, driven: Bools) -> None:
        self.graph, self.driven, self.trucks = graph, driven, int(graph.truck.max()) + 1
        self.cost = float(graph.only(driven).cost_by_truck(self.trucks).sum())
        self.work = 0  # arcs in all the nodes so far
        self._queue: list[Node] = []
        self._numbers = count()

    def solve(self, gap: float, nodes: int, work: float, leave_to_highs: bool) -> float:
        """Improve `driven`, and return a bound on the cost of any schedule."""
        self._add(-np.inf, np.arange(len(self.driven)), self.graph, 0.0, leave_to_highs)
        unsettled = np.inf
        for _ in range(nodes):
            if not self._queue or self.work > work or self._queue[0].least >= self.cost - gap * abs(self.cost) - TIE:
                break
            node = heapq.heappop(self._queue)
            self.work += len(node.arcs) + NODE_OVERHEAD
            if node.is_leaf:
                prices, least = solve_mip(node.graph, journeys_at(node.graph.price, node.graph), gap, nodes)
                self._offer(node.arcs[journeys_at(prices, node.graph)])
                unsettled = min(unsettled, max(node.least, node.paid + least))
            else:
                self._split(node)
        least = min(self.cost, unsettled, *(node.least for node in self._queue))
        return self.cost if self.cost - least < TOLERANCE else float(least)

    def _split(self, node: Node) -> None:
        graph, market = node.graph, Market(node.graph, self.trucks)
        unit, firsts = self.graph.mean_fee(), market.starts[:-1]
        market.anneal(unit * cooling(WARM, COOL, 15))
        chances = market.chances(unit * COOL)
        market.anneal(unit * cooling(COOL, COLD, 8))
        least = node.paid + market.least_costs().sum()
        self._offer(node.arcs[journeys_at(graph.price, graph)])
        kept = market.excesses() < self.cost - least - TIE

        # The slot in most doubt, weighted by what the others pay its chief user to come.
        doubt = chances * (1 - chances) * (graph.fee[firsts] - np.maximum.reduceat(graph.price, firsts))
        if doubt.max() < WARM * unit:
            self._add(least, node.arcs[kept], graph.only(kept), node.paid, is_leaf=True)
            return
        first = firsts[doubt.argmax()]
        elsewhere = graph.slot != graph.slot[first]
        opened = graph._replace(fee=graph.fee * elsewhere, price=graph.price * elsewhere)
        self._add(least, node.arcs[kept], opened.only(kept), node.paid + graph.fee[first])
        self._add(least, node.arcs[kept & elsewhere], graph.only(kept & elsewhere), node.paid)

    def _add(self, least: float, arcs: Ints, graph: Graph, paid: float, is_leaf: bool = False) -> None:
        """Unless some truck is left without a journey."""
        if len(np.unique(graph.truck)) == self.trucks and Market(graph, self.trucks).least_costs().max() < NEVER / 2:
            is_leaf = is_leaf or len(arcs) <= LEAF_ARCS
            heapq.heappush(self._queue, Node(least, next(self._numbers), arcs, graph, paid, is_leaf))

    def _offer(self, arcs: Ints) -> None:
        cost = float(self.graph.only(arcs).cost_by_truck(self.trucks).sum())
        if cost < self.cost - TIE:
            self.cost, self.driven = cost, np.isin(np.arange(len(self.driven)), arcs)
