"""The best journeys on a graph: prices narrow it down, and HiGHS settles what is left."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from platoonbench.arrays import Bools, Floats, Ints

from .graph import Graph
from .mip import solve_mip
from .prices import Market
from .rounding import TIE, journeys_at

CORE = 0.05  # of the mean fee: the excess up to which a dive considers an arc
MIP_OVERHEAD = 100  # starting HiGHS costs about as much as this many arcs


class Search:
    """Its graph always holds the best schedule yet, and every better one.

    Trucks that no longer share any slot fall into groups, each with a gap of its own. Temperatures are given as shares
    of the mean fee.
    """

    def __init__(self, graph: Graph, trucks: int) -> None:
        self.graph, self.trucks = graph, trucks
        self.driven = np.zeros(len(graph.cost), bool)  # by arc: the best schedule
        self.groups = _groups(graph, trucks)  # by truck
        self.costs: Floats = np.full(trucks, np.inf)  # by truck: summed over a group, its cost in that schedule
        self.least: Floats = np.full(trucks, -np.inf)  # likewise: a bound on its cost in any schedule
        self.mean_fee = float(graph.fee[graph.fee > 0].mean()) if graph.fee.any() else 1.0

    def is_within(self, gap: float) -> bool:
        """Whether the schedule's return is proven to be within this share of the best."""
        return bool(self.gap() <= gap * -self.least.sum())

    def tighten(self, hot: float, cold: float, rounds: int) -> None:
        """Improve the prices, and try the schedule that they suggest."""
        Market(self.graph, self.trucks).anneal(self.mean_fee * np.geomspace(hot, cold, rounds).round(9))
        self._offer(journeys_at(self.graph.price, self.graph))
        self._narrow()

    def dive(self, temperature: float, rounds: int) -> None:
        """Look for a better schedule among the most promising arcs."""
        near = self.driven | (Market(self.graph, self.trucks).excesses() < CORE * self.mean_fee)
        core, driven = self.graph.only(near), np.zeros_like(near)
        Market(core, self.trucks).polarise(self.mean_fee * temperature, np.geomspace(0.03, 0.6, rounds).round(9))
        driven[near] = journeys_at(core.price, core)
        self._offer(driven)
        self._narrow()

    def settle(self, largest: float, most_arcs: float, gap: float, nodes: int) -> None:
        """Solve the open groups of up to `largest` arcs, from the smallest on, until `most_arcs` are done."""
        arc_groups = self.groups[self.graph.truck]
        sizes = np.bincount(arc_groups)
        members = np.split(arc_groups.argsort(kind="stable"), sizes.cumsum()[:-1])
        prices, proven = self.graph.price.copy(), np.bincount(self.groups, self.least)
        for group in sorted(np.unique(arc_groups[~self.driven]), key=sizes.__getitem__):
            arcs = members[group]
            most_arcs -= len(arcs) + MIP_OVERHEAD
            if len(arcs) > largest or most_arcs < 0:
                break
            solved = solve_mip(self.graph.only(arcs), self.driven[arcs], gap, nodes)
            prices[arcs] = np.where(solved.open, 0, self.graph.fee[arcs])
            proven[group] = max(proven[group], solved.least_cost)
        self._offer(journeys_at(prices, self.graph))
        self.least = (proven / np.bincount(self.groups))[self.groups]

    def gap(self) -> float:
        """How much more the best schedule might earn. A group with no arcs but its own schedule's has no gap."""
        is_open = np.bincount(self.groups[self.graph.truck], ~self.driven) > 0
        return float(self._gaps()[is_open].clip(0).sum())

    def _gaps(self) -> Floats:
        return np.bincount(self.groups, self.costs - self.least)

    def _offer(self, driven: Bools) -> None:
        """Each group takes this schedule if it is better."""
        costs = self.graph.only(driven).cost_by_truck(self.trucks)
        better = (np.bincount(self.groups, costs - self.costs) < -TIE)[self.groups]
        self.driven = np.where(better[self.graph.truck], driven, self.driven)
        self.costs = np.where(better, costs, self.costs)

    def _narrow(self) -> None:
        """Drop the arcs whose excess is their group's gap or more, again and again while that drops many."""
        while True:
            market = Market(self.graph, self.trucks)
            self.least = market.least_costs()
            kept = self.driven | (market.excesses() < self._gaps()[self.groups][self.graph.truck] - TIE)
            if kept.all():
                return
            self.graph, self.driven = self.graph.only(kept), self.driven[kept]
            self.groups = _groups(self.graph, self.trucks)
            if kept.mean() > 0.9:
                return


def _groups(graph: Graph, trucks: int) -> Ints:
    together = (graph.slot[1:] == graph.slot[:-1]) & (graph.fee[1:] > 0)
    pairs = graph.truck[1:][together], graph.truck[:-1][together]
    links = sparse.coo_array((np.ones(len(pairs[0])), pairs), shape=(trucks, trucks))
    return np.asarray(csgraph.connected_components(links, directed=False)[1])
