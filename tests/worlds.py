"""Small worlds and known answers that tests share."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from hypothesis import strategies

from platoonbench.world.demand import Demand
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

SEEDS = strategies.integers(0, 10**6)
CASE_FOLDER = Path(__file__).parent / "cases"
CASES = sorted(path.stem for path in CASE_FOLDER.glob("*.json"))
TRACED_CASES = [name for name in CASES if not name.startswith("yrd")]


@dataclass
class Case:
    scenario: Scenario
    rules: Rules
    waits: np.ndarray
    answers: dict


def load_case(name, **rules):
    case = json.loads((CASE_FOLDER / f"{name}.json").read_text())
    scenario = Scenario.from_routes(Network(case["edges"]), case["routes"], case["starts"])
    return Case(scenario, Rules(**case["params"], **rules), np.concatenate(case["waits"]), case)


def random_day(seed, trucks=12, last_start=15):
    """A crowded day on a small tree with random travel times, one-minute roads among them."""
    rng = np.random.default_rng(seed)
    roads = [(a, b, int(rng.choice([1, 3, 9, 20, 35]))) for a, b in ("ab", "bc", "bd", "ce")]
    network = Network(roads + [(b, a, minutes) for a, b, minutes in roads])
    return Demand.uniform(network).draw(trucks, last_start, [seed])


def closed_form_return(scenario, waits, rules):
    """The return straight from its definition, with no simulator."""
    platoons, cost = {}, 0.0
    for truck, minute in enumerate(scenario.starts):
        legs = range(scenario.offsets[truck], scenario.offsets[truck + 1])
        for leg in legs:
            minute += waits[leg]
            platoons.setdefault((scenario.edges[leg], minute), []).append(scenario.minutes[leg])
            minute += scenario.minutes[leg]
        waited = sum(waits[leg] for leg in legs)
        cost += rules.c_w * min(waited, rules.w_bound) + rules.c_bound * max(0, waited - rules.w_bound)
    return rules.c_u * sum(sum(members[1:]) for members in platoons.values()) - cost
