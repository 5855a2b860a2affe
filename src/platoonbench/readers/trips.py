"""A timetable of trips, as scenarios."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from platoonbench.arrays import Ints
from platoonbench.errors import InputError, require
from platoonbench.readers.clock import DAY, Day, clock_text, day_text
from platoonbench.readers.delays import read_delays
from platoonbench.readers.network import refuse_distortion
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.table import Table
from platoonbench.readers.tables.text import folded
from platoonbench.readers.tables.units import UNITS
from platoonbench.readers.timetables.budgets import arrivals, own_budgets, time_between_trips
from platoonbench.readers.timetables.days import WEEKDAY
from platoonbench.readers.timetables.layout import COUNT, TRIPS
from platoonbench.readers.timetables.routes import read_routes
from platoonbench.readers.timetables.times import Times
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import DAY_START, MAX_BUDGET, MAX_HORIZON, MAX_TRUCKS

ENDS_IN_A_TIME = re.compile(r"(\d\S* ?)?\d:\d\d(:\d\d)? ?([ap]m|z|[+-][\d:]+)?")
CALLED_OFF = re.compile(r"cancell?ed|void|deleted|storniert|已?取消")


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


def read_trips(path: str | Path, network: Network, delays: str | Path | None = None) -> list[Timetable]:
    """A timetable for each of the file's scenarios. `delays` is a file of the road delays recorded on them."""
    table = Table.read(Path(path), TRIPS)
    table.refuse_unread()
    _refuse_telling_cells(table)
    scenarios = _rows_by_scenario(table)
    trips = _Trips(table, network)
    timetables = [trips.timetable(name, rows) for name, rows in scenarios.items()]
    refuse_distortion(trips.routes.network, trips.routes.edges, f"the trips of {path}")
    table.list_spare()
    if not delays:
        return timetables
    record = read_delays(Path(delays), trips.routes.network)
    record.refuse_other_scenarios(list(scenarios))
    return [replace(day, scenario=record.put_on(day.scenario, day.name, day.clock)) for day in timetables]


class _Trips:
    """Every row of a file, read."""

    def __init__(self, table: Table, network: Network) -> None:
        self.table = table
        self.times = Times(table)
        self.routes = read_routes(table, network)
        self.budgets = own_budgets(table, self.times, self.routes)
        self.late = _late(table)
        names = table.get("truck")
        self.trucks = names.filled().cells if names else [str(row + 1) for row in range(table.rows)]

    def timetable(self, name: str, rows: Ints) -> Timetable:
        self.times.refuse_unclear_midnight(rows)
        calendar, minutes = self.times.calendar, self.times.departures[rows]
        first_day = int(minutes.min()) // DAY if calendar or minutes.min() < 0 else 0
        minutes = minutes - first_day * DAY
        clock = _clock(int(minutes.min()))
        network, offsets, edges, free = self.routes.of(rows)
        late = None if self.late is None else self.late[rows]
        scenario = Scenario(network, minutes - clock, offsets, edges, free=free, late=late)
        self._refuse_unclear_span(scenario, rows)

        trucks = [self.trucks[row] for row in rows.tolist()]
        between = time_between_trips(scenario, trucks, lambda trip: self.table.where(rows[trip]))
        budgets = np.minimum(self.budgets[rows], between)
        if budgets.min() < MAX_BUDGET:
            scenario = replace(scenario, budgets=np.minimum(budgets, MAX_BUDGET).astype(np.int64))
        return Timetable(name, trucks, scenario, clock, calendar.day(first_day) if calendar else None)

    def _refuse_unclear_span(self, scenario: Scenario, rows: Ints) -> None:
        ends = arrivals(scenario)
        last = self.table.where(rows[ends.argmax()])
        require(
            scenario.latest_end(MAX_BUDGET) <= MAX_HORIZON,
            f"{last}: this trip ends over {MAX_HORIZON // DAY} days after the first starts. "
            "Check its date, or split the file with a scenario column.",
        )
        if self.times.calendar and self.times.calendar.kind == WEEKDAY:
            require(
                ends.max() + MAX_BUDGET < scenario.starts.min() + 7 * DAY,
                f"{last}: this trip could meet those that begin the week. Does it come before them, or a week after? "
                "Give dates, or number the days.",
            )


def _clock(earliest: int) -> int:
    """Minute 0 is 05:00, as in the benchmark, unless the day's first truck is earlier or hours later."""
    return DAY_START if DAY_START <= earliest < DAY_START + 180 else max(0, earliest - 30) // 60 * 60


def _rows_by_scenario(table: Table) -> dict[str, Ints]:
    column = table.get("scenario")
    spellings: dict[str, str] = {}
    names = column.filled().parsed(lambda text, _: spellings.setdefault(folded(text), text)) if column else []
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(names or ["0"] * table.rows):
        rows.setdefault(name, []).append(row)
    for own in rows.values():
        require(len(own) <= MAX_TRUCKS, f"{table.where(own[-1])}: a scenario may have {MAX_TRUCKS:,} trips at most.")
    return {name: np.array(own) for name, own in rows.items()}


def _late(table: Table) -> Ints | None:
    if not (column := table.get("late")):
        return None
    minutes = np.nan_to_num(column.measures("time", column.unit("time") or UNITS["minutes"]), posinf=np.inf)
    for row in np.flatnonzero(minutes > MAX_HORIZON)[:1]:
        raise InputError(f"{table.where(row)}: {column.title} may be {MAX_HORIZON:,} minutes at most.")
    return np.ceil(minutes.round(6)).astype(np.int64)


def _refuse_telling_cells(table: Table) -> None:
    """Some columns show by their cells that they matter."""
    for column in table.unmarked():
        texts = {text.lower() for text in set(column.cells)} - {""}
        if column.heading.is_named(COUNT) and texts - {"1", "1.0"}:
            raise table.refusal(column, "several trucks in a row", "Give each trip a row of its own.")
        if texts <= {"am", "pm", "a.m.", "p.m."}:
            raise table.refusal(column, "the half of the day", "Write times as 1:05 PM or 13:05.")
        if not TRIPS.is_harmless(column.heading) and _holds_times(column.without_placeholders()):
            raise table.refusal(
                column, "a time of each trip", "A limit that it must keep goes in deadline or max_wait."
            )
        if any(map(CALLED_OFF.fullmatch, texts)):
            raise table.refusal(column, "trips that are called off", "Delete their rows.")


def _holds_times(column: Column) -> bool:
    texts, unit = {text.lower() for text in set(column.cells)} - {"", "none"}, column.unit_of_cells()
    return bool(unit and unit.kind == "time") or bool(texts and all(map(ENDS_IN_A_TIME.fullmatch, texts)))
