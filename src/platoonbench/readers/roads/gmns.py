"""GMNS: a table of links, with its units, nodes and demand in files beside it."""

import re
from pathlib import Path

from platoonbench.errors import InputError
from platoonbench.readers.names import plain_id
from platoonbench.readers.roads.links import Roads
from platoonbench.readers.roads.measures import Measures
from platoonbench.readers.roads.nodes import PLACES, describe_nodes
from platoonbench.readers.tables.headings import Layout
from platoonbench.readers.tables.table import Table
from platoonbench.readers.tables.text import folded
from platoonbench.readers.tables.units import UNITS, Unit, unit_of
from platoonbench.world.settings import EnvSettings

COMPANIONS = ("config", "node", "demand")
CONFIG = Layout({"length": ["longlength(?:units?)?"], "speed": ["speed(?:units?)?"]}, required=("length",))
NODES = Layout(PLACES | {"zone": ["zoneid"], "type": ["nodetype"], "centroid": ["iscentroid"]}, required=("id",))


def is_gmns(table: Table) -> bool:
    return table["from"].heading.name == "fromnodeid"


def holds_gmns(path: Path) -> bool:
    """Whether a file's first lines name GMNS's columns."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return "fromnodeid" in re.sub(r"[ _.-]", "", folded(file.read(100_000)))


def companion(links: Path, kind: str) -> Path | None:
    """The file of this kind that belongs to `links`: `lima_node.csv` for `lima_link.csv`, or else `node.csv`."""
    prefix, _, suffix = links.name.lower().rpartition("link")
    beside = {path.name.lower(): path for path in sorted(links.parent.iterdir())}
    return beside.get(f"{prefix}{kind}{suffix}") or beside.get(f"{kind}.csv")


def measures_of(table: Table, settings: EnvSettings) -> Measures:
    units = _configured_units(companion(table.path, "config"))
    if any(column.heading.name.startswith("vdf") for column in table.every("time")):
        units["time"] = UNITS["minutes"]
    measures = Measures(table, settings, units)
    # Assignment tools repeat lengths and speeds in columns that state their units.
    for kind in ("length", "speed"):
        if any(column.heading.unit for column in measures.columns[kind]):
            measures.drop_if_unitless(kind)
    return measures


def _configured_units(path: Path | None) -> dict[str, Unit]:
    if not path:
        return {}
    table, units = Table.read(path, CONFIG), {}
    for kind in CONFIG.roles:
        if column := table.get(kind):
            unit = unit_of(column.cells[0])
            if not unit or unit.kind != kind:
                raise InputError(f"{table.where(0)}: {column.title} {column.cells[0]!r} is no known unit of {kind}.")
            units[kind] = unit
    return units


def add_nodes(roads: Roads) -> None:
    """Names, positions and zones. A zone's trips use its centroid, else the node of its id, else its first node."""
    path = companion(roads.path, "node")
    if not path:
        return
    table = Table.read(path, NODES)
    ids = [plain_id(node) for node in table["id"].filled().cells]
    describe_nodes(table, ids, roads)
    for column in filter(None, (table.get("type"), table.get("centroid"))):
        marks = ("centroid",) if column is table.get("type") else ("1", "true")
        roads.zones |= {node for node, cell in zip(ids, column.cells, strict=True) if folded(cell) in marks}
    if zones := table.get("zone"):
        linked = {node for link in roads.links for node in link[:2]}
        members = [(plain_id(zone), node) for zone, node in zip(zones.cells, ids, strict=True) if node in linked]
        for zone, node in sorted(members, key=lambda pair: (pair[1] not in roads.zones, pair[0] != pair[1])):
            if zone:
                roads.zone_nodes.setdefault(zone, node)
    table.list_spare()
