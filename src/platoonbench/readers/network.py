"""The network that an environment's settings name."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.errors import InputError, require
from platoonbench.readers.hubs.graph import Graph
from platoonbench.readers.hubs.joining import join_links
from platoonbench.readers.hubs.picking import pick_hubs
from platoonbench.readers.inputs import roads_file
from platoonbench.readers.names import HubNames
from platoonbench.readers.notices import listed, notify
from platoonbench.readers.roads.links import Roads, usable_links
from platoonbench.readers.roads.nodes import read_hubs, read_nodes
from platoonbench.readers.roads.tabular import read_csv_roads
from platoonbench.readers.roads.tntp import is_tntp, read_tntp_roads
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.text import Sheet
from platoonbench.world.network import Edge, Network, whole_minutes
from platoonbench.world.settings import MAX_HUBS, EnvSettings

DATA = Path(__file__).parents[1] / "world" / "data"
MAX_INFLATION = 0.15  # of travel times, by rounding


class ReadNetwork(Network):
    """A network that remembers its file's nodes, and its edges' times before rounding.

    `picked` says that the user left the choice of hubs to us.
    """

    def __init__(self, roads: Roads, graph: Graph, hubs: Collection[str], picked: bool = False) -> None:
        require(
            len(hubs) <= MAX_HUBS,
            f"{roads.path} would have {len(hubs):,} hubs; the limit is {MAX_HUBS:,}. Have fewer picked, as with "
            "env.hubs=30, or name them in env.hubs=FILE.",
        )
        links = join_links(graph, hubs, roads.zones) if len(hubs) < len(graph.nodes) else graph.links
        for hub in sorted(set(hubs) - {hub for link in links for hub in link[:2]}):
            raise InputError(f"{roads.path}: no road joins {hub!r} to another hub.")
        self.roads, self.graph, self.picked = roads, graph, picked
        self.unrounded: Floats = np.array([link.minutes for link in links])
        edges = [Edge(link.tail, link.head, whole_minutes(link.minutes), link.km) for link in links]
        super().__init__(edges, roads.names, roads.positions, roads.geographic, roads.zones)

    def node_names(self) -> HubNames:
        return HubNames(self.graph.nodes, self.roads.names, "node")

    def with_hubs(self, more: Collection[str]) -> "ReadNetwork":
        hubs = {*self.hubs, *more}
        return self if len(hubs) == len(self.hubs) else ReadNetwork(self.roads, self.graph, hubs, self.picked)


def load_network(settings: EnvSettings) -> Network:
    built_in = DATA / settings.network
    roads = _read_roads(roads_file(settings.roads) if settings.roads else built_in / "roads.csv", settings)
    links = usable_links(roads)
    require(links, f"{roads.path} holds no open road between two places.")
    graph = Graph(links)
    if settings.nodes:
        read_nodes(Path(settings.nodes), graph.nodes, roads)
    if not settings.roads:
        hubs = read_hubs(built_in / "hubs.csv", graph.nodes, roads, quiet=True)
    elif settings.hub_count:
        hubs = pick_hubs(graph, settings.hub_count, roads.zones)
        notify(f"{roads.path}: the hubs picked are {listed(sorted(hubs))}.")
    else:
        hubs = read_hubs(Path(str(settings.hubs)), graph.nodes, roads) if settings.hubs else set(graph.nodes)
    return ReadNetwork(roads, graph, hubs, picked=bool(settings.hub_count))


def _read_roads(path: Path, settings: EnvSettings) -> Roads:
    """A file's content tells its format, whatever its name."""
    sheet = Sheet(path)
    if "<graphml" in sheet.text[:5000] or path.suffix.lower() in (".graphml", ".xml"):
        from platoonbench.readers.roads.graphml import read_graphml_roads  # networkx is slow to import

        return read_graphml_roads(path, sheet.text, settings)
    return read_tntp_roads(sheet, settings) if is_tntp(sheet) else read_csv_roads(sheet, settings)


def nodes_in(column: Column, known: HubNames, network: Network, zones: bool = False) -> list[str]:
    """The places that a column names. In GMNS, zones have ids of their own; its heading says which it holds."""
    zone_nodes = network.roads.zone_nodes if isinstance(network, ReadNetwork) else {}
    if not (zone_nodes and (zones or "zone" in column.heading.name or "taz" in column.heading.name)):
        return known.find_all(column)
    names = HubNames(zone_nodes, {}, "zone")
    return column.filled().parsed(lambda text, where: known.find(zone_nodes[names.find(text, where)], where))


def refuse_distortion(network: Network, edges: Ints, trips: str, weights: Floats | None = None) -> None:
    """Compare rounded and true times over the edges that trips drive. Zero-time connectors take a minute by rule."""
    if not isinstance(network, ReadNetwork):
        return
    uses = np.bincount(edges, weights, len(network.edges)) * (network.unrounded > 0)
    require(uses.any(), f"In {network.roads.path}, {trips} take no time at all. Check its times and their unit.")
    inflation = uses @ network.minutes / (uses @ network.unrounded) - 1
    if inflation <= MAX_INFLATION:
        return
    # A quarter of the hubs lie twice as far apart.
    fewer = int(np.clip(len(network.hubs) * (MAX_INFLATION / inflation) ** 2, 2, 30))
    raise InputError(
        f"Rounding each road of {network.roads.path} up to whole minutes would lengthen {trips} by {inflation:.0%}, "
        f"and the limit is {MAX_INFLATION:.0%}. Have fewer hubs picked, as with env.hubs={fewer}, or name them in "
        "env.hubs=FILE: the links between hubs are joined before rounding."
    )
