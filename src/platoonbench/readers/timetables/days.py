"""Days as people write them: dates, weekdays or numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime

from dateutil import parser

from platoonbench.errors import InputError, require
from platoonbench.readers.clock import WEEKDAYS, Day

DATE, NUMBER, WEEKDAY = KINDS = ("date", "day number", "weekday")  # what says most comes first
WEEKDAY_NAMES = (
    "mo|mon|monday|montag|(?:周|星期)一",
    "tu|tues?|tuesday|di|dienstag|(?:周|星期)二",
    "we|wed|wednesday|mi|mittwoch|(?:周|星期)三",
    "th|thu|thurs?|thursday|do|donnerstag|(?:周|星期)四",
    "fr|fri|friday|freitag|(?:周|星期)五",
    "sa|sat|saturday|samstag|(?:周|星期)六",
    "su|sun|sunday|so|sonntag|(?:周|星期)[日天]",
)
DAY_NUMBER = re.compile(r"(?:day|d)?[ _]?(\d{1,5})(?:\.0)?")
ORDERS = ("dmy", "mdy", "ymd")
NO_YEAR = datetime(4, 1, 1)
YEARLESS = re.compile(r"\d\d?/\d\d?|\d\d?\.\d\d?\.|\d\d?[ -][a-z]{3,9}|[a-z]{3,9}[ -]\d\d?")
# A spreadsheet saves a date that has lost its format as a count of days. These lie between 1982 and 2064.
SERIALS, SERIAL_ZERO = range(30_000, 60_000), date(1899, 12, 30).toordinal()


@dataclass(frozen=True)
class Calendar:
    kind: str
    numbers: dict[str, int]  # by text
    certain: bool = True  # 03/04/2027 on every row is one day, but nobody knows which

    def day(self, number: int) -> Day | None:
        if self.kind == DATE:
            typed = (text for text, own in self.numbers.items() if own == number)
            return date.fromordinal(number) if self.certain else next(typed, None)
        return WEEKDAYS[number % 7] if self.kind == WEEKDAY else number


def kind_of(text: str) -> str:
    return WEEKDAY if _weekday(text) is not None else NUMBER if DAY_NUMBER.fullmatch(text) else DATE


def looks_like_a_day(text: str) -> bool:
    """A bare number might be anything."""
    if YEARLESS.fullmatch(text) and kind_of(text) == DATE:
        return any(_date(f"{text} 2000", order) for order in ORDERS[:2])
    if kind_of(text) == DATE:
        return bool(re.search(r"(19|20)\d\d|\d[-/.]\w+[-/.]\d\d", text)) and any(_date(text, way) for way in ORDERS)
    return len(text) > 2 and text.startswith("day") if kind_of(text) == NUMBER else len(text) > 2 or not text.isascii()


def read_days(places: Mapping[str, str], hint: str = "") -> Calendar:
    """`places` tells where each text first stands. A `hint` such as dd/mm/yyyy settles the order of a date's parts."""
    kind = kind_of(next(iter(places)))
    for text, where in places.items():
        require(kind_of(text) == kind, f"{where}: {text!r} is not a {kind}, as the file's other days are.")
    if kind == WEEKDAY:
        return Calendar(kind, {text: _weekday(text) or 0 for text in places})
    if kind == NUMBER:
        numbers = {text: int(re.findall(r"\d+", text)[0]) for text in places}
        if all(text[0].isdigit() and number in SERIALS for text, number in numbers.items()):
            return Calendar(DATE, {text: SERIAL_ZERO + number for text, number in numbers.items()})
        return Calendar(kind, numbers)
    hinted = "".join(dict.fromkeys(re.findall(r"[dmy]", hint)))
    return _read_dates(places, (hinted,) if hinted in ORDERS and "yy" in hint else ORDERS)


def _weekday(text: str) -> int | None:
    return next((day for day, names in enumerate(WEEKDAY_NAMES) if re.fullmatch(rf"(?:{names})\.?", text)), None)


def _read_dates(places: Mapping[str, str], orders: tuple[str, ...]) -> Calendar:
    """A date's parts may come in any usual order, if only one fits the whole file or all give the same plan."""
    readings = [{text: _date(text, order) for text in places} for order in orders]
    whole = [{text: day for text, day in reading.items() if day} for reading in readings if all(reading.values())]
    if not whole:
        best = max(readings, key=lambda reading: sum(map(bool, reading.values())))
        text = next(text for text, day in best.items() if not day)
        raise InputError(f"{places[text]}: {text!r} is not a date. Write one as 2027-03-14, or a day as Mon or 1.")
    first = next(iter(places))
    for text, where in places.items():
        require(
            len({reading[text] - reading[first] for reading in whole}) == 1,
            f"{where}: it is unclear whether the day, the month or the year comes first in {text!r}. "
            "Write dates as 2027-03-14.",
        )
    return Calendar(DATE, whole[0], certain=len({reading[first] for reading in whole}) == 1)


def _date(text: str, order: str) -> int | None:
    """The date's ordinal, if the text is a whole date in that order or in one that it makes plain itself."""
    text = re.sub("[年月]", "-", text).replace("日", "")
    numbers = re.findall(r"\d+", text)
    if not numbers or (len(numbers) == 1 and len(numbers[0]) != 8):
        return None
    if len(numbers[0]) >= 4:
        order = "ymd"
    elif len(numbers) == 2 or "." in text:
        order = "dmy"
    try:
        found = parser.parse(text, default=NO_YEAR, dayfirst=order == "dmy", yearfirst=order == "ymd")
    except (ValueError, OverflowError):
        return None
    # The parser falls back on another order, and fills in what is missing.
    if len(numbers) == 3:
        fits = [int(numbers[order.index(part)]) for part in "md"] == [found.month, found.day]
    else:
        fits = len(numbers) == 1 or (len(numbers) == 2 and bool(re.search("[a-z]{3}", text)))
    return found.toordinal() if fits and found.year >= 1900 and not found.hour else None
