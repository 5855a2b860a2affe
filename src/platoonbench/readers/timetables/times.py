"""The departures, days and deadlines of a table of trips, on one clock."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.errors import InputError, require
from platoonbench.readers.clock import DAY, clock_text
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.table import Table
from platoonbench.readers.tables.text import folded
from platoonbench.readers.timetables import days
from platoonbench.readers.timetables.layout import CALENDAR
from platoonbench.readers.timetables.moments import TIME, Moment, counts_time, moments_in, not_a_time
from platoonbench.world.settings import DAY_START, MAX_HORIZON

LIMITS = ("latest_departure", "deadline")
EVENING = 18 * 60
SHORT_NIGHT = 8 * 60
SAMPLE = 50  # distinct cells that tell what a column holds
DayColumn = tuple[Column, list[str]]  # and each row's day in it


class Times:
    """Minutes since the midnight that begins the calendar's day 0, or since the only midnight if there is none.

    Seconds round so that no truck leaves early or arrives late. Offsets move times to the first one's clock.
    """

    def __init__(self, table: Table) -> None:
        self.table, self.column = table, table["departure"].filled()
        moments = self._departures()
        self.home = moments[0].zone
        self.limits = {role: moments_in(column) for role in LIMITS if (column := table.get(role))}
        self.calendar, self.days = self._days(moments)
        self.departures: Ints = np.ceil(self._minutes(moments).round(6)).astype(np.int64) + self.days * DAY
        self._refuse_unread_days()

    def refuse_unclear_midnight(self, rows: Ints) -> None:
        """Clock times alone cannot say whether 00:10 comes before or after 23:50."""
        unit = self.column.heading.unit
        if self.calendar or (unit and unit.name != "hours" and counts_time(self.column)):
            return
        today = rows[self.departures[rows] < DAY]
        if len(today):
            earliest = int(today[self.departures[today].argmin()])
            first, last = int(self.departures[earliest]), int(self.departures[today].max())
            require(
                first >= DAY_START or (last < EVENING and first + DAY - last >= SHORT_NIGHT),
                f"{self.table.where(earliest)}: is {clock_text(first)} before or after the departure at "
                f"{clock_text(last)}? Write {clock_text(first + DAY)} for the next day, or add a column, date or day.",
            )

    def limit(self, role: str) -> Floats:
        """Each trip's latest minute of that role, or infinity. A day without a time lasts to its end."""
        if role not in self.limits:
            return np.full(self.table.rows, np.inf)
        column, moments = self.table[role], self.limits[role]
        require(
            counts_time(self.column) or not counts_time(column),
            f"{self.table.path}: does {column.title} count from midnight or from the departure? Give clock times.",
        )
        limits = np.full(self.table.rows, np.inf)
        minutes = np.floor(self._minutes(moments).round(6))
        for row, moment in enumerate(moments):
            if column.cells[row]:
                limits[row] = self._limit(column, row, moment, minutes[row])
        return limits

    def _limit(self, column: Column, row: int, moment: Moment, minute: float) -> float:
        own_day, departure = int(self.days[row]), int(self.departures[row])
        if moment.minute is not None and (moment.zone is None) != (self.home is None):
            raise InputError(f"{column.where(row)}: give a UTC offset on both times, or on neither.")
        if not moment.day:
            limit = own_day * DAY + minute
            # 03:00 after a departure at 22:00 can only be the next morning.
            return limit + DAY if limit <= departure - DAY / 2 else limit
        if not self.calendar:
            raise InputError(f"{column.where(row)}: {column.title} has a day, but the departures have none.")
        day = self.calendar.numbers[moment.day]
        if self.calendar.kind == days.WEEKDAY:
            day = own_day + (day - own_day) % 7
        return day * DAY + (DAY - 1 if moment.minute is None else minute)

    def _departures(self) -> list[Moment]:
        column, moments = self.column, moments_in(self.column)
        first = moments[0]
        for row, moment in enumerate(moments):
            if moment.minute is None or moment.minute > MAX_HORIZON:
                raise not_a_time(column.cells[row], column.where(row))
            if bool(moment.day) != bool(first.day) or (moment.zone is None) != (first.zone is None):
                part = "a date" if bool(moment.day) != bool(first.day) else "a UTC offset"
                raise InputError(
                    f"{column.where(row)}: some departures have {part} and some have none. Give it on all, or on none."
                )
        return moments

    def _minutes(self, moments: Sequence[Moment]) -> Floats:
        home = self.home or 0
        return np.array([(at.minute or 0) + (0 if at.zone is None else home - at.zone) for at in moments], float)

    def _days(self, departures: Sequence[Moment]) -> tuple[days.Calendar | None, Ints]:
        """The column that says most gives the days. The others must agree with it."""
        given = [(self.column, [moment.day for moment in departures])] if departures[0].day else []
        given += [(column, _days_in(column)) for column in self.table.every("day")]
        for role, moments in self.limits.items():
            for row, moment in enumerate(moments):
                # A bare 730 is no day's number here.
                if moment.minute is None and moment.day and days.kind_of(moment.day) == days.NUMBER:
                    raise not_a_time(moment.day, f"{self.table.where(row)}: {self.table[role].title}")
        if not given:
            return None, np.zeros(self.table.rows, np.int64)
        (main, texts), *others = sorted(given, key=lambda pair: days.KINDS.index(days.kind_of(pair[1][0])))
        kind = days.kind_of(texts[0])
        alike = [pair for pair in others if days.kind_of(pair[1][0]) == kind]
        limits = [(self.table[role], [moment.day for moment in moments]) for role, moments in self.limits.items()]
        calendar = days.read_days(_places([(main, texts), *alike, *limits]), main.heading.aside)
        numbers = np.array([calendar.numbers[text] for text in texts])
        for column, other in others:
            if days.kind_of(other[0]) == days.NUMBER != kind:
                self._set_aside_numbers(column, other, numbers)
                continue
            same = days.kind_of(other[0]) == kind
            own = calendar if same else days.read_days(_places([(column, other)]))
            apart = np.array([own.numbers[text] for text in other]) - numbers
            for row in np.flatnonzero(apart if same else (apart - apart[0]) % 7)[:1]:
                raise InputError(f"{column.where(row)}: {main.title} and {column.title} give different days.")
        return calendar, numbers

    def _set_aside_numbers(self, column: Column, texts: list[str], numbers: Ints) -> None:
        """Beside dates, days' numbers say nothing new, unless they are offsets or tell one date's rows apart."""
        divides = len(set(zip(numbers.tolist(), texts, strict=True))) > len(np.unique(numbers))
        if divides or ("offset" in column.heading.name and len(set(texts)) > 1):
            raise self.table.refusal(column, CALENDAR.meaning, CALENDAR.advice)
        self.table.set_aside(column)

    def _refuse_unread_days(self) -> None:
        """Without dates, a column that tells rows' days apart matters, whatever its name."""
        if self.calendar and self.calendar.kind == days.DATE:
            return
        for column in self.table.unmarked():
            texts = {TIME.sub("", folded(cell)).strip() for cell in islice(column.first_rows(), SAMPLE)} - {""}
            # The German for day is also an English word.
            named = CALENDAR.fits(column.heading) or (column.heading.name == "tag" and all(map(str.isdecimal, texts)))
            if len(texts) > 1 and (named or all(map(days.looks_like_a_day, texts))):
                raise self.table.refusal(column, CALENDAR.meaning, CALENDAR.advice)


def _days_in(column: Column) -> list[str]:
    """Spreadsheets and pandas write a date with its midnight."""
    moments = moments_in(column.filled())
    for row, moment in enumerate(moments):
        if moment.minute or not moment.day:
            raise InputError(f"{column.where(row)}: {column.title} must be a day alone, not {column.cells[row]!r}.")
    return [moment.day for moment in moments]


def _places(given: Sequence[DayColumn]) -> dict[str, str]:
    places: dict[str, str] = {}
    for column, texts in given:
        for row, text in enumerate(texts):
            if text and text not in places:
                places[text] = f"{column.where(row)}, {column.title}"
    return places
