"""Wide tables: a row for each origin, and a column for each destination."""

import re
from dataclasses import dataclass
from itertools import islice

from platoonbench.errors import require
from platoonbench.readers.tables.column import PLACEHOLDERS, Column
from platoonbench.readers.tables.headings import heading_of
from platoonbench.readers.tables.text import DELIMITERS, HEADER_WITHIN, Line, Sheet, folded

MAX_CELLS = 4_000_000
TOTALS = ("total", "totals", "sum", "all", "grand total", "合计", "总计")
NOTHING = (*PLACEHOLDERS, "x")
# What people write in the corner: nothing, what the rows are, both axes, or what the cells hold.
CORNER = re.compile(r"(unnamed 0|(from|origin|o)( \w+)*|zone|taz|hub|city|node|id|name|distance|time|trips|demand|)")
ROWS_ARE_DESTINATIONS = re.compile(r"(to|dest|destination|d)( \w+)*")


@dataclass(frozen=True)
class Matrix:
    """The cells that are not empty, one a row. The values' heading is the matrix's corner."""

    origins: Column
    destinations: Column
    values: Column
    strays: list[str]  # names along one side only


def find_matrix(sheet: Sheet, square: bool) -> Matrix | None:
    """A `square` one has the same names along both sides. Any other is known by its corner and its numbers."""
    for delimiter in DELIMITERS:
        lines = sheet.lines(delimiter)
        # Only the first wide row can be its header: further down, three rows of a list may look like a matrix.
        header = next((cells for _, cells in islice(lines, HEADER_WITHIN) if _is_wide(cells)), [])
        first = next(lines, None)
        if not (header and first):
            continue
        if len(first[1]) == len(header) + 1 and first[1][-1]:  # R leaves the corner out
            header = ["", *header]
        while not header[-1]:
            header.pop()
        if all(header[1:]) and _may_begin(header, first[1], square):
            body = [first, *islice(lines, len(header) + 1 if square else None)]
            if not square or _names([cells[0] for _, cells in body]) == _names(header[1:]):
                return _matrix(sheet, delimiter, header, [*body, *lines])
    return None


def _is_wide(cells: list[str]) -> bool:
    return sum(map(bool, cells[1:])) > 1


def _may_begin(header: list[str], first: list[str], square: bool) -> bool:
    if not first[0] or 2 * sum(map(_is_value, first[1:])) < len(first) - 1:
        return False
    repeated = _name(first[0]) in _names(header[1:])
    if square:
        return repeated
    corner = heading_of(header[0])
    crossed = not corner.words or bool(corner.unit) or bool(re.search(r"[\\/]", header[0]))
    numbered = all(name.isdecimal() for name in _names(header[1:]))
    return crossed or ((numbered or repeated) and bool(CORNER.fullmatch(corner.words)))


def _is_value(cell: str) -> bool:
    return not cell or folded(cell) in NOTHING or bool(re.match(r"-?[\d.,∞]|inf", folded(cell)))


def _name(cell: str) -> str:
    return folded(cell).removesuffix(".0")


def _names(cells: list[str]) -> set[str]:
    return set(map(_name, cells)) - set(TOTALS)


def _matrix(sheet: Sheet, delimiter: str, header: list[str], body: list[Line]) -> Matrix:
    path = sheet.path
    require(len(header) * len(body) <= MAX_CELLS, f"{path} has over {MAX_CELLS:,} cells. List its pairs, one a row.")
    for side, names in (("columns", header[1:]), ("rows", [cells[0] for _, cells in body])):
        seen: set[str] = set()
        for name in names:
            require(folded(name) not in seen, f"{path} has two {side} for {name!r}.")
            seen.add(folded(name))
    spelled = {_name(cells[0]): cells[0] for _, cells in body}
    header = [header[0], *(spelled.get(_name(name), name) for name in header[1:])]
    places = [place for place, name in enumerate(header) if place and folded(name) not in TOTALS]
    numbers, origins, destinations, values = [], [], [], []
    for number, cells in body:
        require(not any(cells[len(header) :]), f"{path}, row {number} has more cells than the header.")
        if folded(cells[0]) not in TOTALS:
            given = [at for at in places if at < len(cells) and cells[at] and cells[at].lower() not in NOTHING]
            numbers += [number] * len(given)
            origins += [cells[0]] * len(given)
            destinations += [header[at] for at in given]
            values += [cells[at] for at in given]
    require(values, f"{path} has no numbers below its header.")

    def where(cell: int) -> str:
        return f"{path}, row {numbers[cell]}"

    corner = heading_of(header[0])
    if ROWS_ARE_DESTINATIONS.fullmatch(corner.words):
        origins, destinations = destinations, origins
    ends = Column(heading_of("the origin"), origins, where), Column(heading_of("the destination"), destinations, where)
    return Matrix(*ends, Column(corner._replace(title="a cell"), values, where, delimiter), _strays(header, body))


def _strays(header: list[str], body: list[Line]) -> list[str]:
    columns = [name for name in header[1:] if _name(name) not in TOTALS]
    rows = [cells[0] for _, cells in body if _name(cells[0]) not in TOTALS]
    # A triangle leaves out the first row and the last column, or the other way round.
    if len(rows) > 1 and (columns[1:] == rows[:-1] or rows[1:] == columns[:-1]):
        return []
    return sorted(set(rows) ^ set(columns))
