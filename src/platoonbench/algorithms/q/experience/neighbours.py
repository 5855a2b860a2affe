"""Whom a truck may attend to under `algo.attention=self`: all that are at its hub or on a road into it."""

from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Ints, offsets_of, ranges
from platoonbench.world.network import NO_EDGE
from platoonbench.world.schedule import Schedule


class Neighbours(NamedTuple):
    """Arrays are by pair of a row and a truck that is bound for the same hub, the row's own truck included."""

    rows: Ints
    trucks: Ints  # to tell which is the row's own, and for figures: attention reads no truck's number
    roads: Ints  # the edge that the truck is on, or NO_EDGE at the hub
    due: Ints  # minutes until it is at the hub, as far as is known
    onward: Ints  # its usual edge out of the hub, or NO_EDGE if its trip ends there
    destinations: Ints


def neighbours_of(schedule: Schedule, legs: Ints, minutes: Ints) -> Neighbours:
    """For the rows with these legs and minutes."""
    scenario, network = schedule.scenario, schedule.scenario.network
    # A visit is a truck's drive to a hub and its stay there. A trip has one more than it has legs.
    trucks = np.arange(len(scenario)).repeat(np.diff(scenario.offsets) + 1)
    origins, ends = scenario.offsets[:-1], scenario.offsets[1:]
    starts = schedule.arrive[origins]
    hubs = np.insert(network.heads[scenario.edges], origins, scenario.origins)
    roads = np.insert(scenario.edges, origins, NO_EDGE)
    onward = np.insert(schedule.usual, ends, NO_EDGE)
    firsts = np.insert(schedule.depart + 1, origins, starts)
    lasts = np.insert(schedule.depart, ends, schedule.reach[ends - 1] - 1)
    planned = np.insert(schedule.depart + schedule.minutes, origins, starts)
    arrivals = np.insert(schedule.reach, origins, starts)

    own = legs + scenario.trucks[legs] + (minutes > schedule.depart[legs])
    by_hub, counts = hubs.argsort(kind="stable"), np.bincount(hubs)
    rows = np.arange(len(legs)).repeat(counts[hubs[own]])
    visits = by_hub[ranges(offsets_of(counts)[hubs[own]], counts[hubs[own]])]
    under_way = (firsts[visits] <= minutes[rows]) & (minutes[rows] <= lasts[visits])
    rows, visits = rows[under_way], visits[under_way]

    now = minutes[rows]
    known = np.where(now >= planned[visits] - schedule.rules.notice, arrivals[visits], planned[visits])
    due = np.maximum(known - now, 0)
    on_roads = np.where(due > 0, roads[visits], NO_EDGE)
    found = rows, trucks[visits], on_roads, due, onward[visits], scenario.destinations[trucks[visits]]
    return Neighbours(*np.array(found, np.int32))
