"""The TNTP formats of transport research: links, node positions and trips."""

import re
from collections.abc import Iterator
from pathlib import Path

from platoonbench.errors import require
from platoonbench.readers.roads import Roads, link, missing_units, units
from platoonbench.readers.table import measure, read_text
from platoonbench.world.settings import EnvSettings

TIME_UNITS = {"seconds": "s|secs?|seconds?", "minutes": "mins?|minutes?", "hours": "h|hrs?|hours?"}
LENGTH_UNITS = {"m": "m|meters?|metres?", "km": "km|kilomet\\w+", "feet": "ft|feet", "miles": "mi|miles?"}


def _split(path: Path) -> tuple[dict[str, str], str, list[tuple[str, str]]]:
    """The metadata by tag, the text that names columns, and each line of data with its place."""
    tags, headers, lines = {}, "", []
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if tag := re.match(r"<([^>]*)>(.*)", line):
            tags[tag[1].upper()] = tag[2].strip()
        elif line.startswith("~"):
            headers += f"{line}\n"
        elif line:
            lines.append((f"{path}, row {number}", line))
    return tags, f"{tags.get('ORIGINAL HEADER', '')}\n{headers}".lower(), lines


def _stated(headers: str, column: str, spellings: dict[str, str]) -> str | None:
    found = (unit for unit, words in spellings.items() if re.search(rf"({column})\s*[(\[]({words})[)\]]", headers))
    return next(found, None)


def _node(text: str, where: str) -> str:
    return str(round(measure(text, f"{where}: a node")))


def read_tntp_roads(path: Path, settings: EnvSettings) -> Roads:
    tags, headers, lines = _split(path)
    stated = _stated(headers, "time|fftt", TIME_UNITS), _stated(headers, "length", LENGTH_UNITS)
    to_minutes, to_km = units(path, settings, *stated)
    links = []
    for where, line in lines:
        cells = line.replace(";", " ").split()
        require(len(cells) >= 5, f"{where}: a link needs two nodes, a capacity, a length and a free-flow time.")
        length, time = measure(cells[3], f"{where}: the length"), measure(cells[4], f"{where}: the time")
        if not (to_minutes or to_km):
            raise missing_units(path)
        ends = _node(cells[0], where), _node(cells[1], where)
        links.append(link(*ends, to_minutes and time * to_minutes, to_km and length * to_km, settings))
    expected = measure(tags.get("NUMBER OF LINKS", str(len(links))), f"{path}: <NUMBER OF LINKS>")
    require(len(links) == expected, f"{path} holds {len(links):,} links, but its header says {expected:,.0f}.")
    first_through = measure(tags.get("FIRST THRU NODE", "0"), f"{path}: <FIRST THRU NODE>")
    return Roads(links, zones={node for road in links for node in road[:2] if int(node) < first_through})


def read_tntp_positions(path: Path) -> dict[str, tuple[float, float]]:
    positions = {}
    for where, line in _split(path)[2]:
        if not line.lower().startswith("node"):
            found = re.fullmatch(r"(\d+)\s+(-?[\d.]+(?:[eE][-+]?\d+)?)\s+(-?[\d.]+(?:[eE][-+]?\d+)?)[\s;]*", line)
            require(found, f"{where}: expected a node with its X and Y.")
            assert found
            positions[_node(found[1], where)] = float(found[2]), float(found[3])
    require(positions, f"{path} holds no nodes.")
    return positions


def read_tntp_trips(path: Path) -> Iterator[tuple[str, str, str, float]]:
    """Each entry's place, origin, destination and flow."""
    tags, _, lines = _split(path)
    origin, total = None, 0.0
    for where, line in lines:
        if opening := re.match(r"origin\s*(\d+)", line, re.IGNORECASE):
            origin, line = _node(opening[1], where), line[opening.end() :]
        for entry in filter(str.strip, line.split(";")):
            destination, colon, flow = map(str.strip, entry.partition(":"))
            require(origin and colon, f"{where}: expected 'Origin N', then 'destination : flow;'.")
            total += (amount := measure(flow, f"{where}: the flow"))
            yield where, str(origin), _node(destination, where), amount
    expected = measure(tags.get("TOTAL OD FLOW", str(total)), f"{path}: <TOTAL OD FLOW>")
    require(
        abs(total - expected) <= 0.01 * expected,
        f"{path} holds a flow of {total:,.1f}, but its header says {expected:,.1f}. Is it cut short?",
    )
