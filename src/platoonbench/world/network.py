"""Hubs, the edges between them, and the quickest routes."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from platoonbench.arrays import Bools, Floats, Ints, compiled, read_only
from platoonbench.errors import require

NO_EDGE = -1
TRAFFIC_SAMPLE = 128  # destinations; more would change little and slow large networks
Key = TypeVar("Key")
Value = TypeVar("Value")


class Edge(NamedTuple):
    tail: str
    head: str
    minutes: int
    km: float = math.nan


class ReadOnlyDict(Mapping[Key, Value]):
    """Unlike a mapping proxy, it can be copied and pickled with the environment that holds it."""

    def __init__(self, items: dict[Key, Value]) -> None:
        self._items = items

    def __getitem__(self, key: Key) -> Value:
        return self._items[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)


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
        self.edges = tuple(sorted(Edge(*edge) for edge in edges))
        self.hubs = tuple(sorted({hub for edge in self.edges for hub in edge[:2]}))
        require(self.edges, "The network has no roads.")
        require(
            all(edge.minutes >= 1 and edge.minutes % 1 == 0 for edge in self.edges),
            "Each edge must take a whole number of minutes, and at least one.",
        )
        self.hub_number = ReadOnlyDict({hub: number for number, hub in enumerate(self.hubs)})
        self.edge_number = ReadOnlyDict({edge[:2]: number for number, edge in enumerate(self.edges)})
        require(len(self.edge_number) == len(self.edges), "Two edges join the same hubs in one direction.")
        self.tails: Ints = read_only([self.hub_number[edge.tail] for edge in self.edges])
        self.heads: Ints = read_only([self.hub_number[edge.head] for edge in self.edges])
        self.minutes: Ints = read_only([int(edge.minutes) for edge in self.edges])
        self.km: Floats = read_only([edge.km for edge in self.edges])
        self.aliases = ReadOnlyDict({hub: tuple((aliases or {}).get(hub, ())) for hub in self.hubs})
        self.names = tuple((*self.aliases[hub], hub)[0] for hub in self.hubs)
        self.positions = ReadOnlyDict({hub: positions[hub] for hub in self.hubs if positions and hub in positions})
        self.geographic = geographic
        self.zones = frozenset(zones)
        self._towards: dict[int, Ints] = {}

    def __setattr__(self, name: str, value: Any) -> None:
        if "_towards" in vars(self):
            raise AttributeError(f"network.{name} is read-only: every method shares the network.")
        super().__setattr__(name, value)

    def towards(self, destination: int) -> Ints:
        """Each hub's first edge on its route to `destination`, or NO_EDGE."""
        if destination not in self._towards:
            self._towards[destination] = read_only(self.ways_to(destination, 1)[0][:, 0])
        return self._towards[destination]

    def ways_to(self, destination: int, count: int) -> tuple[Ints, Ints]:
        """By hub: its best `count` edges that lead nearer to `destination`, padded with NO_EDGE, and their detours.

        Edges are ranked by the minutes to go, then the edges to go, then the id of the next hub.
        """
        open_edges = ~self._enters_zone | (self.heads == destination)
        graph = self._reversed(open_edges) if self.hubs[destination] in self.zones else self._through_roads
        cost = csgraph.dijkstra(graph, indices=[destination])[0]
        left = np.floor(cost / len(self.hubs))
        nearer = np.flatnonzero(open_edges & (left[self.heads] < left[self.tails]) & np.isfinite(left[self.tails]))
        ranked = nearer[np.lexsort((cost[self.heads[nearer]] + self._costs[nearer], self.tails[nearer]))]
        rank = np.arange(len(ranked)) - self.tails[ranked].searchsorted(self.tails[ranked])
        kept, rank = ranked[rank < count], rank[rank < count]
        edges, detours = np.full((len(self.hubs), count), NO_EDGE), np.zeros((len(self.hubs), count), np.int64)
        edges[self.tails[kept], rank] = kept
        detours[self.tails[kept], rank] = self.minutes[kept] + left[self.heads[kept]] - left[self.tails[kept]]
        return edges, detours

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
        return {
            "edges": list(self.edges),
            "aliases": {hub: list(names) for hub, names in self.aliases.items()},
            "positions": dict(self.positions),
            "geographic": self.geographic,
            "zones": sorted(self.zones),
        }

    @cached_property
    def traffic(self) -> Floats:
        """How many routes between hubs use each edge, relative to the mean edge: a property of the map."""
        uses = np.ones(len(self.edges))
        for destination in range(0, len(self.hubs), math.ceil(len(self.hubs) / TRAFFIC_SAMPLE)):
            _count_routes(self.towards(destination), self.heads, uses)
        return read_only(uses / float(uses.mean()))

    @cached_property
    def _costs(self) -> Ints:
        # A minute outweighs any number of edges, so that edges only break ties.
        return self.minutes * len(self.hubs) + 1

    @cached_property
    def _enters_zone(self) -> Bools:
        return np.array([edge.head in self.zones for edge in self.edges])

    @cached_property
    def _through_roads(self) -> Any:
        return self._reversed(~self._enters_zone)

    def _reversed(self, chosen: Bools) -> Any:
        ends = self.heads[chosen].astype(np.int32), self.tails[chosen].astype(np.int32)
        return sparse.csr_array((self._costs[chosen].astype(float), ends), shape=(len(self.hubs), len(self.hubs)))


@compiled
def _count_routes(towards: Ints, heads: Ints, uses: Floats) -> None:
    """Walk from every hub to the destination, and count each edge on the way."""
    for edge in towards:
        while edge != NO_EDGE:
            uses[edge] += 1
            edge = towards[heads[edge]]
