"""The simulator's compiled core: it moves trucks through a calendar of events, so idle minutes cost nothing.

A queue is one day's trucks that are at a hub, or due there within sight, and will leave by the same edge.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Bools, Ints, Records, compiled, offsets_of
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

NOBODY = -1


def _record(fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.int32) for field in fields.split()])


# `leg` is the next one to enter and `due` the minute at its hub; `place` is in `members`, `link` in the calendar.
TRUCK = _record("day start first leg end due waited place link")
LEG = _record("edge minutes queue arrive depart platoon")
QUEUE = _record("offset size leaving seen_at seen_by")
DAY = np.dtype([(field, np.int64) for field in ("now", "first", "end", "at_hubs", "last", "saved", "waited", "over")])


class Days(NamedTuple):
    """All that changes as several days are played."""

    days: Records
    trucks: Records
    legs: Records
    queues: Records
    members: Ints  # each queue's trucks, from its offset on
    at_hubs: Ints  # each day's trucks at hubs, from its first truck's index on
    calendar: Records  # by day and minute: the first truck with an event
    budget: int
    hard_budget: bool
    sight: int
    horizon: int


def begin(scenarios: Sequence[Scenario], rules: Rules, sight: int) -> Days:
    truck_offsets = offsets_of([len(scenario) for scenario in scenarios])
    days = np.zeros(len(scenarios), DAY)
    days["now"], days["first"], days["end"] = -1, truck_offsets[:-1], truck_offsets[1:]

    leg_counts = np.concatenate([np.diff(scenario.offsets) for scenario in scenarios])
    leg_offsets = offsets_of(leg_counts)
    trucks = np.zeros(truck_offsets[-1], TRUCK)
    trucks["day"] = np.arange(len(days)).repeat(np.diff(truck_offsets))
    trucks["start"] = trucks["due"] = np.concatenate([scenario.starts for scenario in scenarios])
    trucks["first"] = trucks["leg"] = leg_offsets[:-1]
    trucks["end"], trucks["place"] = leg_offsets[1:], NOBODY

    legs = np.zeros(leg_offsets[-1], LEG)
    legs["edge"] = np.concatenate([scenario.edges for scenario in scenarios])
    legs["minutes"] = np.concatenate([scenario.minutes for scenario in scenarios])
    legs["queue"] = trucks["day"].repeat(leg_counts) * (legs["edge"].max() + 1) + legs["edge"]
    legs["arrive"] = legs["depart"] = rules.horizon

    capacities = np.bincount(legs["queue"])
    queues = np.zeros(len(capacities), QUEUE)
    queues["offset"], queues["seen_at"] = offsets_of(capacities)[:-1], -1

    members, at_hubs = np.zeros(len(legs), np.int64), np.zeros(len(trucks), np.int64)
    calendar = np.full((len(days), rules.horizon), NOBODY, np.int32)
    state = Days(
        days, trucks, legs, queues, members, at_hubs, calendar, rules.w_bound, rules.hard_budget, sight, rules.horizon
    )
    _book_starts(state, sight if rules.announce else 0)
    return state


@compiled
def _book(trucks: Records, calendar: Records, index: int, minute: int) -> None:
    truck = trucks[index]
    if minute < calendar.shape[1]:
        truck["link"] = calendar[truck["day"], minute]
        calendar[truck["day"], minute] = index


@compiled
def _book_starts(state: Days, notice: int) -> None:
    for index in range(len(state.trucks)):
        _book(state.trucks, state.calendar, index, max(0, state.trucks[index]["start"] - notice))


@compiled
def _open_minute(state: Days, number: int) -> None:
    """Bring trucks into sight of their hub, and into it."""
    day, trucks, legs, queues, calendar = state.days[number], state.trucks, state.legs, state.queues, state.calendar
    index = calendar[number, day["now"]]
    while index != NOBODY:
        truck = trucks[index]
        following, leg = truck["link"], legs[truck["leg"]]
        if truck["place"] == NOBODY:
            queue = queues[leg["queue"]]
            truck["place"] = queue["offset"] + queue["size"]
            state.members[truck["place"]] = index
            queue["size"] += 1
        if truck["due"] == day["now"]:
            leg["arrive"] = day["now"]
            state.at_hubs[day["first"] + day["at_hubs"]] = index
            day["at_hubs"] += 1
        else:
            _book(trucks, calendar, index, truck["due"])
        index = following


@compiled
def _close_minute(state: Days, number: int, departs: Bools) -> None:
    """Carry out the choices of all trucks at hubs, and count what they earn and cost."""
    day, trucks, legs, queues, members = state.days[number], state.trucks, state.legs, state.queues, state.members
    now, present = day["now"], state.at_hubs[day["first"] : day["first"] + day["at_hubs"]]
    for index in present:
        truck = trucks[index]
        if departs[index] or (state.hard_budget and truck["waited"] >= state.budget):
            legs[truck["leg"]]["depart"] = now
            queues[legs[truck["leg"]]["queue"]]["leaving"] += 1
    for index in present:
        leg = legs[trucks[index]["leg"]]
        if leg["depart"] == now:
            leg["platoon"] = queues[leg["queue"]]["leaving"]
    day["at_hubs"] = 0
    for index in present:
        truck = trucks[index]
        leg = legs[truck["leg"]]
        if leg["depart"] != now:
            day["over"] += truck["waited"] >= state.budget
            day["waited"] += truck["waited"] < state.budget
            truck["waited"] += 1
            present[day["at_hubs"]] = index
            day["at_hubs"] += 1
            continue
        queue = queues[leg["queue"]]
        queue["leaving"] -= 1
        if queue["leaving"]:  # all but one of a platoon follow
            day["saved"] += min(leg["minutes"], state.horizon - now)
        queue["size"] -= 1
        moved = members[queue["offset"] + queue["size"]]
        members[truck["place"]], trucks[moved]["place"] = moved, truck["place"]
        truck["place"], truck["leg"], truck["due"] = NOBODY, truck["leg"] + 1, now + leg["minutes"]
        day["last"] = max(day["last"], truck["due"])
        if truck["leg"] < truck["end"]:
            _book(trucks, state.calendar, index, max(now + 1, truck["due"] - state.sight))


@compiled
def advance(state: Days, acted: Ints, chose_to_depart: Bools, departs: Bools, every_minute: bool) -> Ints:
    """Finish each day's minute and move it on to its next one with a truck to act. Returns those trucks.

    A truck acts if it has a choice or, with `every_minute`, if it is under way. `departs` is scratch, by truck.
    """
    trucks, calendar, at_hubs = state.trucks, state.calendar, state.at_hubs
    for row in range(len(acted)):
        departs[acted[row]] = chose_to_depart[row]
    acting, count = np.empty(len(trucks), np.int64), 0
    for number in range(len(state.days)):
        day, before = state.days[number], count
        while count == before and day["now"] < state.horizon:
            if day["at_hubs"]:
                _close_minute(state, number, departs)
            day["now"] += 1
            if day["now"] == state.horizon:
                break
            if calendar[number, day["now"]] != NOBODY:
                _open_minute(state, number)
            if every_minute:
                for index in range(day["first"], day["end"]):
                    truck = trucks[index]
                    if truck["start"] <= day["now"] and (truck["leg"] < truck["end"] or day["now"] < truck["due"]):
                        acting[count] = index
                        count += 1
            else:
                for place in range(day["first"], day["first"] + day["at_hubs"]):
                    if not state.hard_budget or trucks[at_hubs[place]]["waited"] < state.budget:
                        acting[count] = at_hubs[place]
                        count += 1
    return acting[:count].copy()


@compiled
def locate(state: Days, acting: Ints) -> Ints:
    """Four rows: each truck's clock, the leg it is on or about to enter, its queue, and its minutes at the hub."""
    found = np.empty((4, len(acting)), np.int64)
    for row, index in enumerate(acting):
        truck = state.trucks[index]
        now = state.days[truck["day"]]["now"]
        leg = truck["leg"] - (now < truck["due"])
        found[0, row], found[1, row], found[2, row], found[3, row] = (
            now,
            leg,
            state.legs[leg]["queue"],
            now - truck["due"],
        )
    return found
