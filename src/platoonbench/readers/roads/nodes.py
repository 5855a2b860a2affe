"""Tables of hubs or nodes: their ids, names and positions."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path

from platoonbench.errors import InputError, require
from platoonbench.readers.names import HubNames
from platoonbench.readers.roads.links import Position, Roads, in_degrees
from platoonbench.readers.roads.tntp import read_tntp_positions
from platoonbench.readers.tables.column import ANSWERS
from platoonbench.readers.tables.headings import LABEL, PLACE, Layout, Unread
from platoonbench.readers.tables.table import Table
from platoonbench.readers.tables.text import Sheet

DEGREES = "(?:deg|degrees|dd|wgs84)?"
NAME = f"{PLACE}name(?:en)?|label|名称"
PLACES = {
    "id": ["id", f"(?:hub|node){LABEL}|osmid", f"(?=.){PLACE}{LABEL}|编号", NAME],
    "name": [NAME, "city|town"],
    "name_zh": ["name(?:zh|cn)|中文名"],
    "lon": [f"{PLACE}(?:gps)?(?:lon|lng|long|longitude){DEGREES}|经度"],
    "lat": [f"{PLACE}(?:gps)?(?:lat|latitude){DEGREES}|纬度"],
    "x": ["(?:pos|coord)?x(?:coord|coordinate|pos)?|easting"],
    "y": ["(?:pos|coord)?y(?:coord|coordinate|pos)?|northing"],
}
HUBS = Layout(
    roles=PLACES | {"is_hub": ["ishub|(?:is)?(?:active|open|enabled|selected)|canwait"]},
    required=("id",),
    labels=("id", "name", "name_zh"),
    unread=(
        Unread(
            "wait|waiting|dwell|capacity|opens?|opening|closes?|closed|closing|hours|minutes|time",
            "a limit on waiting there",
            "All hubs are alike and always open.",
        ),
    ),
)
POSITION = Unread("coord[a-z]*|position|pos|geometry|geom|wkt|gps|lat[a-z]*|lon|lng|longitude", "positions")


def read_hubs(path: Path, nodes: Collection[str], roads: Roads, quiet: bool = False) -> set[str]:
    """The nodes that the file lists. Their names and positions go into `roads`."""
    table = Table.read(path, HUBS)
    table.refuse_unread()
    _refuse_unread_marks(table)
    ids = HubNames(nodes, roads.names, "node").find_all(table["id"])
    seen: set[str] = set()
    for row, hub in enumerate(ids):
        require(hub not in seen, f"{table.where(row)}: hub {hub!r} is listed twice.")
        seen.add(hub)
    describe_nodes(table, ids, roads)
    if not quiet:
        table.list_spare()
    if marks := table.get("is_hub"):
        return {hub for hub, marked in zip(ids, marks.filled().chosen(ANSWERS, "yes or no"), strict=True) if marked}
    return seen


def _refuse_unread_marks(table: Table) -> None:
    """A file may list other nodes too, and say in a column which are hubs."""
    for column in table.unmarked():
        texts = {text.lower() for text in column.cells}
        marks = column.heading.name == "hub" and texts <= {"", *ANSWERS}
        if len(texts) > 1 and (marks or "hub" in texts):
            raise table.refusal(column, "which rows are hubs", "Use a column is_hub, with yes or no.")


def read_nodes(path: Path, nodes: Collection[str], roads: Roads) -> None:
    """Put the file's positions and names into `roads`. It may also list nodes that no road reaches."""
    sheet = Sheet(path)
    if positions := read_tntp_positions(sheet):
        roads.place(positions, in_degrees(positions))
        ids = list(positions)
    else:
        table, known = Table.read(sheet, Layout(PLACES, required=("id",))), HubNames(nodes, {})
        ids = table["id"].filled().parsed(lambda text, _: [*known.matches(text), text][0])
        require(table.get("x") or table.get("lon"), f"{path} needs the columns lat and lon, or x and y.")
        describe_nodes(table, ids, roads)
        table.list_spare()
    require(set(ids) & set(nodes), f"env.nodes applies to nothing: {path} names no node of {roads.path}.")


def describe_nodes(table: Table, ids: Sequence[str], roads: Roads) -> None:
    names = [column.cells for column in (table.get("name"), table.get("name_zh")) if column]
    for node, *given in zip(ids, *names, strict=True):
        if any(given):
            roads.names[node] = list(filter(None, given))
    degrees, plane = positions_in(table, ids, "lon", "lat"), positions_in(table, ids, "x", "y")
    for row, node in enumerate(ids):
        if node in degrees and not in_degrees({node: degrees[node]}):
            raise InputError(f"{table.where(row)}: {degrees[node][::-1]} is no latitude and longitude.")
    roads.place(degrees or plane, in_degrees(degrees or plane))
    for column in () if degrees or plane else table.unmarked():
        if POSITION.fits(column.heading):
            raise table.refusal(column, POSITION.meaning, "Give them in two columns, lat and lon.")


def positions_in(table: Table, ids: Sequence[str], x_role: str, y_role: str) -> dict[str, Position]:
    x, y = table.get(x_role), table.get(y_role)
    if not (x and y):
        if half := x or y:
            raise table.refusal(half, "half of a position", f"Add the column {y_role if x else x_role}.")
        return {}
    positions = {}
    for row, at in enumerate(zip(x.numbers(signed=True).tolist(), y.numbers(signed=True).tolist(), strict=True)):
        if math.isnan(at[0]) != math.isnan(at[1]):
            raise InputError(f"{table.where(row)} gives only one of {x.title} and {y.title}.")
        if not math.isnan(at[0]):
            positions[ids[row]] = at
    return positions
