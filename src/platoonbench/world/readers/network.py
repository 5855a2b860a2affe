"""The network that an environment's settings name."""

import csv
from pathlib import Path

from platoonbench.world.network import Edge, Network, whole_minutes
from platoonbench.world.settings import EnvSettings

DATA = Path(__file__).parents[1] / "data"


def load_network(settings: EnvSettings) -> Network:
    folder = DATA / settings.network
    roads, hubs = (list(csv.DictReader((folder / f"{name}.csv").open(encoding="utf-8"))) for name in ("roads", "hubs"))
    edges = [
        Edge(a, b, whole_minutes(float(road["km"]) * 60 / settings.speed), float(road["km"]))
        for road in roads
        for a, b in ((road["from"], road["to"]), (road["to"], road["from"]))
    ]
    return Network(
        edges, {h["id"]: h["name"] for h in hubs}, {h["id"]: (float(h["lon"]), float(h["lat"])) for h in hubs}
    )
