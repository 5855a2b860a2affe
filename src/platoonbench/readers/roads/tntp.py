"""The TNTP formats of transport research: links, node positions and trips."""

import math
import re
from collections.abc import Iterator

from platoonbench.errors import InputError, require
from platoonbench.readers.notices import notify
from platoonbench.readers.roads.links import FOREVER, Link, Position, Roads, file_unit, refuse_idle_unit
from platoonbench.readers.tables.column import measure
from platoonbench.readers.tables.text import Sheet
from platoonbench.readers.tables.units import FACTORS, Unit, unit_of
from platoonbench.world.settings import EnvSettings

OPENING = re.compile(
    r"^\s*(<(NUMBER OF|FIRST THRU|TOTAL OD|END OF META)|~\s*(init|tail)|Origin\s+\d+\s*$)", re.IGNORECASE | re.MULTILINE
)
NUMBER = r"(-?[\d.]+(?:[eE][-+]?\d+)?)"


def is_tntp(sheet: Sheet) -> bool:
    return sheet.path.suffix.lower() == ".tntp" or bool(OPENING.search(sheet.text[:5000]))


def _split(sheet: Sheet) -> tuple[dict[str, str], str, list[tuple[str, str]]]:
    """The metadata by tag, the text that names columns, and each line of data with its place."""
    tags, headers, lines = {}, "", []
    for number, line in enumerate(map(str.strip, sheet.text.splitlines()), 1):
        if tag := re.match(r"<([^>]*)>(.*)", line):
            tags[tag[1].upper()] = tag[2].strip()
        elif line.startswith("~"):
            headers += f"{line}\n"
        elif line:
            lines.append((f"{sheet.path}, row {number}", line))
    return tags, f"{tags.get('ORIGINAL HEADER', '')}\n{headers}".lower(), lines


def _stated(headers: str, column: str, kind: str) -> Unit | None:
    """The unit after a column's name, as in `Length (ft)` or `length_km`."""
    units = (unit_of(word) for word in re.findall(rf"(?:{column})(?:\s*[(\[]|_| in )\s*([a-z]+)", headers))
    return next((unit for unit in units if unit and unit.kind == kind), None)


def _node(text: str, where: str) -> str:
    return str(round(measure(text, f"{where}: a node")))


def read_tntp_roads(sheet: Sheet, settings: EnvSettings) -> Roads:
    path, (tags, headers, lines) = sheet.path, _split(sheet)
    require(
        not re.search(r"^~\s*(init|tail|from)((?!length).)*(time|fftt).*length", headers, re.MULTILINE),
        f"{path} names its time before its length. TNTP's order is: two nodes, capacity, length, free-flow time.",
    )
    time_unit = file_unit(path, settings, "time", _stated(headers, "time|fftt", "time"))
    length_unit = file_unit(path, settings, "length", _stated(headers, "length", "length"))
    refuse_idle_unit(path, settings, "speed")
    # Times are set aside only if the user asks for the lengths.
    if not (time_unit or settings.length_unit):
        raise InputError(
            f"{path} does not state its units. Set env.time_unit ({', '.join(FACTORS['time'])}) to use its travel "
            f"times, and env.length_unit ({', '.join(FACTORS['length'])}) to use its lengths."
        )
    if not (time_unit and length_unit):
        kind = "length" if time_unit else "time"
        notify(f"{path}: its {kind}s have no effect, as env.{kind}_unit is not set. They follow from env.speed.")

    links = []
    for where, line in lines:
        cells = line.replace(";", " ").split()
        require(len(cells) >= 5, f"{where}: a link needs two nodes, a capacity, a length and a free-flow time.")
        length = measure(cells[3], f"{where}: the length", endless=True)
        time = measure(cells[4], f"{where}: the time", endless=True)
        km = length * length_unit.factor if length_unit else math.nan
        minutes = time * time_unit.factor if time_unit else km * 60 / settings.speed
        km = km if length_unit else minutes * settings.speed / 60
        closed = math.isinf(length) or math.isinf(time)
        links.append(Link(_node(cells[0], where), _node(cells[1], where), FOREVER if closed else minutes, km))
    expected = measure(tags.get("NUMBER OF LINKS", str(len(links))), f"{path}: <NUMBER OF LINKS>")
    require(len(links) == expected, f"{path} holds {len(links):,} links, but its header says {expected:,.0f}.")
    first_through = measure(tags.get("FIRST THRU NODE", "0"), f"{path}: <FIRST THRU NODE>")
    return Roads(path, links, zones={node for link in links for node in link[:2] if int(node) < first_through})


def read_tntp_positions(sheet: Sheet) -> dict[str, Position]:
    """Nothing, if the file is some other table of nodes."""
    if not is_tntp(sheet) and not re.match(r"\s*node\s+x\s+y[\s;]*\n", sheet.text, re.IGNORECASE):
        return {}
    positions = {}
    for where, line in _split(sheet)[2]:
        if not line.lower().startswith("node"):
            if not (found := re.fullmatch(rf"(\d+)\s+{NUMBER}\s+{NUMBER}[\s;]*", line)):
                raise InputError(f"{where}: expected a node with its X and Y.")
            x, y = (measure(text, f"{where}: a position", signed=True) for text in found.groups()[1:])
            positions[_node(found[1], where)] = x, y
    require(positions, f"{sheet.path} holds no nodes.")
    return positions


def read_tntp_trips(sheet: Sheet) -> Iterator[tuple[str, str, str, float]]:
    """Each entry's place, origin, destination and flow."""
    path, (tags, _, lines) = sheet.path, _split(sheet)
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
