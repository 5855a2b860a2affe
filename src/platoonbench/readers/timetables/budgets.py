"""How long each trip may wait, by its own limits and by its truck's next trip."""

from collections.abc import Callable, Sequence

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.errors import InputError
from platoonbench.readers.tables.table import Table
from platoonbench.readers.tables.units import UNITS
from platoonbench.readers.timetables.routes import Routes
from platoonbench.readers.timetables.times import Times
from platoonbench.world.scenario import Scenario


def own_budgets(table: Table, times: Times, routes: Routes) -> Floats:
    """By row, the least that any of its limits leaves, or infinity."""
    budgets = np.full(table.rows, np.inf)
    for column in table.every("max_wait"):
        allowed = column.measures("time", column.unit("time") or UNITS["minutes"])
        budgets = np.fmin(budgets, np.floor(allowed.round(6)))
    driving = np.add.reduceat(routes.network.minutes[routes.edges], routes.offsets[:-1])
    for role, soonest in (("latest_departure", times.departures), ("deadline", times.departures + driving)):
        slack = times.limit(role) - soonest
        for row in np.flatnonzero(slack < 0)[:1]:
            raise InputError(
                f"{table.where(row)}: even without waiting, this trip misses its {table[role].title} by "
                f"{-slack[row]:,.0f} minutes. Its route takes {driving[row]:,}. Trips that miss: {(slack < 0).sum():,}."
            )
        budgets = np.minimum(budgets, slack)
    return budgets


def time_between_trips(scenario: Scenario, trucks: Sequence[str], where: Callable[[int], str]) -> Floats:
    """By trip, the minutes to spare before its truck's next one, after driving to where that begins."""
    spare = np.full(len(scenario), np.inf)
    numbers = np.unique(trucks, return_inverse=True)[1]
    order = np.lexsort((scenario.starts, numbers))
    again = numbers[order[1:]] == numbers[order[:-1]]
    before, after = order[:-1][again], order[1:][again]
    if len(before):
        gaps = scenario.starts[after] - arrivals(scenario)[before]
        for pair in np.flatnonzero(gaps < 0)[:1]:
            raise InputError(
                f"{where(after[pair])}: truck {trucks[after[pair]]!r} leaves {-gaps[pair]:,} minutes before it can "
                f"finish its trip at {where(before[pair])}. If these are two trucks or two days, name them apart."
            )
        edges, sizes = scenario.network.routes(scenario.destinations[before], scenario.origins[after])
        empty = np.bincount(np.repeat(np.arange(len(sizes)), sizes), scenario.network.minutes[edges], len(sizes))
        spare[before] = np.maximum(gaps - empty, 0)
    return spare


def arrivals(scenario: Scenario) -> Ints:
    """When each trip ends if it never waits."""
    return scenario.starts + np.add.reduceat(scenario.minutes, scenario.offsets[:-1])
