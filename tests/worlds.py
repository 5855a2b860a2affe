"""Small worlds and known answers that tests share."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from hypothesis import strategies

from platoonbench.arrays import offsets_of
from platoonbench.world.choices import action_of, choices_of
from platoonbench.world.demand import Demand
from platoonbench.world.network import Network
from platoonbench.world.protocols import Plan, Policy
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import EnvSettings, Rules
from platoonbench.world.traffic import with_traffic

SEEDS = strategies.integers(0, 10**6)
CASE_FOLDER = Path(__file__).parent / "cases"
CASES = sorted(path.stem for path in CASE_FOLDER.glob("*.json"))
TRACED_CASES = [name for name in CASES if not name.startswith("yrd")]
WIDER_CASES = sorted(path.stem for path in CASE_FOLDER.glob("wider/*.json"))
ALL_CHOICES = {"speeds": [70, 80, 90], "ways": 3, "reach": 1}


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


def load_wider_case(name, **rules):
    """The scenario, the rules and the answers."""
    case = json.loads((CASE_FOLDER / "wider" / f"{name}.json").read_text())
    network = Network(case["edges"])
    origins, destinations, starts, late = zip(*case["trips"], strict=True)
    edges, sizes = network.routes(
        *(np.array([network.hub_number[hub] for hub in ends]) for ends in (origins, destinations))
    )
    delays = np.zeros((max([hour for _, _, hour, _ in case["delays"]], default=0) + 1, len(network.edges)), int)
    for tail, head, hour, minutes in case["delays"]:
        delays[hour, network.edge_number[tail, head]] = minutes
    traffic = {"late": np.array(late), "delays": delays} if any(late) or delays.any() else {}
    scenario = Scenario(network, np.array(starts), offsets_of(sizes), edges, free=np.ones(len(starts), bool), **traffic)
    return scenario, Rules(speeds=case["speeds"], ways=case["ways"], **rules), case


def plan_of(journeys, scenario, rules):
    """From each truck's list of [hub, next hub, wait, speed]."""
    network, speeds, waits, actions = scenario.network, rules.speed_order, [], []
    ways = choices_of(network, rules, scenario.destinations).ways
    for journey, destination in zip(journeys, scenario.destinations, strict=True):
        for hub, next_hub, wait, speed in journey:
            way = ways[destination, network.hub_number[hub]].tolist().index(network.edge_number[hub, next_hub])
            waits.append(wait)
            actions.append(action_of(way, speeds.index(speed), len(speeds)))
    return Plan(np.array(waits), None, np.array(actions), offsets_of(list(map(len, journeys))))


def random_wider_day(seed, trucks=12, last_start=15, delayed=False):
    """A crowded day on a small mesh, where most trips have several ways."""
    rng = np.random.default_rng(seed)
    roads = [(a, b, int(rng.choice([3, 9, 10, 11, 20]))) for a, b in ("ab", "ac", "bc", "bd", "cd", "de", "ce")]
    network = Network(roads + [(b, a, minutes) for a, b, minutes in roads])
    traffic = EnvSettings(delay_rate=0.5, delay_mean=0.3, late_rate=0.3, late_mean=4) if delayed else EnvSettings()
    return with_traffic(Demand.uniform(network).draw(trucks, last_start, [seed]), traffic, [seed])


class RandomMoves(Policy):
    """Waits half the time if it may, and otherwise takes any legal action."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def act(self, seen):
        liking = self.rng.random(seen.legal.shape) + 1
        liking[:, 0] = 1 + 9 * (liking[:, 0] > 1.5)
        return (liking * seen.legal).argmax(axis=1)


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


def journeys_of(day, truck, rules):
    """Each legal journey's cost and (edge, minute, speed) slots, straight from the model's definition."""
    network, limit = day.network, day.limits(rules)[truck]
    ways, detours = network.ways_to(day.destinations[truck], rules.ways if day.free[truck] else 1)

    def onward(hub, minute, used):
        if hub == day.destinations[truck]:
            yield 0.0, ()
        for edge, detour, speed, wait in (
            (edge, detour, speed, wait)
            for edge, detour in zip(ways[hub], detours[hub], strict=True)
            for speed in rules.speeds
            for wait in range(limit - used + 1)
            if edge >= 0
        ):
            tau = int(network.minutes[edge])
            minutes, hour = -(-tau * 80 // speed), (minute + wait) // 60
            spent = used + wait + detour + minutes - tau
            if spent <= limit and (speed == 80 or minutes != tau):
                stretch = minutes / tau
                cost = rules.c_w * (wait + tau * (stretch - 1 + (stretch**-2 - 1) / 2)) + rules.c_detour * detour
                delay = 0 if day.delays is None else day.delays[hour, edge]
                for more, slots in onward(network.heads[edge], minute + wait + minutes + delay, spent):
                    yield cost + more, ((edge, minute + wait, speed), *slots)

    return list(onward(day.origins[truck], day.starts[truck] + (0 if day.late is None else day.late[truck]), 0))


def departs_after(simulator, waits):
    """The choices that follow `waits`, which lists the legs of all days' usual routes."""
    return simulator.waited_here >= waits[simulator.legs]
