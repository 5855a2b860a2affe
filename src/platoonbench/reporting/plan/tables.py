"""A plan's three tables: a row for each leg, for each truck's trip, and for each convoy.

They are built a column at a time, which keeps a plan of 50,000 trips quick.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.readers.trips import Timetable
from platoonbench.reporting.plan.convoys import ALONE, convoy_numbers, convoys_of, joining_legs
from platoonbench.reporting.text import csv_of_columns
from platoonbench.world.schedule import Schedule

TABLES = ("schedule.csv", "trucks.csv", "convoys.csv")
MOST_PARTNERS = 10  # named in a truck's row; naming all would grow with the square of the fleet
Columns = dict[str, list[Any]]


def plan_tables(timetables: Sequence[Timetable], schedules: Sequence[Schedule]) -> dict[str, str]:
    """The text of each of TABLES."""
    days = [_Day(timetable, schedule) for timetable, schedule in zip(timetables, schedules, strict=True)]
    texts = {}
    for name, columns_of in zip(TABLES, (_Day.legs, _Day.trucks, _Day.convoys), strict=True):
        joined: Columns = {"scenario": []}
        for day in days:
            columns = columns_of(day)
            joined["scenario"] += [day.timetable.name] * len(next(iter(columns.values())))
            for heading, cells in columns.items():
                joined.setdefault(heading, []).extend(cells)
        texts[name] = csv_of_columns(list(joined), joined.values())
    return texts


class _Day:
    def __init__(self, timetable: Timetable, schedule: Schedule) -> None:
        self.timetable, self.schedule, self.driven = timetable, schedule, schedule.scenario
        self.network = self.driven.network
        parts = schedule.parts_by_leg()
        self.savings, self.costs = parts[0], parts[1:].sum(axis=0)
        self.numbers = convoy_numbers(schedule)
        self.members = convoys_of(schedule, self.numbers)

    def legs(self) -> Columns:
        schedule, edges = self.schedule, self.driven.edges
        return {
            "truck": _each(self.timetable.trucks.__getitem__, self.driven.trucks),
            "hub": self._hubs(self.network.tails[edges]),
            "next_hub": self._hubs(self.network.heads[edges]),
            "arrive": self._moments(schedule.arrive),
            "wait": schedule.waits.tolist(),
            "depart": self._moments(schedule.depart),
            "platoon": _each(_convoy_name, self.numbers),
            "speed": _each("{:g}".format, schedule.speed),
            "reach": self._moments(schedule.reach),
        }

    def trucks(self) -> Columns:
        schedule, announced = self.schedule, self.timetable.scenario
        firsts, lasts = self.driven.offsets[:-1], self.driven.offsets[1:] - 1
        due = announced.starts + np.add.reduceat(announced.minutes, announced.offsets[:-1])
        late = schedule.arrive[firsts] - announced.starts
        joins = joining_legs(schedule, self.numbers)
        return {
            "truck": self.timetable.trucks,
            "trip": self.timetable.trips,
            "origin": self._hubs(announced.origins),
            "destination": self._hubs(announced.destinations),
            "start": self._moments(announced.starts),
            "depart": self._moments(schedule.depart[firsts]),
            "arrival": self._moments(schedule.reach[lasts]),
            "delay": (schedule.reach[lasts] - due).tolist(),
            "wait": np.add.reduceat(schedule.waits, firsts).tolist(),
            "held_up": (late + np.add.reduceat(schedule.delay, firsts)).tolist(),
            "partners": self._partners(joins),
            "convoys": list(map(", ".join, self._by_truck(joins, _each(_convoy_name, self.numbers[joins])))),
            "saving": _amounts(np.add.reduceat(self.savings, firsts)),
            "cost": _amounts(np.add.reduceat(self.costs, firsts)),
        }

    def convoys(self) -> Columns:
        schedule, names, edges = self.schedule, self.timetable.trucks, self.driven.edges
        firsts = np.array([convoy.legs[0] for convoy in self.members], np.int64)
        lasts = np.array([convoy.legs[-1] for convoy in self.members], np.int64)
        hubs = self._hubs(self.network.tails[edges])
        return {
            "convoy": [_convoy_name(number) for number in range(1, len(self.members) + 1)],
            "trucks": [len(convoy.trucks) for convoy in self.members],
            "leader": [names[convoy.trucks[0]] for convoy in self.members],
            "members": [", ".join([names[truck] for truck in convoy.trucks]) for convoy in self.members],
            "from": self._hubs(self.network.tails[edges[firsts]]),
            "via": [">".join(hubs[convoy.legs.start + 1 : convoy.legs.stop]) for convoy in self.members],
            "to": self._hubs(self.network.heads[edges[lasts]]),
            "depart": self._moments(schedule.depart[firsts]),
            "arrival": self._moments(schedule.reach[lasts]),
            "saving": _amounts(np.bincount(self.numbers, self.savings)[1:]),
        }

    def _partners(self, joins: Ints) -> list[str]:
        """Each truck's first few, in the order in which it meets them."""
        # Enough of each convoy to fill a list and show that there are more, even if the truck itself is among them.
        fronts = [convoy.trucks[: MOST_PARTNERS + 2] for convoy in self.members]
        joined = [fronts[number - 1] for number in self.numbers[joins].tolist()]
        names, texts = self.timetable.trucks, []
        for truck, convoys in enumerate(self._by_truck(joins, joined)):
            _, *met = dict.fromkeys(chain([truck], *convoys))
            more = " and others" if len(met) > MOST_PARTNERS else ""
            texts.append(", ".join([names[other] for other in met[:MOST_PARTNERS]]) + more)
        return texts

    def _by_truck(self, legs: Ints, values: list[Any]) -> Iterator[list[Any]]:
        """Splits the values of some legs, which are in order, into a list for each truck."""
        return (values[first:end] for first, end in pairwise(legs.searchsorted(self.driven.offsets).tolist()))

    def _hubs(self, numbers: Ints) -> list[str]:
        return _each(self.network.hubs.__getitem__, numbers)

    def _moments(self, minutes: Ints) -> list[str]:
        return _each(self.timetable.moment, minutes)


def _convoy_name(number: int) -> str:
    return "" if number == ALONE else f"P{number}"


def _amounts(values: Ints | Floats) -> list[str]:
    return _each("{:z.2f}".format, values)


def _each(text_of: Callable[[Any], str], values: Ints | Floats) -> list[str]:
    """Each value's text, worked out once for each value that occurs."""
    distinct, places = np.unique(values, return_inverse=True)
    texts: list[str] = np.array([text_of(value) for value in distinct.tolist()], object)[places].tolist()
    return texts
