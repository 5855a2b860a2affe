"""A timetable of trips, as scenarios."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from platoonbench.arrays import offsets_of
from platoonbench.errors import require
from platoonbench.readers.clock import DAY, Day, clock_text, day_text, read_times, refuse_unclear_midnight
from platoonbench.readers.table import HubNames, Row, Table, folded
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import DAY_START, MAX_BUDGET, MAX_HORIZON, MAX_TRUCKS


@dataclass(frozen=True)
class Timetable:
    """A scenario with the names and clock that its users know. Each of the scenario's trucks is one trip."""

    name: str
    trucks: list[str]  # by trip; a truck that makes several is named several times
    scenario: Scenario
    clock: int = DAY_START  # at the scenario's minute 0, in minutes since its first midnight
    first_day: Day | None = None  # the day that this midnight begins, if the trips name their days

    @cached_property
    def trips(self) -> list[int]:
        """Each trip's number among its truck's, from 1 in order of departure."""
        made: Counter[str] = Counter()
        numbers = [0] * len(self.trucks)
        for trip in np.argsort(self.scenario.starts, kind="stable").tolist():
            made[self.trucks[trip]] += 1
            numbers[trip] = made[self.trucks[trip]]
        return numbers

    def day(self, minute: int) -> str:
        """The day of one of the scenario's minutes, as the trips name days. Empty if they name none."""
        return "" if self.first_day is None else day_text(self.first_day, (self.clock + minute) // DAY)

    def moment(self, minute: int) -> str:
        """One of the scenario's minutes, as the trips give times. Without days, the clock runs on past 24:00."""
        if self.first_day is None:
            return clock_text(self.clock + minute)
        return f"{self.day(minute)} {clock_text((self.clock + minute) % DAY)}"


def read_trips(path: str | Path, network: Network) -> list[Timetable]:
    table = Table(Path(path), ("truck", "origin", "destination", "departure"), ("route", "scenario"))
    minutes, dated = read_times([row["departure"] for row in table.rows], [row.where for row in table.rows])
    named = any(row.get("scenario") for row in table.rows)
    days: dict[str, list[tuple[Row, int]]] = {}
    spellings: dict[str, str] = {}
    for row, minute in zip(table.rows, minutes, strict=True):
        name = spellings.setdefault(folded(row["scenario"]), row["scenario"]) if named else "0"
        days.setdefault(name, []).append((row, minute))
    hubs = HubNames(network.hubs, network.aliases)
    return [_timetable(name, trips, dated, network, hubs) for name, trips in days.items()]


def _timetable(name: str, trips: list[tuple[Row, int]], dated: bool, network: Network, hubs: HubNames) -> Timetable:
    rows, minutes = [row for row, _ in trips], np.array([minute for _, minute in trips])
    require(len(rows) <= MAX_TRUCKS, f"{rows[-1].where}: a scenario may have {MAX_TRUCKS:,} trucks at most.")
    trucks: dict[str, Row] = {}
    for row in rows:
        first = trucks.setdefault(row["truck"], row)
        require(first is row, f"{row.where}: truck {row['truck']!r} already has a trip, at {first.where}.")
    if dated:
        minutes -= minutes.min() // DAY * DAY
    else:
        refuse_unclear_midnight(minutes.tolist(), [row.where for row in rows])

    # Minute 0 is 05:00, as in the benchmark, unless the day's first truck is earlier or hours later.
    earliest = int(minutes.min())
    clock = DAY_START if DAY_START <= earliest < DAY_START + 180 else max(0, earliest - 30) // 60 * 60
    routes = _routes(rows, network, hubs)
    scenario = Scenario(network, minutes - clock, offsets_of(list(map(len, routes))), np.concatenate(routes))
    require(
        scenario.latest_end(MAX_BUDGET) <= MAX_HORIZON,
        f"{rows[int(minutes.argmax())].where}: this trip ends over {MAX_HORIZON // DAY} days after the first starts. "
        "Check its date, or split the file with a scenario column.",
    )
    return Timetable(name, list(trucks), scenario, clock)


def _routes(rows: list[Row], network: Network, hubs: HubNames) -> list[list[int]]:
    ends = [[hubs.find(row[end], row.where) for end in ("origin", "destination")] for row in rows]
    origins, destinations = np.array([[network.hub_number[hub] for hub in pair] for pair in ends]).T
    edges, sizes = network.routes(origins, destinations)
    quickest, routes = edges.tolist(), []
    for row, (origin, destination), (first, end) in zip(rows, ends, pairwise(offsets_of(sizes)), strict=True):
        if row.get("route"):
            routes.append(_given_route(row, origin, destination, network, hubs))
        else:
            require(origin != destination, f"{row.where}: the origin and the destination are both {origin}.")
            require(end > first, f"{row.where}: no route leads from {origin} to {destination}.")
            routes.append(quickest[first:end])
    return routes


def _given_route(row: Row, origin: str, destination: str, network: Network, hubs: HubNames) -> list[int]:
    stops = row["route"].replace("\N{FULLWIDTH GREATER-THAN SIGN}", ">").replace("->", ">").split(">")
    route = [hubs.find(stop.strip(), row.where) for stop in stops]
    require(
        len(route) > 1 and (route[0], route[-1]) == (origin, destination),
        f"{row.where}: the route must run from the origin, {origin}, to the destination, {destination}.",
    )
    for hub in route[1:-1]:
        require(hub not in network.zones, f"{row.where}: routes may not pass through zone {hub}.")
    for tail, head in pairwise(route):
        require((tail, head) in network.edge_number, f"{row.where}: no road leads straight from {tail} to {head}.")
    return [network.edge_number[pair] for pair in pairwise(route)]
