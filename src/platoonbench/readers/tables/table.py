"""Columns by their roles. Each column is read, refused by name, or listed as having no effect."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from platoonbench.errors import InputError, require
from platoonbench.readers.notices import listed, notify
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.headings import NOTE, Layout, heading_of
from platoonbench.readers.tables.text import DELIMITERS, HEADER_WITHIN, Line, Sheet, folded
from platoonbench.readers.tables.units import unit_of

WIDEST_HEADER = 1_000
VAGUE = ("source", "src", "target", "org", "o", "d")


class MissingHeaderError(InputError):
    """No row names the columns that the table needs."""


class Table:
    def __init__(self, path: Path, columns: Sequence[Column], layout: Layout) -> None:
        self.path, self.layout = path, layout
        assigned = layout.assign([column.heading for column in columns])
        self._roles = {role: [columns[place] for place in places] for role, places in assigned.items()}
        for role in self._roles.keys() & layout.sparse:
            self._roles[role] = [column.without_placeholders() for column in self._roles[role]]
        taken = set(chain(*assigned.values()))
        self.spare = [column for place, column in enumerate(columns) if place not in taken and any(column.cells)]
        self.rows = len(columns[0].cells)
        self.where = columns[0].where

    @classmethod
    def read(cls, source: Path | Sheet, layout: Layout) -> "Table":
        """The rows below the first line that names every required role, whatever the delimiter."""
        sheet = source if isinstance(source, Sheet) else Sheet(source)
        delimiter, titles, lines = _find_header(sheet, layout)
        body = list(_checked_rows(sheet.path, delimiter, titles, lines))
        if body and _holds_only_units(body[0][1]):
            titles = list(map(_with_unit, titles, body.pop(0)[1]))
        require(body, f"{sheet.path} has no rows below its header.")
        numbers = [number for number, _ in body]

        def where(row: int) -> str:
            return f"{sheet.path}, row {numbers[row]}"

        by_column = zip(titles, zip(*(cells for _, cells in body), strict=True), strict=True)
        columns = [Column(heading_of(title), cells, where, delimiter) for title, cells in by_column]
        return cls(sheet.path, columns, layout)

    def __getitem__(self, role: str) -> Column:
        return self._roles[role][0]

    def get(self, role: str) -> Column | None:
        """The role's column, unless it is missing or empty."""
        return next(iter(self.every(role)), None)

    def every(self, role: str) -> list[Column]:
        return [column for column in self._roles.get(role, ()) if any(column.cells)]

    def has_spare(self, name: str) -> bool:
        return any(column.heading.name == name for column in self.spare)

    def set_aside(self, column: Column) -> None:
        """Count a column among those that have no effect."""
        for columns in self._roles.values():
            columns[:] = [other for other in columns if other is not column]
        self.spare.append(column)

    def refusal(self, column: Column, meaning: str, advice: str = "") -> InputError:
        return InputError(
            f"{self.path}: the column {column.title!r} seems to give {meaning}, and is not read. "
            f"{advice}{' ' if advice else ''}If it should have no effect, name it 'note {column.title}'."
        )

    def unmarked(self) -> list[Column]:
        """The spare columns that the user has not marked as notes."""
        return [column for column in self.spare if not NOTE.match(column.heading.words)]

    def refuse_unread(self) -> None:
        """Refuse each spare column that could change the table's meaning."""
        for column in self.unmarked():
            if self.layout.is_harmless(column.heading):
                continue
            for role in self.layout.roles_of(column.heading):
                self._refuse_rival(column, role)
            for unread in self.layout.unread:
                if unread.fits(column.heading) and not (unread.if_varied and len(set(column.cells)) == 1):
                    raise self.refusal(column, unread.meaning, unread.advice)

    def _refuse_rival(self, column: Column, role: str) -> None:
        chosen = self[role]
        require(chosen.heading.words != column.heading.words, f"{self.path} has two columns named {column.title}.")
        # `source` may be a road's start, or where its data came from.
        says_more = len(set(zip(chosen.cells, column.cells, strict=True))) > len(set(chosen.cells))
        doubtful = says_more and chosen.heading.name in VAGUE
        if role not in self.layout.labels or doubtful:
            raise self.refusal(column, f"what {chosen.title!r} gives")

    def list_spare(self) -> None:
        if self.spare:
            titles = [" ".join(column.title.split()) or "(no name)" for column in self.spare]
            notify(f"{self.path}: these columns have no effect: {listed(titles)}.")


def _find_header(sheet: Sheet, layout: Layout) -> tuple[str, list[str], Iterator[Line]]:
    missing = list(layout.required)
    for delimiter in DELIMITERS:
        lines = sheet.lines(delimiter)
        for _, titles in islice(lines, HEADER_WITHIN):
            if not _may_be_header(titles):
                continue
            roles = layout.assign([heading_of(title) for title in titles[:WIDEST_HEADER]])
            lacking = [role for role in layout.required if role not in roles]
            missing = min(missing, lacking, key=len)
            if not lacking:
                while delimiter == "," and not titles[-1]:  # a cell under no name may be half of a number
                    titles.pop()
                return delimiter, titles, lines
    raise MissingHeaderError(
        f"{sheet.path} needs a header with {', '.join(layout.required)}; it lacks {', '.join(missing)}."
    )


def _may_be_header(titles: list[str]) -> bool:
    """Under the wrong delimiter a whole header is one cell, and `a,b,40` is a road."""
    if len(titles) == 1:
        return not set(titles[0]) & set(DELIMITERS)
    return any(len(title) > 1 and not title[0].isdigit() for title in titles)


def _checked_rows(path: Path, delimiter: str, titles: list[str], lines: Iterator[Line]) -> Iterator[Line]:
    """Rows as wide as the header. Files that were joined end to end repeat their header."""
    width, header = len(titles), [folded(title) for title in titles]
    for number, cells in lines:
        if cells[0].casefold() == titles[0].casefold() and [folded(cell) for cell in cells[:width]] == header:
            continue
        if "\n" in "".join(cells):
            continued = [part for cell in cells for part in cell.split("\n")[1:]]
            require(
                all(len(part.split(delimiter)) < width for part in continued),
                f"{path}, row {number} opens a quote that runs on over the next rows. Close it.",
            )
        if len(cells) != width:
            require(
                not any(cells[width:]),
                f"{path}, row {number} has more cells than the header. Quote any value that holds a {delimiter!r}.",
            )
            cells = (cells + [""] * width)[:width]
        yield number, cells


def _holds_only_units(cells: list[str]) -> bool:
    given = [cell for cell in cells if cell not in ("", "-")]
    return len(given) < len(cells) and all(map(unit_of, given))


def _with_unit(title: str, cell: str) -> str:
    unit = unit_of(cell)
    return f"{title} ({unit.name})" if unit and unit != heading_of(title).unit else title
