"""Hubs for a network that names none: well-spread junctions that routes pass through."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from scipy.sparse import csgraph

from platoonbench.arrays import Floats, Ints
from platoonbench.errors import require
from platoonbench.readers.hubs.graph import Graph, search

SAMPLE = 64  # origins whose routes are counted
PULL = 0.15  # a junction with 100 times the routes is worth as much as one twice as far from the other hubs


def pick_hubs(graph: Graph, count: int, zones: Collection[str]) -> set[str]:
    """The busiest junction, then again and again the best by its routes and its round trip to the nearest hub.

    All lie in the largest part of the network in which each node can reach every other.
    """
    is_zone = graph.among(zones)
    roads = graph.matrix(~is_zone[graph.tails] & ~is_zone[graph.heads])
    parts = csgraph.connected_components(roads, connection="strong")[1]
    nodes = np.flatnonzero(parts == np.bincount(parts).argmax())
    require(
        count <= len(nodes),
        f"env.hubs={count} asks for more hubs than the {len(nodes):,} nodes that routes can run between.",
    )
    roads = roads[nodes][:, nodes]
    backwards = roads.T.tocsr()
    neighbours = np.diff((roads + backwards).indptr)
    # Bends and dead ends serve only where they are far from every junction that is left.
    worth = _routes_through(roads) ** PULL * np.where(neighbours > 2, 1, 0.5)
    picked, distance = [int(worth.argmax())], np.full(len(nodes), np.inf)
    while len(picked) < count:
        there, back = (search(way, picked[-1], distance.max())[0] for way in (roads, backwards))
        distance = np.minimum(distance, there + back)
        picked.append(int((distance * worth).argmax()))
    return {graph.nodes[node] for node in nodes[picked]}


def _routes_through(roads: Any) -> Floats:
    """By node, one more than the routes that pass it on their way from a sample of nodes to all others."""
    size = roads.shape[0]
    passing = np.ones(size)
    for origin in range(0, size, math.ceil(size / SAMPLE)):
        costs, before = search(roads, origin)
        beyond = _nodes_beyond(before, np.argsort(-costs, kind="stable")[:-1])
        beyond[origin] = 0
        passing += beyond
    return passing


def _nodes_beyond(before: Ints, farthest_first: Ints) -> Floats:
    beyond = [0] * len(before)
    for node, parent in zip(farthest_first.tolist(), before[farthest_first].tolist(), strict=True):
        beyond[parent] += beyond[node] + 1
    return np.array(beyond, float)
