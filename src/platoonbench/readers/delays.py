"""Recorded road delays, by clock hour."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from platoonbench.errors import InputError, require
from platoonbench.readers.names import HubNames, plain_id
from platoonbench.readers.notices import listed
from platoonbench.readers.tables.headings import DESTINATION, ORIGIN, SCENARIO, Layout, Unread
from platoonbench.readers.tables.table import Table
from platoonbench.readers.tables.text import folded
from platoonbench.readers.tables.units import UNITS
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import DAY_START, MAX_BUDGET, MAX_HORIZON
from platoonbench.world.traffic import MOST_DELAYS

EVERY_DAY = ""
DELAYS = Layout(
    roles={
        "from": ORIGIN,
        "to": DESTINATION,
        "hour": ["hours?|hr|h|hourofday|clockhour|小时"],
        "minutes": ["(?:extra|added)?delay(?:time)?|extra(?:time)?|延误", "minutes?|mins?"],
        "scenario": SCENARIO,
    },
    required=("from", "to", "hour", "minutes"),
    labels=("from", "to"),
    unread=(
        Unread(
            "[a-z]*date|[a-z]*day|week|month|year",
            "days",
            "Let the hours run on past 23, or name each day in scenario.",
            if_varied=True,
        ),
        Unread("direction|dir|one ?way|two ?way|both|bidirectional", "directions", "A row is one direction."),
        Unread("[a-z]*time|duration|until|end|delay|seconds|minutes|hours|units?|probability", "a time"),
    ),
)


@dataclass(frozen=True)
class RecordedDelays:
    path: Path
    rows: dict[str, dict[tuple[int, int], int]]  # minutes by scenario, then by the clock's hour and the edge

    def put_on(self, scenario: Scenario, name: str = "0", clock: int = DAY_START) -> Scenario:
        """The scenario with its delays. `clock` is the whole hour, in minutes, at which its minute 0 falls."""
        # A scenario's own row replaces the one for every day.
        rows = self.rows.get(EVERY_DAY, {}) | self.rows.get(_key(name), {})
        hours, edges = np.array(list(rows), np.int64).reshape(-1, 2).T
        hours, minutes = hours - clock // 60, np.array(list(rows.values()), np.int64)
        # No truck is on the road before minute 0, or after meeting every delay there is.
        felt = (hours >= 0) & (hours * 60 <= scenario.latest_end(MAX_BUDGET) + minutes.sum())
        shape = int(hours[felt].max(initial=0)) + 1, len(scenario.network.edges)
        require(
            shape[0] * shape[1] <= MOST_DELAYS,
            f"{self.path}: {shape[0]:,} hours on {shape[1]:,} roads are too many. Split them into scenarios.",
        )
        delays = np.zeros(shape, np.int64)
        delays[hours[felt], edges[felt]] = minutes[felt]
        return replace(scenario, delays=delays)

    def refuse_other_scenarios(self, names: Collection[str]) -> None:
        unknown = sorted(self.rows.keys() - {EVERY_DAY, *map(_key, names)})
        require(
            not unknown,
            f"{self.path} has delays for scenario {listed(unknown)}, but the scenarios are {listed(list(names))}.",
        )


def read_delays(path: Path, network: Network) -> RecordedDelays:
    table = Table.read(path, DELAYS)
    table.refuse_unread()
    hubs = HubNames(network.hubs, network.aliases)
    roads = zip(hubs.find_all(table["from"]), hubs.find_all(table["to"]), strict=True)
    hours = table["hour"].filled().parsed(_hour)
    column = table["minutes"].filled()
    minutes = np.ceil(column.measures("time", column.unit("time") or UNITS["minutes"]).round(6)).tolist()
    named = table.get("scenario")
    names = named.parsed(lambda text, _: _key(text)) if named else [EVERY_DAY] * table.rows

    found: dict[str, dict[tuple[int, int], int]] = {}
    for row, (road, hour, delay, name) in enumerate(zip(roads, hours, minutes, names, strict=True)):
        if road not in network.edge_number:
            raise InputError(f"{table.where(row)}: no road leads straight from {road[0]} to {road[1]}.")
        if delay > MAX_HORIZON:
            raise InputError(f"{table.where(row)}: a delay may be {MAX_HORIZON:,} minutes at most.")
        own, slot = found.setdefault(name, {}), (hour, network.edge_number[road])
        if own.setdefault(slot, int(delay)) != delay:
            raise InputError(f"{table.where(row)}: {road[0]} to {road[1]} already has another delay in hour {hour}.")
    table.list_spare()
    return RecordedDelays(path, found)


def _key(name: str) -> str:
    return plain_id(folded(name))


def _hour(text: str, where: str) -> int:
    if not (whole := re.fullmatch(r"(\d{1,5})(?:[.,]0+|(?::00)+|h)?", folded(text))):
        raise InputError(f"{where}: the hour must be a whole one, like 7 or 07:00, not {text!r}.")
    return int(whole[1])
