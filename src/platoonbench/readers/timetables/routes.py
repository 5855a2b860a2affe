"""Each trip's edges: the route that it gives, or else the quickest."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Bools, Ints, offsets_of, ranges
from platoonbench.errors import InputError, require
from platoonbench.readers.names import HubNames
from platoonbench.readers.network import ReadNetwork, nodes_in
from platoonbench.readers.tables.table import Table
from platoonbench.world.network import Network

BETWEEN_STOPS = re.compile(r"\s*(?:-*>+|[\N{FULLWIDTH GREATER-THAN SIGN}→;|])\s*")


class Routes(NamedTuple):
    network: Network
    offsets: Ints
    edges: Ints
    free: Bools  # by trip: whether it gives no route

    def of(self, rows: Ints) -> "Routes":
        sizes = np.diff(self.offsets)[rows]
        return Routes(self.network, offsets_of(sizes), self.edges[ranges(self.offsets[rows], sizes)], self.free[rows])


def read_routes(table: Table, network: Network) -> Routes:
    """Where the hubs were picked for the user, every place that a trip names becomes a hub too."""
    picked = network if isinstance(network, ReadNetwork) and network.picked else None
    known = picked.node_names() if picked else HubNames(network.hubs, network.aliases)
    origins, destinations = (nodes_in(table[end], known, network) for end in ("origin", "destination"))
    stops = _stops(table, known)
    if picked:
        network = picked.with_hubs({*origins, *destinations, *(hub for route in stops.values() for hub in route)})

    ends = [np.array([network.hub_number[hub] for hub in hubs]) for hubs in (origins, destinations)]
    quickest, sizes = network.routes(*ends)
    free = np.ones(table.rows, bool)
    free[list(stops)] = False
    for row in np.flatnonzero(free & (sizes == 0))[:1]:
        where, origin, destination = table.where(row), origins[row], destinations[row]
        require(origin != destination, f"{where}: the origin and the destination are both {origin}.")
        raise InputError(f"{where}: no route leads from {origin} to {destination}.")

    given = [_edges(route, origins[row], destinations[row], network, table.where(row)) for row, route in stops.items()]
    starts = offsets_of(sizes)[:-1]
    sizes[~free] = [len(edges) for edges in given]
    starts[~free] = len(quickest) + offsets_of(sizes[~free])[:-1]
    pool = np.concatenate([quickest, np.array([edge for edges in given for edge in edges], np.int64)])
    return Routes(network, offsets_of(sizes), pool[ranges(starts, sizes)], free)


def _stops(table: Table, known: HubNames) -> dict[int, list[str]]:
    """The hubs of each row that gives a route."""

    def hubs(text: str, where: str) -> list[str]:
        return [known.find(stop, f"{where}: route") for stop in BETWEEN_STOPS.split(text) if stop]

    column = table.get("route")
    return {row: route for row, route in enumerate(column.parsed(hubs)) if route} if column else {}


def _edges(route: list[str], origin: str, destination: str, network: Network, where: str) -> list[int]:
    require(
        len(route) > 1 and (route[0], route[-1]) == (origin, destination),
        f"{where}: the route must run from the origin, {origin}, to the destination, {destination}.",
    )
    for hub in network.zones.intersection(route[1:-1]):
        raise InputError(f"{where}: routes may not pass through zone {hub}.")
    try:
        return [network.edge_number[pair] for pair in pairwise(route)]
    except KeyError as error:
        tail, head = error.args[0]
        raise InputError(f"{where}: no road leads straight from {tail} to {head}.") from None
