"""One cell's day, time and UTC offset."""

import re
from typing import NamedTuple

from platoonbench.errors import InputError
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.text import folded
from platoonbench.readers.tables.units import UNITS

# No library reads 24:10 or 5h30, which timetables use. The day is whatever stands round the time.
TIME = re.compile(
    r"(?:(?<=\d)(?P<iso>t)|(?<![\d:.]))(?P<hour>\d{1,4})"
    r"(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?(?![\d:])|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?(?P<zone>z\b|(?:utc|gmt)?[+-]\d\d(?::?\d\d)?|utc|gmt)?"
)
# The dates that pandas, spreadsheets and databases put before a time that has none.
NO_DAY = re.compile(
    r"(?:1899-12-3[01]|1900-01-0[01]|1970-01-01|0?[01]([/.])0?[01]\1(?:1900|1970)|(?:30.12|12.30).1899)"
)
PACKED_CLOCK = re.compile(r"\d{1,2}[.,]?[0-5]\d")  # 0730 or 7.30
QUARTER_HOURS = re.compile(r"\d+[.,](?:00|25|50)")


class Moment(NamedTuple):
    day: str = ""
    minute: float | None = None  # since that day's midnight
    zone: int | None = None  # minutes ahead of UTC


def moments_in(column: Column) -> list[Moment]:
    """A column whose heading states a unit of time may also count from midnight in it."""
    if counts_time(column):
        _refuse_packed_clock(column)
        amounts = column.measures("time", column.heading.unit).tolist()
        return [Moment("", amount if cell else None) for cell, amount in zip(column.cells, amounts, strict=True)]
    return column.parsed(moment_of)


def counts_time(column: Column) -> bool:
    unit = column.heading.unit
    return bool(unit and unit.kind == "time") and not any(":" in cell for cell in column.cells)


def _refuse_packed_clock(column: Column) -> None:
    texts = set(column.cells) - {""}
    packed = all(map(PACKED_CLOCK.fullmatch, texts)) and not all(map(QUARTER_HOURS.fullmatch, texts))
    if packed and column.heading.unit == UNITS["hours"]:
        raise InputError(f"{column.where(0)}: is {column.title} a clock time, or a count of hours? Write it as 07:30.")


def moment_of(text: str, where: str) -> Moment:
    plain = folded(text)
    time = TIME.search(plain)
    if not time:
        return Moment(plain)
    day = f"{plain[: time.start()]} {plain[time.end() :]}".strip(" ,@").removesuffix(" at")
    hour, zone = int(time["hour"]), time["zone"] or ""
    # 05:30-06:00 is more likely a window than an offset from UTC.
    window = zone.startswith("-") and not (day and (time["iso"] or time["second"]))
    if window or ":" in day or (time["half"] and not 1 <= hour <= 12):
        raise not_a_time(text, where)
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] == "p")
    minute = hour * 60 + int(time["minute"] or 0) + float((time["second"] or "0").replace(",", ".")) / 60
    return Moment("" if NO_DAY.fullmatch(day) else day, minute, _offset(zone) if zone else None)


def not_a_time(text: str, where: str) -> InputError:
    return InputError(f"{where}: {text!r} is not one time, like 05:30 or 2027-03-14 05:30.")


def _offset(zone: str) -> int:
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return (int(digits[:2]) * 60 + int(digits[2:])) * (-1 if "-" in zone else 1)
