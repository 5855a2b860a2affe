"""GraphML, as networkx and OSMnx save it. Its edges are read as a table of roads."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx

from platoonbench.errors import InputError, require
from platoonbench.readers.roads.directions import BOTH, FORWARD
from platoonbench.readers.roads.layout import ROADS
from platoonbench.readers.roads.links import Roads, in_degrees
from platoonbench.readers.roads.measures import Measures
from platoonbench.readers.roads.nodes import PLACES, describe_nodes
from platoonbench.readers.roads.tabular import OSMNX_UNITS, refuse_unread, roads_in
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.headings import Layout, heading_of
from platoonbench.readers.tables.table import Table
from platoonbench.world.settings import KM_PER_HOUR, EnvSettings

Attributes = dict[str, Any]


def read_graphml_roads(path: Path, text: str, settings: EnvSettings) -> Roads:
    try:
        graph: Any = nx.parse_graphml(text.lstrip())
    except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not GraphML: {error}.") from None
    edges = [_edge(graph, *edge) for edge in graph.edges(data=True)]
    require(edges, f"{path} holds no road between two places.")
    from_osm = "osmid" in edges[0] or str(graph.graph.get("created_with")).lower().startswith("osmnx")
    if from_osm:
        _fill_speed_limits(edges)

    table = _table(path, edges, ROADS, lambda row: f"{path}, edge {edges[row]['from']} to {edges[row]['to']}")
    refuse_unread(table)
    measures = Measures(table, settings, OSMNX_UNITS if from_osm else {})
    if measures.columns["time"] and measures.columns["length"]:
        # Times are set aside only if the user asks for the lengths.
        measures.drop_if_unitless("time" if settings.length_unit else "length")
    roads = roads_in(table, measures, usual=FORWARD if graph.is_directed() else BOTH, by_length=from_osm)
    table.list_spare()

    ids = list(graph.nodes)
    nodes = [data | {"id": node} for node, data in graph.nodes(data=True)]
    describe_nodes(_table(path, nodes, Layout(PLACES, ("id",)), lambda row: f"{path}, node {ids[row]}"), ids, roads)
    stated = "4326" in str(graph.graph.get("crs")) or any("lat" in node for node in nodes)
    roads.geographic = stated and in_degrees(roads.positions)
    return roads


def _edge(graph: Any, tail: str, head: str, data: Attributes) -> Attributes:
    # OSMnx records the direction of an undirected graph's one-way streets in `from` and `to`.
    if not graph.is_directed() and (str(data.get("from")), str(data.get("to"))) == (head, tail):
        tail, head = head, tail
    given = graph.graph.get("edge_default", {}) | data
    return {name: value for name, value in given.items() if name != "id"} | {"from": tail, "to": head}


def _table(path: Path, rows: list[Attributes], layout: Layout, where: Callable[[int], str]) -> Table:
    names = dict.fromkeys(name for row in rows for name in row)
    columns = [Column(heading_of(name), [_text(row.get(name, "")) for row in rows], where) for name in names]
    return Table(path, columns, layout)


def _text(value: Any) -> str:
    return "" if str(value) == "nan" else str(value).strip()


def _fill_speed_limits(edges: list[Attributes]) -> None:
    """Turn `maxspeed` into km/h. Most streets carry none, and take the mean of their class, or else of all."""
    limits, by_class = [], defaultdict(list)
    for edge in edges:
        found = re.findall(r"(?<![\w:.])(\d+(?:\.\d+)?) ?(mph)?", str(edge.get("maxspeed", "")))
        limits.append(fmean(float(value) * KM_PER_HOUR[unit or "kph"] for value, unit in found) if found else None)
        if limits[-1]:
            by_class[str(edge.get("highway"))].append(limits[-1])
    usual = {name: fmean(values) for name, values in by_class.items()}
    for edge, limit in zip(edges, limits, strict=True):
        guess = usual.get(str(edge.get("highway"))) or (fmean(usual.values()) if usual else None)
        edge["maxspeed"] = f"{speed!r} km/h" if (speed := limit or guess) else ""
