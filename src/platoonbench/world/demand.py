"""Where trucks want to go, and the scenarios drawn from that."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from platoonbench.arrays import Bools, Floats, Ints, offsets_of
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario

MOST_LISTED = 1_000_000  # pairs; a list is quicker to draw from, but grows with the square of the hubs


class Reach:
    """Which hubs a route leads to from each. Hubs that reach one another share one search."""

    def __init__(self, network: Network) -> None:
        size = len(network.hubs)
        # Routes leave a zone from a copy of it that no edge enters, so that none passes through.
        self._starts = np.arange(size) + size * np.array([hub in network.zones for hub in network.hubs])
        ends = self._starts[network.tails].astype(np.int32), network.heads.astype(np.int32)
        self._graph: Any = sparse.csr_array((np.ones(len(network.edges)), ends), shape=(2 * size, 2 * size))
        self._parts = csgraph.connected_components(self._graph, connection="strong")[1][self._starts]
        self._found: dict[int, Bools] = {}

    def of(self, origin: int) -> Bools:
        """By hub, whether a route leads there. None leads back to the origin."""
        part, size = int(self._parts[origin]), len(self._starts)
        if part not in self._found:
            found = np.zeros(2 * size, bool)
            found[csgraph.breadth_first_order(self._graph, int(self._starts[origin]))[0]] = True
            self._found[part] = found[:size].copy()
        reached = self._found[part].copy()
        reached[origin] = False
        return reached

    def joins(self, origins: Ints, destinations: Ints) -> Bools:
        joined = np.zeros(len(origins), bool)
        for origin, pairs in _grouped(origins):
            joined[pairs] = self.of(origin)[destinations[pairs]]
        return joined


class Demand(ABC):
    """Weighted pairs of distinct hubs that a route joins, in order of origin and destination."""

    network: Network

    @staticmethod
    def uniform(network: Network) -> "Demand":
        reach, hubs = Reach(network), range(len(network.hubs))
        if len(hubs) ** 2 > MOST_LISTED:
            return UniformDemand(network, reach)
        origins, destinations = np.nonzero(np.stack([reach.of(hub) for hub in hubs]))
        return ListedDemand(network, origins, destinations, np.ones(len(origins)))

    def draw(self, trucks: int, last_start: int, seed: Sequence[int]) -> Scenario:
        # NumPy promises a stable stream for raw bits only, not for its distributions.
        bits = np.random.PCG64(list(seed)).random_raw((trucks, 2))
        pair_draws, start_draws = (bits >> np.uint64(11)).T / 2.0**53
        edges, sizes = self.network.routes(*self.pairs_at(pair_draws))
        starts = (start_draws * (last_start + 1)).astype(np.int64)
        return Scenario(self.network, starts, offsets_of(sizes), edges, free=np.ones(trucks, bool))

    @abstractmethod
    def pairs_at(self, shares: Floats) -> tuple[Ints, Ints]:
        """The origins and destinations that lie at these shares of the total weight."""

    @abstractmethod
    def arrays(self) -> dict[str, Any]:
        """All that tells it from another demand on the same network."""


class ListedDemand(Demand):
    def __init__(self, network: Network, origins: Ints, destinations: Ints, weights: Floats) -> None:
        self.network, self.origins, self.destinations, self.weights = network, origins, destinations, weights
        self._cumulative = np.cumsum(weights)

    def pairs_at(self, shares: Floats) -> tuple[Ints, Ints]:
        pairs = np.searchsorted(self._cumulative, shares * self._cumulative[-1], side="right")
        return self.origins[pairs], self.destinations[pairs]

    def arrays(self) -> dict[str, Any]:
        return {"origins": self.origins, "destinations": self.destinations, "weights": self.weights}


class UniformDemand(Demand):
    """Draws what a list of all pairs with equal weights would, without making the list."""

    def __init__(self, network: Network, reach: Reach) -> None:
        self.network, self._reach = network, reach
        self._offsets = offsets_of([reach.of(hub).sum() for hub in range(len(network.hubs))])

    def pairs_at(self, shares: Floats) -> tuple[Ints, Ints]:
        pairs = (shares * self._offsets[-1]).astype(np.int64)
        origins = np.searchsorted(self._offsets, pairs, side="right") - 1
        destinations = np.empty_like(origins)
        for origin, own in _grouped(origins):
            destinations[own] = np.flatnonzero(self._reach.of(origin))[pairs[own] - self._offsets[origin]]
        return origins, destinations

    def arrays(self) -> dict[str, Any]:
        return {"offsets": self._offsets}


def _grouped(values: Ints) -> list[tuple[int, Ints]]:
    """Each distinct value, with its places."""
    order = np.argsort(values, kind="stable")
    distinct, firsts = np.unique(values[order], return_index=True)
    return list(zip(distinct.tolist(), np.split(order, firsts[1:]), strict=True))
