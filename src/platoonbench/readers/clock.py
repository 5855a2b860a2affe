"""Departure times as people write them."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

from platoonbench.errors import InputError, require
from platoonbench.world.settings import DAY_START

DAY = 24 * 60
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
Day = date | str | int  # a date, one of WEEKDAYS, or a day's number
MOMENT = re.compile(
    r"(?:(?P<a>\d{1,4})[-/.年](?P<b>\d\d?)[-/.月](?P<c>\d{1,4})日?[ t,]+)?"
    r"(?P<hour>\d{1,4})[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|[+-]\d\d(?::?\d\d)?)?"
)


def clock_text(minute: int) -> str:
    """Runs on past 24:00."""
    return f"{minute // 60:02}:{minute % 60:02}"


def day_text(first: Day, later: int) -> str:
    """The day that comes `later` days after `first`."""
    if isinstance(first, date):
        return (first + timedelta(days=later)).isoformat()
    if isinstance(first, str):
        return WEEKDAYS[(WEEKDAYS.index(first) + later) % 7]
    return f"day {first + later}"


def read_times(texts: Sequence[str], places: Sequence[str]) -> tuple[list[int], bool]:
    """Minutes since midnight or, if the second result says that they are dated, since one common midnight.

    Seconds round up, since a truck cannot leave before it is ready. Offsets move times to the first one's clock.
    """
    moments: list[re.Match[str]] = []
    for text, where in zip(texts, places, strict=True):
        moment = MOMENT.fullmatch(" ".join(unicodedata.normalize("NFKC", text).lower().split()))
        # Without a date, 05:30-06:00 is more likely a window than an offset from UTC.
        if (
            not moment
            or (not moment["a"] and "-" in moment[0])
            or (moment["half"] and not 1 <= int(moment["hour"]) <= 12)
        ):
            raise InputError(f"{where}: {text!r} is not one time, like 05:30 or 2027-03-14 05:30.")
        for part, name in (("a", "a date"), ("zone", "a UTC offset")):
            same = not moments or bool(moment[part]) == bool(moments[0][part])
            require(same, f"{where}: some departures have {name} and some have none. Give it on all, or on none.")
        moments.append(moment)
    dated, home = bool(moments[0]["a"]), _offset(moments[0])
    days = _days(moments, places) if dated else [0] * len(moments)
    return [day * DAY + _minute(at) - _offset(at) + home for day, at in zip(days, moments, strict=True)], dated


def refuse_unclear_midnight(minutes: Sequence[int], places: Sequence[str]) -> None:
    """Clock times alone cannot say whether 00:10 comes before or after 23:50."""
    today = sorted(minute for minute in minutes if minute < DAY)
    if today and (first := today[0]) < DAY_START and (last := today[-1]) >= 18 * 60:
        # A timetable that runs round the clock has no long pause, and is read as one calendar day.
        pause = max(later - earlier for earlier, later in pairwise(today))
        require(
            pause <= max(first + DAY - last, 6 * 60),
            f"{places[minutes.index(first)]}: is {clock_text(first)} before or after the departure at "
            f"{clock_text(last)}? Write {clock_text(first + DAY)} for the next day, or give every departure a date.",
        )


def _minute(moment: re.Match[str]) -> int:
    hour = int(moment["hour"]) % 12 + 12 * (moment["half"] == "p") if moment["half"] else int(moment["hour"])
    return hour * 60 + int(moment["minute"]) + (float((moment["second"] or "0").replace(",", ".")) > 0)


def _offset(moment: re.Match[str]) -> int:
    digits = re.sub(r"\D", "", moment["zone"] or "").ljust(4, "0")
    return (int(digits[:2]) * 60 + int(digits[2:])) * (-1 if "-" in (moment["zone"] or "") else 1)


def _days(moments: Sequence[re.Match[str]], places: Sequence[str]) -> list[int]:
    """A date's parts may come in any usual order, if only one fits the whole file or all give the same plan."""
    readings, failure = [], ""
    for order in ("cba", "cab", "abc"):  # which parts are the year, the month and the day
        days = []
        for moment, where in zip(moments, places, strict=True):
            known = "abc" if len(moment["a"]) == 4 else "cba" if moment[0][moment.end("a")] == "." else order
            year, month, day = (int(moment[part]) for part in known)
            try:
                days.append(date(year + 2000 * (year < 100), month, day).toordinal())
            except ValueError:
                failure = failure or f"{where}: {moment[0]!r} is not a date. Write dates as 2027-03-14."
                break
        else:
            readings.append([day - days[0] for day in days])
    require(readings, failure)
    for where, *days in zip(places, *readings, strict=True):
        require(
            len(set(days)) == 1,
            f"{where}: it is unclear whether the day, the month or the year comes first. Write dates as 2027-03-14.",
        )
    return readings[0]
