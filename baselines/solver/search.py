"""The best journeys on a graph: prices narrow it down, and branch and bound settles what is left."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from platoonbench.algorithms.market.graph import Graph
from platoonbench.algorithms.market.prices import Market, cooling
from platoonbench.algorithms.market.rounding import TIE, journeys_at
from platoonbench.arrays import Bools, Floats, Ints

from ..settings import OptimumSettings
from .branching import Branching

CORE = 0.05  # of the mean fee: the excess up to which a dive considers an arc
POLARISING = 0.03, 0.6  # its first and last strength
BRANCH_ARCS = 40_000  # in a group, at most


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
        self.mean_fee = graph.mean_fee()

    def is_within(self, gap: float) -> bool:
        """Whether the schedule's return is proven to be within this share of the best."""
        return bool(self.gap() <= gap * -self.least.sum())

    def tighten(self, hot: float, cold: float, rounds: int) -> None:
        """Improve the prices, and try the schedule that they suggest."""
        Market(self.graph, self.trucks).anneal(self.mean_fee * cooling(hot, cold, rounds))
        self._offer(journeys_at(self.graph.price, self.graph))
        self._narrow()

    def dive(self, temperature: float, rounds: int) -> None:
        """Look for a better schedule among the most promising arcs."""
        near = self.driven | (Market(self.graph, self.trucks).excesses() < CORE * self.mean_fee)
        core, driven = self.graph.only(near), np.zeros_like(near)
        Market(core, self.trucks).polarise(self.mean_fee * temperature, cooling(*POLARISING, rounds))
        driven[near] = journeys_at(core.price, core)
        self._offer(driven)
        self._narrow()

    def settle(self, settings: OptimumSettings, work: float) -> None:
        """Solve the open groups, from the smallest on, until `work` arcs have been through branch and bound.

        Groups too large for that are left as they are, or to HiGHS alone if the work has no limit.
        """
        arc_groups = self.groups[self.graph.truck]
        sizes = np.bincount(arc_groups)
        members = np.split(arc_groups.argsort(kind="stable"), sizes.cumsum()[:-1])
        driven, proven = self.driven.copy(), np.bincount(self.groups, self.least)
        for group in sorted(np.unique(arc_groups[~self.driven]), key=sizes.__getitem__):
            arcs, is_large = members[group], sizes[group] > BRANCH_ARCS
            if work <= 0 or (is_large and work < np.inf):
                break
            branching = Branching(self.graph.only(arcs).renumbered(), self.driven[arcs])
            least = branching.solve(settings.gap, settings.nodes, work, leave_to_highs=is_large)
            driven[arcs], proven[group] = branching.driven, max(proven[group], least)
            work -= branching.work
        self._offer(driven)
        self.least = (proven / np.bincount(self.groups))[self.groups]

    def gap(self) -> float:
        """How much more the best schedule might earn. A group with no arcs but its own schedule's has no gap."""
        is_open = np.bincount(self.groups[self.graph.truck], ~self.driven) > 0
        return float(self._gaps()[is_open].clip(0).sum())

    def _gaps(self) -> Floats:
        return np.asarray(np.bincount(self.groups, self.costs - self.least), float)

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
