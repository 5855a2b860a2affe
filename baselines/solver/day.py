"""A whole day's best plan, in time and memory that are bounded by counts.

A day too large for one graph is solved in batches of trucks, by start. Each follows the earlier ones for free.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.market.graph import Graph
from platoonbench.algorithms.market.prices import Market
from platoonbench.algorithms.market.rounding import journeys_at
from platoonbench.arrays import Bools, Floats, Ints, offsets_of
from platoonbench.world import rewards
from platoonbench.world.choices import DEPART
from platoonbench.world.protocols import Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

from ..courses import Courses, courses_of
from ..settings import OptimumSettings
from .graph import WAITING, Times, graph_of
from .search import Search

DAY_ARCS = 60_000_000  # beyond these, or half a batch for one truck, journeys are left out
BATCH_ARCS = 3_000_000
PRICING_WORK = 200_000_000  # arcs times rounds, in a day
BRANCHING_WORK = 10_000_000  # arcs times nodes
PROVEN = 1e-6  # a smaller gap is float error


class Batch(NamedTuple):
    trucks: Ints
    graph: Graph
    cut: Bools  # by truck: whether the graph lacks some of its journeys
    share: float  # of the day's work


def best_plan(scenario: Scenario, rules: Rules, settings: OptimumSettings) -> Plan:
    """Its `bound` is None if it is proven to be the best. It never earns less than not waiting."""
    courses = courses_of(scenario, rules)
    best, unplanned = [], []
    opened, last_slot, bound = np.zeros(0, np.int64), -1, 0.0
    for trucks, graph, cut, share in _batches(scenario, rules, courses):
        fees = np.where(np.isin(graph.slot, opened), 0, graph.fee)
        priced = graph._replace(fee=fees, price=fees / 2)
        search = _searched(priced, len(trucks), share * PRICING_WORK, settings.gap)
        if not search.is_within(settings.gap):
            search.settle(settings, share * _branching_work(scenario, rules, settings.exact_legs))

        if graph.slot[0] > last_slot and not cut.any():
            bound += search.gap() - search.costs.sum()
        else:
            # Only the first batch that could use a slot may put a price on it.
            own = priced._replace(price=np.where(graph.slot > last_slot, priced.price, 0))
            most = -Market(own, len(trucks)).least_costs()
            if cut.any():
                most = np.where(cut, _most_gains(scenario, rules, courses)[trucks], most)
            bound += most.sum()
        best.append(_driven(search.graph.only(search.driven), trucks, courses))
        unplanned.append(_driven(graph.only(_usual_arcs(graph, courses)), trucks, courses))
        opened, last_slot = np.union1d(opened, best[-1].slot), max(last_slot, graph.slot[-1])

    arcs = max(_joined(unplanned), _joined(best), key=_return_of)
    return _plan_of(arcs, courses, float(bound) if bound - _return_of(arcs) > PROVEN * max(1, bound / 1e3) else None)


def _batches(scenario: Scenario, rules: Rules, courses: Courses) -> Iterator[Batch]:
    starts = scenario.starts + (0 if scenario.late is None else scenario.late)
    delays = np.zeros((0, 0)) if scenario.delays is None else scenario.delays
    times = Times(starts.astype(np.int64), np.array(delays, np.int64, order="C"))
    moves = np.diff(courses.moves[courses.stops])
    allowances = np.minimum(BATCH_ARCS // 2, DAY_ARCS * moves // moves.sum())
    waiting = starts.argsort(kind="stable")
    while len(waiting):
        graph, cut = graph_of(courses, times, waiting, rewards.waiting_cost(rules, 1, 0), allowances, BATCH_ARCS)
        trucks, waiting = np.split(waiting, [len(cut)])
        yield Batch(trucks, graph, cut | courses.cut[trucks], moves[trucks].sum() / moves.sum())


def _searched(graph: Graph, trucks: int, work: float, gap: float) -> Search:
    """Price the graph once, and then dive and price again while there is a gap and work to spare."""
    search = Search(graph, trucks)
    rounds = int(np.clip(work // len(graph.cost), 5, 25))
    search.tighten(0.12, 0.002, rounds)
    work -= rounds * len(graph.cost)
    for temperature in (0.02, 0.01, 0.015, 0.005):
        if search.is_within(gap):
            break
        search.dive(temperature, 2 * rounds)
        work -= 2 * rounds * len(search.driven)
        if work < 0 or search.is_within(gap):
            break
        search.tighten(temperature / 2, temperature / 50, 2 * rounds)
    return search


def _branching_work(scenario: Scenario, rules: Rules, exact_legs: int | None) -> float:
    """A day of the paper's model within `exact_legs` is solved however long that takes."""
    if exact_legs is None:
        return BRANCHING_WORK
    if len(scenario.edges) > exact_legs:
        return 0
    return np.inf if scenario.certain and rules.moves == 1 else BRANCHING_WORK


def _most_gains(scenario: Scenario, rules: Rules, courses: Courses) -> Floats:
    """By truck: a bound on its gain that needs no graph, as if it followed wherever another truck could drive."""
    usual = np.add.reduceat(scenario.minutes, scenario.offsets[:-1])
    detour = (usual + 2 * rules.w_bound) * (rules.ways > 1)  # no speed is more than twice the usual one
    gains = rewards.saving(rules, usual) + (rewards.saving(rules, detour) - rewards.detour_cost(rules, detour)).clip(0)
    if courses.cut.any():
        return np.asarray(gains)
    trucks = np.arange(len(scenario)).repeat(np.diff(courses.moves[courses.stops]))
    shared = np.bincount(np.unique(courses.edge * len(scenario) + trucks) // len(scenario))[courses.edge] > 1
    by_stop = np.maximum.reduceat(np.append(courses.saving * shared, 0), courses.moves[:-1])
    by_stop[courses.stops[1:] - 1] = 0  # destinations, which have no moves
    return np.asarray(np.minimum(gains, np.add.reduceat(by_stop, courses.stops[:-1])))


def _usual_arcs(graph: Graph, courses: Courses) -> Bools:
    is_usual = (graph.move != WAITING) & (courses.action[graph.move] == DEPART)
    return journeys_at(np.where(is_usual, -graph.cost, 1 - graph.cost), graph, rounds=0)


def _driven(arcs: Graph, trucks: Ints, courses: Courses) -> Graph:
    """With the day's numbers for trucks, and their full fees."""
    return arcs._replace(truck=trucks[arcs.truck], fee=np.where(arcs.move == WAITING, 0, courses.saving[arcs.move]))


def _joined(parts: list[Graph]) -> Graph:
    arcs = Graph._make(map(np.concatenate, zip(*parts, strict=True)))
    return arcs.only(arcs.slot.argsort(kind="stable"))


def _return_of(arcs: Graph) -> float:
    return float(-arcs.cost.sum() - arcs.fee[arcs.slot_starts()[:-1]].sum())


def _plan_of(arcs: Graph, courses: Courses, bound: float | None) -> Plan:
    arcs = arcs.only(arcs.truck.argsort(kind="stable"))
    legs = np.flatnonzero(arcs.move != WAITING)
    waits = np.diff(legs, prepend=-1) - 1
    return Plan(waits, bound, courses.action[arcs.move[legs]], offsets_of(np.bincount(arcs.truck[legs])))
