"""A plan's three tables: a row for each leg, for each truck's trip, and for each convoy.

They are built a column at a time, which keeps a plan of 50,000 trips quick.
"""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from platoonbench.arrays import Floats, Ints, offsets_of, ranges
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
        self.joins = joining_legs(schedule, self.numbers)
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
            "partners": self._partners(),
            "convoys": self._by_truck(self.driven.trucks[self.joins], _each(_convoy_name, self.numbers[self.joins])),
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

    def _partners(self) -> list[str]:
        """Each truck's first few, in the order in which it meets them."""
        trucks, count = self.driven.trucks[self.joins], len(self.driven)
        # Of each convoy, enough members to fill a truck's list and show that there are more, without the truck itself.
        fronts = [convoy.trucks[: MOST_PARTNERS + 2] for convoy in self.members]
        sizes = np.fromiter(map(len, fronts), np.int64)
        joined = self.numbers[self.joins] - 1
        others = np.fromiter(chain(*fronts), np.int64)[ranges(offsets_of(sizes)[joined], sizes[joined])]
        pairs = trucks.repeat(sizes[joined]) * count + others
        trucks, others = np.divmod(pairs[np.sort(np.unique(pairs, return_index=True)[1])], count)
        trucks, others = trucks[trucks != others], others[trucks != others]

        met = np.bincount(trucks, minlength=count)
        named = np.arange(len(trucks)) - offsets_of(met)[trucks] < MOST_PARTNERS
        lists = self._by_truck(trucks[named], np.array(self.timetable.trucks, object)[others[named]].tolist())
        return [
            f"{names} and others" if more else names for names, more in zip(lists, met > MOST_PARTNERS, strict=True)
        ]

    def _by_truck(self, trucks: Ints, texts: list[str]) -> list[str]:
        """Each truck's texts, joined. `trucks` says whose each is, and rises."""
        offsets = offsets_of(np.bincount(trucks, minlength=len(self.driven))).tolist()
        return [", ".join(texts[first:end]) for first, end in pairwise(offsets)]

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
