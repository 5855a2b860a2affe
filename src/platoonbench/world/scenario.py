"""One day's trucks: their routes and start minutes, and the delays that they meet."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from platoonbench.arrays import Bools, Ints, offsets_of, read_only
from platoonbench.errors import InputError, require
from platoonbench.world.network import Network
from platoonbench.world.settings import Rules

MOST_MINUTES = 2**29  # sums of a few still fit the simulator's 32 bits


@dataclass(frozen=True, eq=False)
class Scenario:
    """A leg is one truck on one edge. Legs are stored truck by truck, each truck's in route order.

    Its arrays are read-only, since every method is scored on the same scenario.
    """

    network: Network
    starts: Ints  # by truck, as announced
    offsets: Ints  # truck i has legs offsets[i] up to offsets[i + 1]
    edges: Ints  # by leg: the usual routes
    budgets: Ints | None = None  # by truck: a smaller budget of its own; see `limits`
    free: Bools | None = None  # by truck: whether it may leave its route, which must then be the quickest
    silent: Bools | None = None  # by truck: whether it sends no messages
    late: Ints | None = None  # by truck: minutes from its announced start to its true one
    delays: Ints | None = None  # by hour from minute 0, and edge: minutes added to a truck that enters then

    def __post_init__(self) -> None:
        """Compiled code checks no bounds, so whatever it will use as an index is checked here."""
        trucks, roads = len(self.starts), len(self.network.edges)
        self._keep("offsets", (trucks + 1,))
        require(
            trucks and self.offsets[0] == 0 and (self.offsets[1:] > self.offsets[:-1]).all(),
            "A scenario needs at least one truck, and each truck at least one leg.",
        )
        self._keep("edges", (self.offsets[-1],), below=roads)
        for name in ("starts", "budgets", "late"):
            self._keep(name, (trucks,))
        for name in ("free", "silent"):
            self._keep(name, (trucks,), below=2, kind=bool)
        self._keep("delays", (*np.shape(self.delays)[:1], roads))  # type: ignore[arg-type]

    def _keep(self, name: str, shape: tuple[int, ...], below: int = MOST_MINUTES, kind: type = np.int64) -> None:
        if (given := getattr(self, name)) is None:
            return
        array = np.asarray(given)
        if not (array.shape == shape and are_whole(array, 0, below)):
            raise InputError(
                f"A scenario's {name} must be {' by '.join(map(str, shape))} whole numbers from 0 to {below - 1:,}."
            )
        object.__setattr__(self, name, read_only(array.astype(kind, copy=False)))

    @classmethod
    def from_routes(cls, network: Network, routes: Sequence[Sequence[str]], starts: Sequence[int]) -> "Scenario":
        """Trucks that keep the given routes of hub ids."""
        edges = [network.edge_number[pair] for route in routes for pair in pairwise(route)]
        return cls(network, np.array(starts), offsets_of([len(route) - 1 for route in routes]), np.array(edges))

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def trucks(self) -> Ints:
        """Each leg's truck."""
        return read_only(np.repeat(np.arange(len(self)), np.diff(self.offsets)))

    @cached_property
    def minutes(self) -> Ints:
        """Each leg's travel time at the usual speed, with no delay."""
        return read_only(self.network.minutes[self.edges])

    @cached_property
    def earliest(self) -> Ints:
        """When each leg starts if its truck never waits and meets no delay."""
        return read_only(self.starts[self.trucks] + self.running_total(self.minutes) - self.minutes)

    @property
    def origins(self) -> Ints:
        return self.network.tails[self.edges[self.offsets[:-1]]]

    @property
    def destinations(self) -> Ints:
        return self.network.heads[self.edges[self.offsets[1:] - 1]]

    @property
    def certain(self) -> bool:
        """Whether every time is as planned."""
        return self.late is None and self.delays is None

    def as_announced(self) -> "Scenario":
        """The day as it is known before it begins."""
        return self if self.certain else replace(self, late=None, delays=None)

    def limits(self, rules: Rules) -> Ints:
        """Each truck's budget at its start."""
        if self.budgets is None:
            return np.full(len(self), rules.w_bound)
        return np.minimum(self.budgets, rules.w_bound)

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
        """When the last truck arrives if all spend their budget, and meet the worst delays on their routes."""
        ends = self.earliest + self.minutes
        if self.late is not None:
            ends = ends + self.late[self.trucks]
        if self.delays is not None:
            ends = ends + self.running_total(self.delays.max(axis=0, initial=0)[self.edges])
        return int(ends.max()) + budget


def are_whole(values: NDArray[Any], least: int, below: int) -> bool:
    """Whether all are whole numbers in this range, of whatever type."""
    whole = values.dtype.kind in "iub" or (values.dtype.kind == "f" and (values % 1 == 0).all())
    return bool(whole and values.min(initial=least) >= least and values.max(initial=least) < below)


def checksum(scenarios: Iterable[Scenario]) -> str:
    """A digest of all that decides the scenarios' returns under given rules."""
    digest = hashlib.sha256()
    for scenario in scenarios:
        for part in ([len(scenario)], scenario.starts, scenario.offsets, scenario.edges, scenario.minutes):
            digest.update(np.asarray(part, "<i8").tobytes())
        unusual = {name: getattr(scenario, name) for name in ("budgets", "silent", "late", "delays")}
        if scenario.free is None or not scenario.free.all():
            unusual["free"] = np.zeros(len(scenario)) if scenario.free is None else scenario.free
        for name, array in unusual.items():
            if array is not None:
                digest.update(name.encode() + np.asarray(array, "<i8").tobytes())
    return digest.hexdigest()[:16]
