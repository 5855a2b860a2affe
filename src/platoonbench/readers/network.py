"""The network that an environment's settings name."""

from pathlib import Path

from platoonbench.errors import require
from platoonbench.readers.graphml import read_graphml_roads
from platoonbench.readers.joining import join_links, quickest_links, refuse_distortion, rounded
from platoonbench.readers.roads import Roads, read_csv_roads
from platoonbench.readers.table import HubNames, Table
from platoonbench.readers.tntp import read_tntp_positions, read_tntp_roads
from platoonbench.world.network import Network
from platoonbench.world.settings import MAX_HUBS, EnvSettings

DATA = Path(__file__).parents[1] / "world" / "data"
READERS = {".tntp": read_tntp_roads, ".graphml": read_graphml_roads, ".xml": read_graphml_roads}


def load_network(settings: EnvSettings) -> Network:
    if settings.roads:
        roads_file, hubs_file = Path(settings.roads), settings.hubs
    else:
        roads_file, hubs_file = DATA / settings.network / "roads.csv", str(DATA / settings.network / "hubs.csv")
    roads = READERS.get(roads_file.suffix.lower(), read_csv_roads)(roads_file, settings)
    if settings.nodes:
        roads.positions = read_tntp_positions(Path(settings.nodes))
        roads.geographic = all(abs(x) <= 180 and abs(y) <= 90 for x, y in roads.positions.values())
    links = quickest_links(roads.links)
    nodes = {node for road in links for node in road[:2]}
    names = _read_hubs(Path(hubs_file), nodes, roads) if hubs_file else {node: [] for node in nodes}
    require(
        len(names) <= MAX_HUBS,
        f"{hubs_file or roads_file} has {len(names):,} hubs; the limit is {MAX_HUBS:,}. Name fewer in env.hubs=FILE.",
    )
    if len(names) < len(nodes):
        direct = [road for road in links if road.tail in names and road.head in names]
        links = quickest_links([*direct, *join_links(links, names, roads.zones)])
        for hub in sorted(set(names) - {hub for road in links for hub in road[:2]}):
            require(False, f"{hubs_file}: no road joins {hub!r} to another hub.")
    require(links, f"{roads_file} holds no road between two places.")
    network = Network(rounded(links), names, roads.positions, roads.geographic, roads.zones)
    if settings.roads:
        refuse_distortion(network, links, str(roads_file))
    return network


def _read_hubs(path: Path, nodes: set[str], roads: Roads) -> dict[str, list[str]]:
    """Each hub's names. Positions that the file gives replace those in `roads`."""
    table, known = Table(path, ("id",), ("name", "namezh", "lat", "lon")), HubNames(nodes, {})
    names: dict[str, list[str]] = {}
    positions = {}
    latitudes, longitudes = (table.numbers(column, optional=True, signed=True) for column in ("lat", "lon"))
    for row, lat, lon in zip(table.rows, latitudes, longitudes, strict=True):
        hub = known.find(row["id"], row.where)
        require(hub not in names, f"{row.where}: hub {hub!r} is listed twice.")
        names[hub] = list(filter(None, (row.get("name"), row.get("namezh"))))
        if lat is not None and lon is not None:
            require(abs(lat) <= 90 and abs(lon) <= 180, f"{row.where}: ({lat}, {lon}) is no latitude and longitude.")
            positions[hub] = lon, lat
    if positions:
        roads.positions, roads.geographic = (roads.positions if roads.geographic else {}) | positions, True
    return names
