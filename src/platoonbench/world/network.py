"""Hubs, the edges between them, and the quickest routes."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.errors import require

NO_EDGE = -1
TRAFFIC_SAMPLE = 128  # destinations; more would change little and slow large networks


class Edge(NamedTuple):
    tail: str
    head: str
    minutes: int
    km: float = math.nan


def whole_minutes(minutes: float) -> int:
    """Travel time: rounded up, at least 1, and never a minute longer through float error."""
    return max(1, math.ceil(round(minutes, 6)))


class Network:
    """A directed graph. Hubs are numbered by id and edges by their hubs, so the order of input is lost.

    `aliases` are other names of hubs, the first for display. `positions` are (x, y), or (longitude, latitude) if
    `geographic`. Routes may start or end at `zones`, but not pass through them.
    """

    def __init__(
        self,
        edges: Iterable[Edge],
        aliases: Mapping[str, Sequence[str]] | None = None,
        positions: Mapping[str, tuple[float, float]] | None = None,
        geographic: bool = True,
        zones: Collection[str] = (),
    ) -> None:
        self.edges = sorted(Edge(*edge) for edge in edges)
        self.hubs = sorted({hub for edge in self.edges for hub in edge[:2]})
        require(self.edges, "The network has no roads.")
        self.hub_number = {hub: number for number, hub in enumerate(self.hubs)}
        self.edge_number = {edge[:2]: number for number, edge in enumerate(self.edges)}
        require(len(self.edge_number) == len(self.edges), "Two edges join the same hubs in one direction.")
        self.tails: Ints = np.array([self.hub_number[edge.tail] for edge in self.edges])
        self.heads: Ints = np.array([self.hub_number[edge.head] for edge in self.edges])
        self.minutes: Ints = np.array([edge.minutes for edge in self.edges])
        self.km: Floats = np.array([edge.km for edge in self.edges])
        self.aliases = {hub: list((aliases or {}).get(hub, ())) for hub in self.hubs}
        self.names = [[*self.aliases[hub], hub][0] for hub in self.hubs]
        self.positions = {hub: (positions or {})[hub] for hub in self.hubs if hub in (positions or {})}
        self.geographic = geographic
        self.zones = frozenset(zones)
        self._towards: dict[int, Ints] = {}

    def towards(self, destination: int) -> Ints:
        """Each hub's first edge on its route to `destination`, or NO_EDGE.

        A route has the fewest minutes, then the fewest edges, then comes first by hub ids.
        """
        if destination not in self._towards:
            closed = {self.hub_number[zone] for zone in self.zones if zone in self.hub_number} - {destination}
            found = nx.single_source_dijkstra_path_length(
                self._reversed, destination, weight=lambda head, _, data: None if head in closed else data["cost"]
            )
            cost = np.full(len(self.hubs), np.nan)
            cost[list(found)] = list(found.values())
            on_route = cost[self.tails] == cost[self.heads] + self._costs
            usable = np.flatnonzero(on_route & ~np.isin(self.heads, list(closed)))
            hubs, first = np.unique(self.tails[usable], return_index=True)
            self._towards[destination] = np.full(len(self.hubs), NO_EDGE)
            self._towards[destination][hubs] = usable[first]
        return self._towards[destination]

    def routes(self, origins: Ints, destinations: Ints) -> tuple[Ints, Ints]:
        """The routes' edges, joined, and the number in each: 0 where there is no route."""
        targets, row = np.unique(destinations, return_inverse=True)
        table = np.stack([self.towards(int(target)) for target in targets])
        trips, hubs = np.arange(len(origins)), origins
        owners, edges = [], []
        while len(trips):
            step = table[row[trips], hubs]
            trips, step = trips[step != NO_EDGE], step[step != NO_EDGE]
            owners.append(trips)
            edges.append(step)
            hubs = self.heads[step]
        owner = np.concatenate(owners)
        return np.concatenate(edges)[owner.argsort(kind="stable")], np.bincount(owner, minlength=len(origins))

    def arguments(self) -> dict[str, Any]:
        """Plain data from which `Network(**arguments)` builds it again."""
        fields = {name: getattr(self, name) for name in ("edges", "aliases", "positions", "geographic")}
        return fields | {"zones": sorted(self.zones)}

    @cached_property
    def traffic(self) -> Floats:
        """How many routes between hubs use each edge, relative to the mean edge: a property of the map."""
        hubs = np.arange(len(self.hubs))
        sample = hubs[:: math.ceil(len(hubs) / TRAFFIC_SAMPLE)]
        edges, _ = self.routes(np.tile(hubs, len(sample)), np.repeat(sample, len(hubs)))
        uses = 1.0 + np.bincount(edges, minlength=len(self.edges))
        return uses / float(uses.mean())

    @cached_property
    def _costs(self) -> Ints:
        # A minute outweighs any number of edges, so that edges only break ties.
        return self.minutes * len(self.hubs) + 1

    @cached_property
    def _reversed(self) -> "nx.DiGraph[int]":
        graph: nx.DiGraph[int] = nx.DiGraph()
        links = zip(self.heads.tolist(), self.tails.tolist(), self._costs.tolist(), strict=True)
        graph.add_weighted_edges_from(links, weight="cost")
        return graph
