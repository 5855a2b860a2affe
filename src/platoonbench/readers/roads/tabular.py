"""Roads in CSV: a list of them, or a matrix."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np

from platoonbench.errors import require
from platoonbench.readers.names import plain_id, refuse_near_namesakes
from platoonbench.readers.notices import listed
from platoonbench.readers.roads import gmns
from platoonbench.readers.roads.directions import (
    BOTH,
    FORWARD,
    closed_rows,
    one_way_links,
    rows_for_trucks,
    stated_ways,
)
from platoonbench.readers.roads.layout import ROADS
from platoonbench.readers.roads.links import Link, Roads, in_degrees
from platoonbench.readers.roads.measures import Measures
from platoonbench.readers.roads.nodes import positions_in
from platoonbench.readers.tables.column import DURATION, Column
from platoonbench.readers.tables.headings import heading_of
from platoonbench.readers.tables.matrix import Matrix, find_matrix
from platoonbench.readers.tables.table import MissingHeaderError, Table
from platoonbench.readers.tables.text import Sheet
from platoonbench.readers.tables.units import UNITS
from platoonbench.world.settings import EnvSettings

TELLING = re.compile(r"one[ _-]?way|directed|(?:for|back)wards?|->|<-|[→←]|单[向行]|closed|blocked|no (?:trucks?|hgv)")
OSMNX_UNITS = {"time": UNITS["seconds"], "length": UNITS["m"], "speed": UNITS["kph"]}


def read_csv_roads(sheet: Sheet, settings: EnvSettings) -> Roads:
    if matrix := find_matrix(sheet, square=True):
        return _matrix_roads(sheet.path, matrix, settings)
    try:
        table = Table.read(sheet, ROADS)
    except MissingHeaderError:
        if matrix := find_matrix(sheet, square=False):
            return _matrix_roads(sheet.path, matrix, settings)
        raise
    refuse_unread(table)
    _refuse_near_namesakes(table)
    if gmns.is_gmns(table):
        roads = roads_in(table, gmns.measures_of(table, settings), usual=FORWARD)
        gmns.add_nodes(roads)
        roads.demand = gmns.companion(roads.path, "demand")
    elif table.has_spare("osmid") and table["from"].heading.name == "u":
        roads = roads_in(table, Measures(table, settings, OSMNX_UNITS), usual=FORWARD, by_length=True)
    else:
        roads = roads_in(table, Measures(table, settings, {}), usual=BOTH)
    for end in ("from", "to"):
        positions = positions_in(table, _ids(table[end]), f"{end}_x", f"{end}_y")
        roads.positions |= positions
        roads.geographic &= in_degrees(positions)
    table.list_spare()
    return roads


def refuse_unread(table: Table) -> None:
    """Whatever its name, a column matters if it calls roads one-way or closed, or holds times or speeds."""
    table.refuse_unread()
    for column in table.unmarked():
        texts = {text.lower() for text in set(column.cells)} - {""}
        if any(map(TELLING.fullmatch, texts)):
            raise table.refusal(column, "one-way or closed roads", "Name it direction or closed to have it read.")
        unit = column.unit_of_cells()
        timed = (unit and unit.kind != "length") or (texts and all(map(DURATION.fullmatch, texts)))
        if timed and not table.layout.is_harmless(column.heading):
            raise table.refusal(column, "a time or a speed", "Name it time or speed to have it read.")


def roads_in(table: Table, measures: Measures, usual: int, by_length: bool = False) -> Roads:
    """`usual` is the direction of rows that state none.

    With `by_length`, two rows are the two directions of one road only if they are equally long, as in OSMnx.
    """
    minutes, km = measures.minutes_and_km()
    minutes[closed_rows(table) | np.isinf(km)] = np.inf
    rows = list(map(Link, _ids(table["from"]), _ids(table["to"]), minutes.tolist(), km.tolist()))
    ways = stated_ways(table)
    kept = np.flatnonzero(rows_for_trucks(table)).tolist()
    same: Sequence[Hashable] = km[kept].round(3).tolist() if by_length else [None] * len(kept)
    return Roads(table.path, one_way_links([rows[row] for row in kept], [ways[row] for row in kept], usual, same))


def _ids(column: Column) -> list[str]:
    return column.filled().parsed(lambda text, _: plain_id(text))


def _refuse_near_namesakes(table: Table) -> None:
    rows = table["to"].first_rows() | table["from"].first_rows()
    refuse_near_namesakes({plain_id(name): table.where(rows[name]) for name in sorted(rows, key=rows.__getitem__)})


def _matrix_roads(path: Path, matrix: Matrix, settings: EnvSettings) -> Roads:
    """Each cell is one direction, and 0 is no road. A matrix that fills only one of its halves is two-way."""
    require(not matrix.strays, f"{path} names {listed(matrix.strays)} along only one of its sides.")
    corner = matrix.values.heading
    kind = next((kind for kind in ("time", "length") if kind in ROADS.roles_of(corner)), "weight")
    named = heading_of(kind)._replace(title=corner.title, unit=corner.unit, aside=corner.aside)
    columns = [
        Column(heading_of("from"), matrix.origins.cells, matrix.values.where),
        Column(heading_of("to"), matrix.destinations.cells, matrix.values.where),
        Column(named, matrix.values.cells, matrix.values.where, matrix.values.delimiter),
    ]
    table = Table(path, columns, ROADS)
    _refuse_near_namesakes(table)
    cells = roads_in(table, Measures(table, settings, {}), usual=FORWARD).links
    links = [link for link in cells if link.minutes > 0 and link.tail != link.head]
    require(links, f"{path} holds no road between two places.")
    # A zero in the other half says that there is no way back, and an empty cell says nothing.
    filled = {link[:2] for link in cells}
    halved = not any((link.head, link.tail) in filled for link in links)
    return Roads(path, one_way_links(links, [None] * len(links), BOTH if halved else FORWARD, [None] * len(links)))
