"""From links between any nodes to links between hubs."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

import numpy as np

from platoonbench.readers.hubs.graph import Graph, cost_matrix, search
from platoonbench.readers.roads.links import Link, quickest_links


def join_links(graph: Graph, hubs: Collection[str], zones: Collection[str]) -> list[Link]:
    """The links between two hubs, and the quickest way from each hub to each other where it passes no third."""
    joined = [link for link in graph.links if link.tail in hubs and link.head in hubs]
    by_ends = dict(zip(zip(graph.tails.tolist(), graph.heads.tolist(), strict=True), graph.links, strict=True))
    size, numbers = len(graph.nodes), np.flatnonzero(graph.among(hubs))
    layers = _layers(graph, hubs, zones)
    for start in numbers.tolist():
        costs, before = search(layers, 2 * size + start)
        for end in numbers[(costs[numbers] < costs[size + numbers]) & (numbers != start)].tolist():
            way = [end]
            while way[-1] < size:
                way.append(int(before[way[-1]]))
            steps = [by_ends[pair] for pair in pairwise([start, *reversed(way[:-1])])]
            minutes, km = sum(step.minutes for step in steps), sum(step.km for step in steps)
            joined.append(Link(graph.nodes[start], graph.nodes[end], minutes, km))
    return quickest_links(joined)


def _layers(graph: Graph, hubs: Collection[str], zones: Collection[str]) -> Any:
    """Three copies of each node: reached past no hub, reached past one, and as the place to start from."""
    size, tails, heads = len(graph.nodes), graph.tails, graph.heads
    from_hub, through = graph.among(hubs)[tails], ~graph.among(zones)[tails]
    parts = [
        (through, tails, heads + size * from_hub),
        (through, tails + size, heads + size),
        (from_hub, tails + 2 * size, heads),
    ]
    return cost_matrix(
        np.concatenate([tail[chosen] for chosen, tail, _ in parts]),
        np.concatenate([head[chosen] for chosen, _, head in parts]),
        np.concatenate([graph.costs[chosen] for chosen, _, _ in parts]),
        3 * size,
    )
