"""One column's cells, as numbers, measures or answers."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from platoonbench.arrays import Floats
from platoonbench.errors import InputError, require
from platoonbench.readers.tables.headings import Heading
from platoonbench.readers.tables.text import folded
from platoonbench.readers.tables.units import Unit, unit_of

Value = TypeVar("Value")
YES = ("1", "1.0", "true", "yes", "y", "t", "x", "是", "wahr", "ja", "vrai", "oui")
NO = ("0", "0.0", "false", "no", "n", "f", "否", "falsch", "nein", "faux", "non")
ANSWERS = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
PLACEHOLDERS = ("-", "\N{EN DASH}", "\N{EM DASH}", "na", "n/a", "#n/a", "nan", "nat", "null")  # for an empty cell
ENDLESS = ("inf", "+inf", "infinity", "∞")
UNCLEAR = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")  # a fraction, or thousands?
GROUPED = re.compile(r"-?\d{1,3}([., '])\d{3}((?:\1\d{3})*(?:(?!\1)[.,]\d+)?)")
WITH_UNIT = re.compile(r"(.*\d) ?([^\d.,]+)\.?")
DURATION = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")


def measure(text: str, what: str, signed: bool = False, endless: bool = False) -> float:
    """A number that is finite unless it may be `endless`, and not negative unless `signed`."""
    if endless and text.lower() in ENDLESS:
        return math.inf
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    require(math.isfinite(value), f"{what} must be a number, not {text!r}.")
    require(signed or value >= 0, f"{what} must not be negative, but is {text}.")
    return value


@dataclass(frozen=True)
class Column:
    heading: Heading
    cells: Sequence[str]
    where: Callable[[int], str]  # a row's file and line, to start a message with
    delimiter: str = ","

    @property
    def title(self) -> str:
        return self.heading.title

    def filled(self) -> "Column":
        if "" in self.cells:
            raise InputError(f"{self.where(self.cells.index(''))}: {self.title} is empty.")
        return self

    def without_placeholders(self) -> "Column":
        return replace(self, cells=["" if cell.lower() in PLACEHOLDERS else cell for cell in self.cells])

    def of_rows(self, rows: Sequence[int]) -> "Column":
        return replace(self, cells=[self.cells[row] for row in rows], where=lambda row: self.where(rows[row]))

    def first_rows(self) -> dict[str, int]:
        """Each distinct text, and where it first stands."""
        rows: dict[str, int] = {}
        for row, cell in enumerate(self.cells):
            rows.setdefault(cell, row)
        return rows

    def parsed(self, parse: Callable[[str, str], Value]) -> list[Value]:
        """`parse(text, where)` for each row. Each distinct text is parsed once."""
        values = {text: parse(text, self.where(row)) for text, row in self.first_rows().items()}
        return [values[cell] for cell in self.cells]

    def chosen(self, meanings: Mapping[str, Value], allowed: str) -> list[Value | None]:
        """Each cell's meaning, or None for an empty one. Case, spaces and hyphens do not count."""

        def meaning(text: str, where: str) -> Value | None:
            word = re.sub(r"(?<=[a-z])[ _-](?=[a-z])", "", folded(text))
            require(not text or word in meanings, f"{where}: {self.title} must be {allowed}, not {text!r}.")
            return meanings.get(word)

        return self.parsed(meaning)

    def numbers(self, signed: bool = False) -> Floats:
        """The values, with decimal points or commas, and NaN for an empty cell."""
        marks = self._decimal_marks()

        def number(text: str, where: str) -> float:
            return _number(_ungrouped(text), f"{where}: {self.title}", marks, signed) if text else math.nan

        return np.array(self.parsed(number))

    def measures(self, kind: str, unit: Unit | None, advice: str = "") -> Floats:
        """Minutes, km or km/h, with NaN for an empty cell. `unit` is that of cells that carry none."""
        marks = self._decimal_marks()

        def amount(text: str, where: str) -> float:
            what = f"{where}: {self.title}"
            if not text:
                return math.nan
            if kind == "time" and (parts := DURATION.fullmatch(text)):
                in_hours = parts[3] or "h:m" in self.heading.aside or (unit and unit.name == "hours")
                require(in_hours, f"{what} {text} could be hours or minutes. Write {text}:00 or 0:{text}.")
                return int(parts[1]) * 60 + int(parts[2]) + int(parts[3] or 0) / 60
            digits, own = _split_unit(text)
            require(not own or own.kind == kind, f"{what} must be a {kind}, not {text!r}.")
            value = _number(digits, what, marks, endless=True)
            if not (stated := own or unit):
                raise InputError(f"{what} does not state its units. {advice}")
            return value * stated.factor

        return np.array(self.parsed(amount))

    def unit(self, kind: str) -> Unit | None:
        """The unit that the heading states. Anything else in its place is refused."""
        heading = self.heading
        odd = heading.unit.kind != kind if heading.unit else heading.aside and "h:m" not in heading.aside
        require(not odd, f"{self.where(0)}: the column {self.title!r} does not name a known unit of {kind}.")
        return heading.unit

    def unit_of_cells(self) -> Unit | None:
        """The unit that every filled cell carries, as in `40 km`."""
        parts = map(_split_unit, set(self.cells) - {""})
        units = (unit if re.fullmatch(r"[\d.,]+", digits) else None for digits, unit in parts)
        first = next(units, None)
        return first if first and all(unit == first for unit in units) else None

    def _decimal_marks(self) -> str:
        """The mark that some cell proves to be the decimal one; else the point, unless semicolons hint otherwise."""
        texts = {_split_unit(text)[0] for text in set(self.cells)}
        proven = {mark for text in texts if not UNCLEAR.fullmatch(text) for mark in ".," if text.count(mark) == 1}
        return proven.pop() if len(proven) == 1 else "" if self.delimiter == ";" else "."


def _number(text: str, what: str, marks: str, signed: bool = False, endless: bool = False) -> float:
    # Only positions are signed, and nobody groups their digits.
    if UNCLEAR.fullmatch(text) and text[-4] not in marks and not signed:
        raise InputError(f"{what} {text} could be a fraction or thousands. Write {text[:-4]}{text[-3:]} or {text}0.")
    return measure(text if "." in text else text.replace(",", ".", 1), what, signed, endless)


def _split_unit(text: str) -> tuple[str, Unit | None]:
    parts = WITH_UNIT.fullmatch(text)
    unit = unit_of(parts[2]) if parts else None
    return _ungrouped(parts[1] if parts and unit else text), unit


def _ungrouped(text: str) -> str:
    """A number in ASCII, without separators that can only mean thousands, as in 1,234.5 or 1 234."""
    text = folded(text).replace("\N{MINUS SIGN}", "-")
    grouped = GROUPED.fullmatch(text)
    return text.replace(grouped[1], "") if grouped and (grouped[2] or grouped[1] in " '") else text
