"""Departure times as people write them."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from platoonbench.errors import InputError, require

DAY = 24 * 60
MOMENT = re.compile(
    r"(?:(?P<a>\d{1,4})[-/.年](?P<b>\d\d?)[-/.月](?P<c>\d{1,4})日?[ t,]+)?"
    r"(?P<hour>\d{1,4})[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|[+-]\d\d(?::?\d\d)?)?"
)


def clock_text(minute: int) -> str:
    """Runs on past 24:00."""
    return f"{minute // 60:02}:{minute % 60:02}"


def read_times(texts: Sequence[str], places: Sequence[str]) -> tuple[list[int], bool]:
    """Minutes since midnight or, if the second result says that they are dated, since the calendar's start.

    Seconds round up, since a truck cannot leave before it is ready. Offsets move times to the first one's clock.
    """
    moments: list[re.Match[str]] = []
    for text, where in zip(texts, places, strict=True):
        moment = MOMENT.fullmatch(" ".join(unicodedata.normalize("NFKC", text).lower().split()))
        if not moment or (moment["half"] and not 1 <= int(moment["hour"]) <= 12):
            raise InputError(f"{where}: {text!r} is not a time like 05:30 or 2027-03-14 05:30.")
        for part, name in (("a", "a date"), ("zone", "a UTC offset")):
            same = not moments or bool(moment[part]) == bool(moments[0][part])
            require(same, f"{where}: some departures have {name} and some have none. Give it on all, or on none.")
        moments.append(moment)
    dated, home = bool(moments[0]["a"]), _offset(moments[0])
    days = _days(moments, places) if dated else [0] * len(moments)
    return [day * DAY + _minute(at) - _offset(at) + home for day, at in zip(days, moments, strict=True)], dated


def refuse_unclear_midnight(minutes: Sequence[int], places: Sequence[str]) -> None:
    """Clock times alone cannot say whether 00:10 comes before or after 23:50."""
    first, last = min(minutes), max(minutes)
    if first < 4 * 60 and 20 * 60 <= last < DAY:
        # A timetable that runs round the clock has no long pause, and is read as one calendar day.
        pause = max(later - earlier for earlier, later in pairwise(sorted(minutes)))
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
    """Day and month may come in either order, if only one order fits the whole file or both give the same plan."""
    readings, failure = [], ""
    for day_first in (True, False):
        days = []
        for moment, where in zip(moments, places, strict=True):
            a, b, c = (int(moment[part]) for part in "abc")
            year, month, day = (a, b, c) if len(moment["a"]) == 4 else (c, b, a) if day_first else (c, a, b)
            try:
                days.append(date(year + 2000 * (year < 100), month, day).toordinal())
            except ValueError:
                failure = f"{where}: {moment[0]!r} is not a date. Write dates as 2027-03-14."
                break
        else:
            readings.append(days)
    require(readings, failure)
    dotted = all("." in moment[0][: moment.end("b")] for moment in moments)  # always day first
    for where, one, other in zip(places, readings[0], readings[-1], strict=True):
        require(
            dotted or one - readings[0][0] == other - readings[-1][0],
            f"{where}: it is unclear whether the day or the month comes first. Write dates as 2027-03-14.",
        )
    return readings[0]
