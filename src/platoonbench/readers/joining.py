"""From links between any nodes to edges between hubs, in whole minutes."""

from collections.abc import Collection

import networkx as nx
import numpy as np

from platoonbench.errors import require
from platoonbench.readers.roads import Link
from platoonbench.world.network import Edge, Network, whole_minutes

MAX_INFLATION = 0.15  # of travel times, by rounding


def quickest_links(links: list[Link]) -> list[Link]:
    """One link for each pair and direction: the quickest, then the shortest. Loops lead nowhere."""
    best = {road[:2]: road for road in sorted(links, reverse=True) if road.tail != road.head}
    return sorted(best.values())


def join_links(links: list[Link], hubs: Collection[str], zones: Collection[str]) -> list[Link]:
    """The quickest way from each hub to each other, where it passes no third hub."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_edges_from((road.tail, road.head, {"link": road}) for road in links)
    joined = []
    for hub in sorted(hubs):

        def cost(tail: str, head: str, data: dict[str, Link], start: str = hub) -> int | None:
            # Whole microminutes keep ties exact; the extra one lets no cycle be free.
            return None if tail in zones and tail != start else round(data["link"].minutes * 1e6) * 1000 + 1

        before, costs = nx.dijkstra_predecessor_and_distance(graph, hub, weight=cost)
        direct = {hub: (0.0, 0.0)}  # minutes and km to the nodes that are reached past no other hub
        for node in sorted(costs, key=costs.__getitem__)[1:]:
            if all(last in direct for last in before[node]):
                step = graph[before[node][0]][node]["link"]
                way = direct[step.tail][0] + step.minutes, direct[step.tail][1] + step.km
                if node in hubs:
                    joined.append(Link(hub, node, *way))
                else:
                    direct[node] = way
    return joined


def rounded(links: list[Link]) -> list[Edge]:
    return [Edge(road.tail, road.head, whole_minutes(road.minutes), road.km) for road in links]


def refuse_distortion(network: Network, links: list[Link], source: str) -> None:
    """Compare rounded and true times over the routes between hubs. Zero-time connectors take a minute by rule."""
    exact = np.array([road.minutes for road in sorted(links)])
    if not exact.any():
        inflation = np.inf
    else:
        inflation = (network.traffic * network.minutes)[exact > 0].sum() / (network.traffic @ exact) - 1
    require(
        inflation <= MAX_INFLATION,
        f"Rounding each road of {source} up to whole minutes would lengthen trips by {inflation:.0%}, and the limit "
        f"is {MAX_INFLATION:.0%}. Name hubs that lie further apart in env.hubs=FILE: the links between them are "
        "joined before rounding.",
    )
