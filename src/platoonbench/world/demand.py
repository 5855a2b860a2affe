"""Where trucks want to go, and the scenarios drawn from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from platoonbench.arrays import Floats, Ints, offsets_of
from platoonbench.world.network import NO_EDGE, Network
from platoonbench.world.scenario import Scenario


@dataclass(frozen=True, eq=False)
class Demand:
    """Pairs of distinct hubs that a route joins, sorted by origin and destination, with their weights."""

    network: Network
    origins: Ints
    destinations: Ints
    weights: Floats

    @classmethod
    def uniform(cls, network: Network) -> "Demand":
        joined = np.stack([network.towards(hub) != NO_EDGE for hub in range(len(network.hubs))], axis=1)
        origins, destinations = np.nonzero(joined)
        return cls(network, origins, destinations, np.ones(len(origins)))

    def draw(self, trucks: int, last_start: int, seed: Sequence[int]) -> Scenario:
        # NumPy promises a stable stream for raw bits only, not for its distributions.
        bits = np.random.PCG64(list(seed)).random_raw((trucks, 2))
        pair_draws, start_draws = (bits >> np.uint64(11)).T / 2.0**53
        pairs = np.searchsorted(self._cumulative, pair_draws * self._cumulative[-1], side="right")
        edges, sizes = self.network.routes(self.origins[pairs], self.destinations[pairs])
        starts = (start_draws * (last_start + 1)).astype(np.int64)
        return Scenario(self.network, starts, offsets_of(sizes), edges, free=np.ones(trucks, bool))

    @cached_property
    def _cumulative(self) -> Floats:
        return np.cumsum(self.weights)
