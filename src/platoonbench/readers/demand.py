"""Origin-destination tables."""

from pathlib import Path

import numpy as np

from platoonbench.arrays import Floats
from platoonbench.errors import InputError, require
from platoonbench.readers.names import HubNames
from platoonbench.readers.network import MAX_INFLATION, ReadNetwork, nodes_in, refuse_distortion
from platoonbench.readers.notices import notify
from platoonbench.readers.roads.tntp import is_tntp, read_tntp_trips
from platoonbench.readers.tables.column import Column
from platoonbench.readers.tables.headings import DESTINATION, ORIGIN, Layout, Unread, heading_of
from platoonbench.readers.tables.matrix import find_matrix
from platoonbench.readers.tables.table import MissingHeaderError, Table
from platoonbench.readers.tables.text import Sheet
from platoonbench.world.demand import Demand, ListedDemand, Reach
from platoonbench.world.network import Network
from platoonbench.world.settings import EnvSettings

JUDGED = 500  # pairs whose rounding is judged one by one; of more, as many trips are drawn
DEMAND = Layout(
    roles={
        "origin": ORIGIN,
        "destination": DESTINATION,
        "trips": [
            "(?:n|num|number(?:of)?|total|daily|annual|od)?(?:truck|vehicle)?"
            "(?:trips?|flows?|demand|trucks|vehicles|count|volume|vol)(?:per)?(?:day|hour|week|year)?|流量|车次|需求",
            "weight|share|probability",
        ],
    },
    required=("origin", "destination", "trips"),
    labels=("origin", "destination"),
    unread=(
        Unread(
            "period|hour|[a-z]*day|[a-z]*date|week|month|year|season|scenario|departure|start|time of|^time$",
            "when the trips are made",
            "Keep the rows of one time. Without the column, all rows are added up.",
            if_varied=True,
        ),
        Unread(
            "mode|class|(?:vehicle|agent) type",
            "kinds of vehicle",
            "Keep the rows of trucks. Without the column, all rows are added up.",
            if_varied=True,
        ),
        Unread("direction|dir|two ?way|both|bidirectional|return|reverse", "directions", "A row is one direction."),
        Unread("trips|flow|demand|trucks?|volume|factor|multiplier", "the trips again"),
    ),
)


def load_demand(settings: EnvSettings, network: Network) -> Demand:
    """From `env.demand`, or the table that came with the roads. Without either, all pairs are equally likely."""
    path = Path(settings.demand) if settings.demand else None
    if not path and isinstance(network, ReadNetwork) and (path := network.roads.demand):
        notify(f"Trips are drawn from {path}.")
    demand = read_demand(path, network) if path else Demand.uniform(network)
    if settings.roads and isinstance(network, ReadNetwork):
        _judge_rounding(demand, network)
    return demand


def read_demand(path: Path, network: Network) -> Demand:
    """Only the flows' proportions count. Trips within one hub use no road, so they are left out."""
    *ends, flows, of_zones = _entries(Sheet(path))
    rows = np.flatnonzero(flows > 0)
    require(len(rows), f"{path} holds no trips between two hubs.")
    ends = [end.of_rows(rows.tolist()) for end in ends]
    origins, destinations = (np.array(_hubs_in(end, network, of_zones)) for end in ends)
    apart = origins != destinations
    require(apart.any(), f"{path} holds no trips between two hubs.")
    for row in np.flatnonzero(apart & ~Reach(network).joins(origins, destinations))[:1]:
        raise InputError(f"{ends[0].where(row)}: no route leads from {ends[0].cells[row]} to {ends[1].cells[row]}.")
    if not apart.all():
        notify(f"{path}: {flows[rows][~apart].sum() / flows.sum():.1%} of its trips stay at one hub, and are left out.")
    pairs, numbers = np.unique((origins * len(network.hubs) + destinations)[apart], return_inverse=True)
    weights = np.bincount(numbers, flows[rows][apart]).astype(float)
    return ListedDemand(network, pairs // len(network.hubs), pairs % len(network.hubs), weights)


def _entries(sheet: Sheet) -> tuple[Column, Column, Floats, bool]:
    """Origins, destinations and flows, and whether the format has zones as its places."""
    if is_tntp(sheet):
        entries = list(read_tntp_trips(sheet))
        require(entries, f"{sheet.path} holds no trips between two hubs.")
        places, *ends, flows = zip(*entries, strict=True)
        origins, destinations = (Column(heading_of("node"), end, places.__getitem__) for end in ends)
        return origins, destinations, np.array(flows), True
    matrix = find_matrix(sheet, square=True)
    if not matrix:
        try:
            table = Table.read(sheet, DEMAND)
        except MissingHeaderError:
            if not (matrix := find_matrix(sheet, square=False)):
                raise
        else:
            table.refuse_unread()
            table.list_spare()
            return table["origin"], table["destination"], table["trips"].filled().numbers(), False
    return matrix.origins, matrix.destinations, matrix.values.numbers(), True


def _hubs_in(column: Column, network: Network, of_zones: bool) -> list[int]:
    """Where not every node is a hub, trips begin and end at the nearest one."""
    if not isinstance(network, ReadNetwork) or len(network.hubs) == len(network.graph.nodes):
        known = HubNames(network.hubs, network.aliases)
        return [network.hub_number[hub] for hub in nodes_in(column, known, network, of_zones)]
    nodes, nearest = nodes_in(column, network.node_names(), network, of_zones), network.graph.nearest(network.hubs)
    for row, node in enumerate(nodes):
        if node not in nearest:
            raise InputError(f"{column.where(row)}: no road joins {node} to a hub.")
    if any(nearest[node] != node for node in set(nodes)):
        notify("Trips in demand begin and end at the hubs nearest to their places.")
    return [network.hub_number[nearest[node]] for node in nodes]


def _judge_rounding(demand: Demand, network: ReadNetwork) -> None:
    if (network.minutes <= network.unrounded * (1 + MAX_INFLATION)).all():
        return
    if isinstance(demand, ListedDemand) and len(demand.weights) <= JUDGED:
        edges, sizes = network.routes(demand.origins, demand.destinations)
        refuse_distortion(network, edges, "trips", np.repeat(demand.weights, sizes))
    else:
        refuse_distortion(network, demand.draw(JUDGED, 0, [0]).edges, "trips")
