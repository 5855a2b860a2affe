"""GraphML, as networkx and OSMnx save it."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx

from platoonbench.errors import InputError, require
from platoonbench.readers.roads import Roads, link, missing_units, units
from platoonbench.readers.table import measure, read_text
from platoonbench.world.settings import EnvSettings

TIMES = ("minutes", "travel_time", "time")
LENGTHS = ("km", "length", "distance", "weight")
OSMNX_UNITS = {"travel_time": "seconds", "length": "m"}


def read_graphml_roads(path: Path, settings: EnvSettings) -> Roads:
    try:
        graph: Any = nx.parse_graphml(read_text(path).lstrip())
    except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise error if isinstance(error, InputError) else InputError(f"{path} is not GraphML: {error}.") from None
    edges = [(a, b, graph.graph.get("edge_default", {}) | data) for a, b, data in graph.to_directed().edges(data=True)]
    present = {name for _, _, data in edges for name in data}
    time, length = (next((name for name in names if name in present), "") for names in (TIMES, LENGTHS))
    require(time or length, f"{path}: edges need one of the attributes {', '.join(TIMES + LENGTHS)}.")
    stated = {"minutes": "minutes", "km": "km"} | (OSMNX_UNITS if "osmid" in present or _by_osmnx(graph) else {})
    to_minutes, to_km = units(path, settings, stated.get(time), stated.get(length))
    # Times that the file gives are set aside only if the user asks for its lengths.
    if not (time and to_minutes) and not (length and to_km and (settings.length_unit or not time)):
        raise missing_units(path)

    links = []
    for tail, head, data in edges:
        where = f"{path}, edge {tail} to {head}"
        minutes, km = (
            measure(str(data[name]), f"{where}: {name}") * factor if factor and name in data else None
            for name, factor in ((time, to_minutes), (length, to_km))
        )
        require(minutes is not None or km is not None, f"{where} has no {' or '.join(filter(None, (time, length)))}.")
        links.append(link(tail, head, minutes, km, settings))

    x, y = ("lon", "lat") if nx.get_node_attributes(graph, "lat") else ("x", "y")
    try:
        positions = {node: (float(at[x]), float(at[y])) for node, at in graph.nodes(data=True) if x in at and y in at}
    except ValueError as error:
        raise InputError(f"{path}: a node's {x} or {y} is not a number ({error}).") from error
    return Roads(links, positions, geographic=x == "lon" or "4326" in str(graph.graph.get("crs")))


def _by_osmnx(graph: Any) -> bool:
    return str(graph.graph.get("created_with")).lower().startswith("osmnx")
