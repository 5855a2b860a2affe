"""Origin-destination tables."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from platoonbench.errors import require
from platoonbench.readers.table import HubNames, Table
from platoonbench.readers.tntp import read_tntp_trips
from platoonbench.world.demand import Demand
from platoonbench.world.network import NO_EDGE, Network

FLOWS = ("trips", "flow", "demand", "weight", "trucks", "count", "volume")


def read_demand(path: Path, network: Network) -> Demand:
    """Only the flows' proportions count. Trips within one hub use no road, so they are left out."""
    hubs = HubNames(network.hubs, network.aliases)
    flows: Counter[tuple[int, int]] = Counter()
    for where, *ends, flow in read_tntp_trips(path) if path.suffix.lower() == ".tntp" else _read_csv(path):
        if not flow:
            continue
        origin, destination = (network.hub_number[hubs.find(end, where)] for end in ends)
        if origin != destination:
            require(
                network.towards(destination)[origin] != NO_EDGE, f"{where}: no route leads from {ends[0]} to {ends[1]}."
            )
            flows[origin, destination] += flow  # type: ignore[assignment]
    require(flows, f"{path} holds no trips between two hubs.")
    pairs = sorted(flows)
    origins, destinations = np.array(pairs).T
    return Demand(network, origins, destinations, np.array([flows[pair] for pair in pairs], float))


def _read_csv(path: Path) -> Iterator[tuple[str, str, str, float]]:
    table = Table(path, ("origin", "destination"), FLOWS)
    require(len(table.columns) == 3, f"{path} needs exactly one column of flows, named one of {', '.join(FLOWS)}.")
    for row, flow in zip(table.rows, table.numbers(table.columns[2]), strict=True):
        yield row.where, row["origin"], row["destination"], flow or 0.0
