"""Prices that prove a bound, and show which arcs no better schedule can use.

Split each slot's fee in any way among the trucks that could use it. No schedule then costs less than the sum of each
truck's cheapest journey alone (a Lagrangian relaxation). The best split makes this the bound of the linear programme.

It is found by letting trucks prefer cheap journeys only softly, at a temperature that falls. A sweep goes through the
slots in order of time, and splits each fee so that the trucks that pay are equally likely to come.
"""

import numpy as np

from platoonbench.algorithms.market.graph import Graph
from platoonbench.arrays import Floats, Ints, compiled

NEVER = 1e18  # the cost of what cannot be reached; unlike infinity, it can be subtracted from itself
MOMENTUM = 0.7
STEPS = 64  # of the table below, for each unit of temperature
SOFTENING = np.log1p(np.exp(-np.arange(16 * STEPS + 2) / STEPS)).round(9)  # rounded, so all machines agree


def cooling(first: float, last: float, rounds: int) -> Floats:
    """A geometric series that is the same on all machines."""
    return np.geomspace(first, last, rounds).round(9)


class Market:
    """Changes the graph's prices in place."""

    def __init__(self, graph: Graph, trucks: int) -> None:
        self.graph, self.trucks, self.starts = graph, trucks, graph.slot_starts()
        self.before, self.after = np.zeros(graph.states()), np.zeros(graph.states())  # the cost to and from a state

    def anneal(self, temperatures: Floats) -> None:
        """A round at each temperature. The prices of a slot then sum to its fee."""
        price, previous = self.graph.price, self.graph.price.copy()
        for number, temperature in enumerate(temperatures):
            change, previous = price - previous, price.copy()
            if number > 2:
                price += MOMENTUM * change
            self._round(self.graph.fee, temperature)

    def polarise(self, temperature: float, strengths: Floats) -> None:
        """Cut the fees of likely slots and raise the others', until trucks agree. The prices then prove nothing."""
        graph, fee = self.graph, self.graph.fee
        for strength in strengths:
            self._round(fee, temperature)
            fee = graph.fee * (1 + strength * (0.5 - self.chances(temperature).repeat(np.diff(self.starts))))

    def chances(self, temperature: float) -> Floats:
        """By slot: how likely it is to be used, just after a round at this temperature."""
        regrets = np.minimum.reduceat(self._regrets(), self.starts[:-1])
        return np.asarray(np.exp(-regrets.clip(0) / temperature).round(6))

    def least_costs(self) -> Floats:
        """Each truck's cheapest journey at these prices."""
        self._sweep(self.graph.fee, 0.0, backward=True, reprice=False)
        return self.after[: 2 * self.trucks : 2].copy()

    def excesses(self) -> Floats:
        """By arc: by how much, at least, a schedule that uses it costs more than the sum of `least_costs`.

        Its truck pays its regret. Each other truck with a price there either comes too, and pays its own regret, or
        stays away, and leaves that part of the fee unpaid.
        """
        graph = self.graph
        for backward in (True, False):
            self._sweep(graph.fee, 0.0, backward, reprice=False)
        regrets, bids = self._regrets(), graph.bid_starts()
        paid = np.maximum(0, graph.price[bids[:-1]] - np.minimum.reduceat(regrets, bids[:-1]))
        unpaid = graph.fee[self.starts[:-1]] - np.add.reduceat(paid, bids.searchsorted(self.starts[:-1]))
        own = graph.price - paid.repeat(np.diff(bids))
        return np.asarray(regrets + unpaid.repeat(np.diff(self.starts)) - own)

    def _regrets(self) -> Floats:
        """By arc: how much more than its cheapest journey a truck pays to use it."""
        graph = self.graph
        through = self.before[graph.source] + graph.cost + graph.price + self.after[graph.target]
        return np.asarray(through - self.after[2 * graph.truck])

    def _round(self, fee: Floats, temperature: float) -> None:
        self._sweep(fee, temperature, backward=True, reprice=False)
        self._sweep(fee, temperature, backward=False, reprice=True)
        self._sweep(fee, temperature, backward=True, reprice=True)

    def _sweep(self, fee: Floats, temperature: float, backward: bool, reprice: bool) -> None:
        sweep(self.graph, fee, self.starts, self.before, self.after, self.trucks, float(temperature), backward, reprice)


@compiled
def sweep(
    graph: Graph,
    fee: Floats,
    starts: Ints,
    before: Floats,
    after: Floats,
    trucks: int,
    temperature: float,
    backward: bool,
    reprice: bool,
) -> None:
    """Fill `before`, or going backward `after`: the same walk, with arcs and journeys turned round.

    Until the sweep gets to them, the costs ahead and each truck's whole cost hold from the sweep before.
    """
    truck, cost, price = graph.truck, graph.cost, graph.price
    source, target = (graph.target, graph.source) if backward else (graph.source, graph.target)
    behind, ahead = (after, before) if backward else (before, after)
    begin = 1 if backward else 0
    behind[:] = NEVER
    behind[begin : 2 * trucks : 2] = 0
    whole = ahead[begin : 2 * trucks : 2].copy()

    offers, slots = np.empty(len(whole)), len(starts) - 1
    scale = STEPS / max(temperature, 1e-100)
    for step in range(slots):
        slot = slots - 1 - step if backward else step
        first, end = starts[slot], starts[slot + 1]
        if reprice and fee[first] > 0 and truck[first] == truck[end - 1]:
            for arc in range(first, end):
                price[arc] = fee[first]
        elif reprice and fee[first] > 0:
            bids, through = 0, NEVER
            for arc in range(first, end):
                through = _soft_min(through, behind[source[arc]] + cost[arc] + ahead[target[arc]], temperature, scale)
                if arc == end - 1 or truck[arc + 1] != truck[arc]:
                    offers[bids] = max(whole[truck[arc]] - through, -1e3 * fee[first])
                    bids, through = bids + 1, NEVER
            level, bid = _level(offers, bids, fee[first]), 0
            for arc in range(first, end):
                bid += arc > first and truck[arc - 1] != truck[arc]
                price[arc] = max(0.0, offers[bid] - level)
        for arc in range(first, end):
            reached = behind[source[arc]] + cost[arc] + price[arc]
            behind[target[arc]] = _soft_min(behind[target[arc]], reached, temperature, scale)


@compiled
def _level(offers: Floats, count: int, fee: float) -> float:
    """The level above which the offers sum to the fee."""
    level, payers = -NEVER, 0
    while True:
        total, above = 0.0, 0
        for bid in range(count):
            if offers[bid] > level:
                total, above = total + offers[bid], above + 1
        if above == payers:
            return level
        level, payers = max(level, (total - fee) / above), above


@compiled
def _soft_min(one: float, other: float, temperature: float, scale: float) -> float:
    """-T log(exp(-one / T) + exp(-other / T)), from a table."""
    apart = abs(one - other) * scale
    if apart >= len(SOFTENING) - 2:
        return min(one, other)
    below = int(apart)
    softening = SOFTENING[below] + (SOFTENING[below + 1] - SOFTENING[below]) * (apart - below)
    return float(min(one, other) - temperature * softening)
