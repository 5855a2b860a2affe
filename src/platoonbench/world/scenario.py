"""One day's trucks: their routes and start minutes."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from platoonbench.arrays import Ints, offsets_of
from platoonbench.world.network import Network


@dataclass(frozen=True, eq=False)
class Scenario:
    """A leg is one truck on one edge. Legs are stored truck by truck, each truck's in route order."""

    network: Network
    starts: Ints  # by truck
    offsets: Ints  # truck i has legs offsets[i] up to offsets[i + 1]
    edges: Ints  # by leg

    @classmethod
    def from_routes(cls, network: Network, routes: Sequence[Sequence[str]], starts: Sequence[int]) -> "Scenario":
        edges = [network.edge_number[pair] for route in routes for pair in pairwise(route)]
        return cls(network, np.array(starts), offsets_of([len(route) - 1 for route in routes]), np.array(edges))

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def trucks(self) -> Ints:
        """Each leg's truck."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def minutes(self) -> Ints:
        """Each leg's travel time. The simulator and the planners read it from here alone."""
        return self.network.minutes[self.edges]

    @cached_property
    def earliest(self) -> Ints:
        """When each leg starts if its truck never waits."""
        return self.starts[self.trucks] + self.running_total(self.minutes) - self.minutes

    def running_total(self, by_leg: Ints) -> Ints:
        """Sums along each truck's route, up to and including each leg."""
        total = offsets_of(by_leg)
        return total[1:] - total[self.offsets[self.trucks]]

    def waits_for(self, delays: Ints) -> Ints:
        """The wait at each leg that makes it start `delays` minutes after its earliest."""
        waits = np.diff(delays, prepend=0)
        waits[self.offsets[:-1]] = delays[self.offsets[:-1]]
        return waits

    def latest_end(self, budget: int) -> int:
        """When the last truck arrives if all spend their budget."""
        return int((self.earliest + self.minutes).max()) + budget


def checksum(scenarios: Iterable[Scenario]) -> str:
    """A digest of all that decides the scenarios' returns under given rules."""
    digest = hashlib.sha256()
    for scenario in scenarios:
        for part in ([len(scenario)], scenario.starts, scenario.offsets, scenario.edges, scenario.minutes):
            digest.update(np.asarray(part, "<i8").tobytes())
    return digest.hexdigest()[:16]
