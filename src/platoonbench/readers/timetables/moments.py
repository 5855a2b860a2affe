"""One cell's day, time and UTC offset."""

import re
from typing import NamedTuple

from platoonbench.errors import InputError
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.text import folded

# No library reads 24:10 or 5h30, which timetables use. The day is whatever stands round the time.
TIME = re.compile(
    r"(?:(?<=\d)(?P<iso>t)|(?<![\d:.]))(?P<hour>\d{1,4})"
    r"(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?(?![\d:])|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?(?P<zone>z\b|(?:utc|gmt)?[+-]\d\d(?::?\d\d)?|utc|gmt)?"
)


class Moment(NamedTuple):
    day: str = ""
    minute: float | None = None  # since that day's midnight
    zone: int | None = None  # minutes ahead of UTC


def moments_in(column: Column) -> list[Moment]:
    """A column whose heading states a unit of time may also count from midnight in it."""
    if counts_time(column):
        amounts = column.measures("time", column.heading.unit).tolist()
        return [Moment("", amount if cell else None) for cell, amount in zip(column.cells, amounts, strict=True)]
    return column.parsed(moment_of)


def counts_time(column: Column) -> bool:
    unit = column.heading.unit
    return bool(unit and unit.kind == "time") and not any(":" in cell for cell in column.cells)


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
    return Moment(day, minute, _offset(zone) if zone else None)


def not_a_time(text: str, where: str) -> InputError:
    return InputError(f"{where}: {text!r} is not one time, like 05:30 or 2027-03-14 05:30.")


def _offset(zone: str) -> int:
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return (int(digits[:2]) * 60 + int(digits[2:])) * (-1 if "-" in zone else 1)
