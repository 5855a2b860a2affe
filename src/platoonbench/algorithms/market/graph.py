"""One graph for each truck, whose paths are its journeys.

An arc waits or makes a move. A slot is an edge at one speed and minute. Every move is credited with a follower's
saving, and each slot in use charges one such saving as its fee, since its leader saves nothing. So the return is
minus the costs and the fees.
"""

from typing import Any, NamedTuple

import numpy as np

from platoonbench.arrays import Floats, Ints


class Graph(NamedTuple):
    """By arc, sorted by slot and then by truck. Slots are in order of time, so a journey's arcs are too."""

    truck: Ints
    source: Ints  # truck i starts in state 2 i, and ends in state 2 i + 1
    target: Ints
    move: Ints
    slot: Ints  # the arcs that wait in a minute share a slot with no fee
    cost: Floats
    fee: Floats
    price: Floats  # the part of the fee that the truck is asked to pay: see prices.py

    def only(self, arcs: Any) -> "Graph":
        return Graph._make(column[arcs] for column in self)

    def renumbered(self) -> "Graph":
        """With no numbers left unused by trucks or states. Journeys' ends keep the lowest ones."""
        trucks, truck = np.unique(self.truck, return_inverse=True)
        ends = np.concatenate((self.source, self.target, 2 * trucks, 2 * trucks + 1))
        state = np.unique(ends, return_inverse=True)[1].astype(np.int32)
        source, target, _ = np.split(state, [len(truck), 2 * len(truck)])
        return self._replace(truck=truck.astype(np.int32), source=source, target=target)

    def slot_starts(self) -> Ints:
        """Each slot's first arc, and the end of the last."""
        return np.flatnonzero(np.diff(self.slot, prepend=-1, append=-1))

    def bid_starts(self) -> Ints:
        """Likewise for bids. A bid is one truck's arcs in one slot, which are several only with delays."""
        return np.flatnonzero(np.diff(self.slot, prepend=-1, append=-1) | np.diff(self.truck, prepend=-1, append=-1))

    def slot_numbers(self) -> Ints:
        """Each arc's slot, counted from 0."""
        return np.cumsum(np.diff(self.slot, prepend=self.slot[0]) > 0)

    def states(self) -> int:
        return int(max(self.source.max(), self.target.max(), 2 * self.truck.max() + 1)) + 1

    def mean_fee(self) -> float:
        return float(self.fee[self.fee > 0].mean()) if self.fee.any() else 1.0

    def cost_by_truck(self, trucks: int) -> Floats:
        """With all of these arcs driven. A slot's fee goes to its first truck."""
        leaders = self.slot_starts()[:-1]
        fees = np.bincount(self.truck[leaders], self.fee[leaders], trucks)
        return np.asarray(np.bincount(self.truck, self.cost, trucks) + fees, float)
