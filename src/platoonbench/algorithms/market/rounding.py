"""From prices to a schedule."""

import numpy as np

from platoonbench.algorithms.market.graph import Graph
from platoonbench.algorithms.market.prices import NEVER
from platoonbench.arrays import Bools, Floats, Ints, compiled

TIE = 1e-7  # a smaller gain is float error


@compiled
def journeys_at(prices: Floats, graph: Graph, rounds: int = 20, joining: bool = False) -> Bools:
    """The arcs driven once each truck has taken its cheapest journey, and then its best ones for the team in turn.

    A truck pays the prices in round 0, and in the next `rounds` the fees of empty slots. With `joining`, which suits
    prices that have not settled, a slot that an earlier truck took is free in round 0 too.
    """
    arcs, offsets, places = _by_truck(graph, prices)
    _, source, target, _, slot, cost, fee, price = arcs
    driven, users = np.zeros(len(slot), np.bool_), np.zeros(len(slot), np.int32)
    states = max(source.max(), target.max()) + 1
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
                is_free = users[slot[arc]] and (number or joining)
                paid = 0.0 if is_free else fee[arc] if number else price[arc]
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
    return driven[places]


@compiled
def _by_truck(graph: Graph, prices: Floats) -> tuple[Graph, Ints, Ints]:
    """The arcs in order of truck, with slots counted from 0; where each truck's begin; and where each arc went.

    Their `truck` and `move` are left unset.
    """
    offsets, count = np.zeros(graph.truck.max() + 3, np.int64), len(graph.truck)
    for truck in graph.truck:
        offsets[truck + 2] += 1
    offsets = offsets.cumsum()  # shifted by one, until placing the arcs has moved each on to the next truck's
    whole, long, real = np.empty((4, count), np.int32), np.empty((2, count), np.int64), np.empty((3, count))
    arcs, places, slot = Graph(whole[0], whole[1], whole[2], whole[3], long[0], real[0], real[1], real[2]), long[1], 0
    for arc, truck in enumerate(graph.truck):
        place = places[arc] = offsets[truck + 1]
        offsets[truck + 1] += 1
        slot += arc > 0 and graph.slot[arc] > graph.slot[arc - 1]
        arcs.source[place], arcs.target[place], arcs.slot[place] = graph.source[arc], graph.target[arc], slot
        arcs.cost[place], arcs.fee[place], arcs.price[place] = graph.cost[arc], graph.fee[arc], prices[arc]
    return arcs, offsets[:-1], places
