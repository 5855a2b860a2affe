"""From prices to a schedule."""

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, compiled, offsets_of

from .graph import Graph
from .prices import NEVER

TIE = 1e-7  # a smaller gain is float error


def journeys_at(prices: Floats, graph: Graph, rounds: int = 20) -> Bools:
    """The arcs driven once each truck has taken its cheapest journey, and then its best ones for the team in turn."""
    by_truck, offsets = graph.truck.argsort(kind="stable"), offsets_of(np.bincount(graph.truck))
    driven = np.zeros(len(by_truck), bool)
    arcs = graph._replace(slot=graph.slot_numbers(), price=prices).only(by_truck)
    driven[by_truck] = _respond(arcs, offsets, graph.states(), rounds)
    return driven


@compiled
def _respond(arcs: Graph, offsets: Ints, states: int, rounds: int) -> Bools:
    """The arcs are sorted by truck here. A truck pays the prices in round 0, and then the fees of empty slots."""
    _, source, target, _, slot, cost, fee, price = arcs
    driven, users = np.zeros(len(slot), np.bool_), np.zeros(len(slot), np.int32)
    after, best = np.empty(states), np.empty(states, np.int64)
    for number in range(1 + rounds):
        moved = False
        for truck in range(len(offsets) - 1):
            first, end = offsets[truck], offsets[truck + 1]
            current = 0.0 if number else NEVER
            for arc in range(first, end):
                after[source[arc]] = after[target[arc]] = NEVER
                if driven[arc]:
                    users[slot[arc]] -= 1
                    current += cost[arc] + (0.0 if users[slot[arc]] else fee[arc])
            after[2 * truck + 1] = 0.0
            for arc in range(end - 1, first - 1, -1):
                paid = price[arc] if not number else 0.0 if users[slot[arc]] else fee[arc]
                through = cost[arc] + paid + after[target[arc]]
                if through < after[source[arc]] + TIE / 1000:  # departing comes last, and so wins a tie
                    after[source[arc]], best[source[arc]] = through, arc
            if after[2 * truck] < current - TIE:
                moved, state = True, 2 * truck
                driven[first:end] = False
                while state != 2 * truck + 1:
                    driven[best[state]] = True
                    state = target[best[state]]
            for arc in range(first, end):
                users[slot[arc]] += driven[arc]
        if not moved:
            break
    return driven
