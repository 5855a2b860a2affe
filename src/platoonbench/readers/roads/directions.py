"""Which way each road of a table may be driven, if at all."""

import re
from collections.abc import Hashable, Sequence

import numpy as np

from platoonbench.arrays import Bools
from platoonbench.errors import InputError
from platoonbench.readers.roads.links import Link
from platoonbench.readers.tables.column import ANSWERS, NO, YES
from platoonbench.readers.tables.table import Table
from platoonbench.readers.tables.text import folded

FORWARD, BOTH, BACKWARD = 1, 0, -1
WAYS = {
    **dict.fromkeys(("1", "1.0", "forward", "fwd", "ft", "ab", "oneway", "one", "->", "→", "单向"), FORWARD),
    **{"directed": FORWARD, "undirected": BOTH},
    **dict.fromkeys(("0", "0.0", "both", "bothways", "b", "twoway", "two", "bidirectional", "<->", "↔", "双向"), BOTH),
    **dict.fromkeys(("-1", "-1.0", "backward", "reverse", "tf", "ba", "<-", "←"), BACKWARD),
}
ONE_WAY = WAYS | dict.fromkeys(YES, FORWARD) | dict.fromkeys((*NO, "reversible", "alternating"), BOTH)
TWO_WAY = dict.fromkeys(YES, BOTH) | dict.fromkeys(NO, FORWARD)
# In map extracts F and T are not false and true, but the end at which traffic enters.
FROM_OR_TO = {"b": BOTH, "f": FORWARD, "ft": FORWARD, "t": BACKWARD, "tf": BACKWARD}
STATES = ANSWERS | {"open": True, "active": True, "closed": False, "inactive": False, "blocked": False}
CLOSURES = ANSWERS | {"open": False, "closed": True}
MOTOR_USES = re.compile(r"all|auto|car|c|drive|motor.*|veh.*|.*truck.*|trk|hgv|freight|sov|hov.*")
OTHER_USES = re.compile(r"walk|w|ped.*|foot|bike|b|bicycle|bus|transit|rail.*|tram|aeroway|none")


def stated_ways(table: Table) -> list[int | None]:
    """Each row's direction, or None where it states none. Several columns must say the same."""
    stated = []
    if column := table.get("one_way"):
        lettered = {"b", "ft", "tf"} & {folded(cell) for cell in set(column.cells)}
        meanings, allowed = (FROM_OR_TO, "B, F or T") if lettered else (ONE_WAY, "yes, no or -1")
        stated.append((column, column.chosen(meanings, allowed)))
    if column := table.get("two_way"):
        stated.append((column, column.filled().chosen(TWO_WAY, "yes or no")))
    if column := table.get("direction"):
        stated.append((column, column.chosen(WAYS, "forward, backward or both")))
    if column := table.get("dir_flag"):
        # GMNS means by it the order of a link's shape points; files without `directed` use it for that.
        if stated:
            table.set_aside(column)
        else:
            stated.append((column, column.chosen({"1": FORWARD, "0": BOTH}, "1 or 0, without a column 'directed'")))

    ways: list[int | None] = [None] * table.rows
    for column, said in stated:
        for row, way in enumerate(said):
            if way is not None and ways[row] not in (None, way):
                raise InputError(f"{column.where(row)}: {stated[0][0].title} and {column.title} disagree.")
            ways[row] = ways[row] if way is None else way
    return ways


def closed_rows(table: Table) -> Bools:
    closed = np.zeros(table.rows, bool)
    for column in table.every("closed"):
        closed |= [answer is True for answer in column.chosen(CLOSURES, "yes or no")]
    for column in table.every("open"):
        closed |= [answer is False for answer in column.chosen(STATES, "open or closed")]
    for column in table.every("access"):
        closed |= column.parsed(lambda text, _: folded(text) in ("no", "false"))
    return closed


def rows_for_trucks(table: Table) -> list[bool]:
    """Footpaths, cycle lanes and railways are no roads. A use that may be either is refused."""
    column = table.get("uses")

    def for_trucks(text: str, where: str) -> bool:
        uses = [use for use in re.split(r"[\s,;|]+", folded(text)) if use]
        unknown = [use for use in uses if not OTHER_USES.fullmatch(use)]
        if unknown and not any(map(MOTOR_USES.fullmatch, unknown)):
            raise InputError(f"{where}: may trucks use a road for {text!r}? Write truck or auto if so, else none.")
        return bool(unknown) or not uses

    return column.parsed(for_trucks) if column else [True] * table.rows


def one_way_links(
    rows: Sequence[Link], ways: Sequence[int | None], usual: int, roads: Sequence[Hashable]
) -> list[Link]:
    """A link for each direction that may be driven. `usual` is the direction of rows that state none.

    A two-way row also serves the way back, unless another row gives that way a time of its own. `roads` keeps apart
    rows that join the same places but are known to be different roads.
    """
    links = [_turned(link) if way == BACKWARD else link for link, way in zip(rows, ways, strict=True)]
    given = {(*link[:2], road) for link, road in zip(links, roads, strict=True)}
    two_way = {(*link[:2], road) for link, road, way in zip(links, roads, ways, strict=True) if not way}
    backs = []
    for link, road, way in zip(links, roads, ways, strict=True):
        # Beside a road that is stated to be two-way, one that is stated to be one-way is another road.
        others = two_way if way == BOTH else given
        if (usual if way is None else way) == BOTH and (link.head, link.tail, road) not in others:
            backs.append(_turned(link))
    return links + backs


def _turned(link: Link) -> Link:
    return Link(link.head, link.tail, link.minutes, link.km)
