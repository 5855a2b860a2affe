"""The arrays that hold several days as they are played, and how a scenario is put into them.

Each truck's legs are laid out along its usual route. Taking another way rewrites the legs that are left.
A queue is one day's trucks that are at a hub, or due there within sight, and would usually leave by the same edge.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Ints, Records, compiled_kernel, offsets_of
from platoonbench.errors import require
from platoonbench.world.choices import DEPART, Choices, choices_of
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

NOBODY = -1
KEEPS_ROUTE = -1


def _record(*fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.int32) for field in fields])


DAY = _record(
    "now",
    "first",  # its trucks are `first` up to `end`
    "end",
    "first_leg",  # and it has `room` legs from here on
    "room",
    "at_hubs",  # how many of its trucks are at hubs
    "driving",  # how many have legs left to enter
    "last",  # the latest arrival so far
)
TRUCK = _record(
    "day",
    "start",
    "goal",  # its destination if it may choose its way, or KEEPS_ROUTE
    "silent",
    "first",  # its legs are `first` up to `end`, and `leg` is the next to enter
    "leg",
    "end",
    "planned",  # when it should be at that leg's hub
    "due",  # when it truly is; read it through `known_due`
    "budget",  # minutes left
    "action",  # its choice this minute
    "queued",
    "before",  # its neighbours in its queue
    "after",
    "link",  # the next truck with an event in the same minute
)
LEG = _record("usual", "edge", "usual_minutes", "minutes", "detour", "action", "arrive", "depart", "reach", "platoon")
QUEUE = _record("first", "last", "seen_by")  # its members at either end; scratch for whoever reads it


class Days(NamedTuple):
    """All that changes as several days are played, and the rules that compiled code needs."""

    days: Records
    trucks: Records
    legs: Records
    queues: Records  # by day and edge
    at_hubs: Ints  # each day's trucks at hubs, from its first truck's index on
    calendar: Ints  # by day and minute: the first truck with an event
    delays: Ints  # by day, hour and edge
    leaving: Ints  # scratch, by edge and speed: the size of each platoon that is forming
    choices: Choices
    w_bound: int
    hard_budget: bool
    announce: bool
    notice: int
    sight: int  # how many minutes before its planned arrival a truck joins a queue


def begin(scenarios: Sequence[Scenario], rules: Rules, sight: int) -> Days:
    network, count = scenarios[0].network, len(scenarios)
    require(all(fits(day.network, network, rules) for day in scenarios), "Days played together must share a network.")
    choices = choices_for(scenarios, network, rules)
    rooms = [_room_for_legs(scenario, choices, rules) for scenario in scenarios]
    truck_offsets = offsets_of([len(scenario) for scenario in scenarios])
    leg_offsets = offsets_of([room[-1] for room in rooms])
    days = np.zeros(count, DAY)
    days["first"], days["end"] = truck_offsets[:-1], truck_offsets[1:]
    days["first_leg"], days["room"] = leg_offsets[:-1], np.diff(leg_offsets)

    edges = len(network.edges)
    state = Days(
        days=days,
        trucks=np.zeros(truck_offsets[-1], TRUCK),
        legs=np.zeros(leg_offsets[-1], LEG),
        queues=np.zeros((count, edges), QUEUE),
        at_hubs=np.zeros(truck_offsets[-1], np.int64),
        calendar=np.zeros((count, rules.horizon), np.int32),
        delays=np.zeros((count, max(map(_hours, scenarios)), edges), np.int32),
        leaving=np.zeros((edges, len(rules.speed_order)), np.int32),
        choices=choices,
        w_bound=rules.w_bound,
        hard_budget=rules.hard_budget,
        announce=rules.announce,
        notice=rules.notice,
        sight=sight,
    )
    for number, (scenario, room) in enumerate(zip(scenarios, rooms, strict=True)):
        _put(state, number, scenario, rules, room)
    return state


def choices_for(scenarios: Iterable[Scenario], network: Network, rules: Rules) -> Choices:
    """The network's tables, with the ways of every truck that may choose among several."""
    goals = (day.destinations[day.free].tolist() for day in scenarios if rules.ways > 1 and day.free is not None)
    return choices_of(network, rules, set(chain.from_iterable(goals)))


def replace_day(state: Days, number: int, scenario: Scenario, rules: Rules) -> Days:
    """Put a scenario with as many trucks in the place of day `number`, making room for it if need be.

    `state.choices` must cover it already.
    """
    day, room = state.days[number], _room_for_legs(scenario, state.choices, rules)
    require(len(scenario) == day["end"] - day["first"], "A new day must have as many trucks as the one it replaces.")
    if room[-1] > day["room"]:
        unused = (state.days["first_leg"] + state.days["room"]).max()
        day["first_leg"], day["room"] = unused, room[-1] * 5 // 4
        if unused + day["room"] > len(state.legs):
            legs = np.zeros(2 * (unused + day["room"]), LEG)
            legs[:unused] = state.legs[:unused]
            state = state._replace(legs=legs)
    if (more := _hours(scenario) - state.delays.shape[1]) > 0:
        state = state._replace(delays=np.pad(state.delays, ((0, 0), (0, more), (0, 0))))
    state.delays[number] = 0
    _put(state, number, scenario, rules, room)
    return state


def fits(network: Network, other: Network, rules: Rules) -> bool:
    """Whether the other's tables serve this network. With one move, a day brings its own travel times."""
    if network is other or network.edges == other.edges:
        return network.zones == other.zones
    return rules.moves == 1 and list(network.edge_number) == list(other.edge_number)


def _hours(scenario: Scenario) -> int:
    return 0 if scenario.delays is None else len(scenario.delays)


def _room_for_legs(scenario: Scenario, choices: Choices, rules: Rules) -> Ints:
    """Offsets that leave each truck room for its longest way."""
    if rules.ways == 1 or scenario.free is None:
        return np.array(scenario.offsets, np.int64)
    longest = choices.most_legs[scenario.destinations, scenario.origins] * scenario.free
    return offsets_of(np.maximum(longest, np.diff(scenario.offsets)))


def _put(state: Days, number: int, scenario: Scenario, rules: Rules, room: Ints) -> None:
    if scenario.delays is not None:
        state.delays[number, : len(scenario.delays)] = scenario.delays
    by_truck = np.zeros((5, len(scenario)), np.int64)
    planned, late, budgets, silent, goals = by_truck
    planned[:], budgets[:], goals[:] = scenario.starts, scenario.limits(rules), KEEPS_ROUTE
    if scenario.late is not None:
        late[:] = scenario.late
    if scenario.silent is not None:
        silent[:] = scenario.silent
    if rules.ways > 1 and scenario.free is not None:
        goals[scenario.free] = scenario.destinations[scenario.free]
    _lay_out(state, number, by_truck, room, scenario.offsets, scenario.edges, scenario.minutes)


@compiled_kernel
def _lay_out(state: Days, number: int, by_truck: Ints, room: Ints, offsets: Ints, edges: Ints, minutes: Ints) -> None:
    day = state.days[number]
    day["now"], day["at_hubs"], day["driving"], day["last"] = -1, 0, len(room) - 1, 0
    for minute in range(state.calendar.shape[1]):
        state.calendar[number, minute] = NOBODY
    for queue in state.queues[number]:
        queue["first"] = queue["last"] = NOBODY
    for place in range(len(room) - 1):
        truck = state.trucks[day["first"] + place]
        planned, late, truck["budget"], truck["silent"], truck["goal"] = by_truck[:, place]
        truck["day"], truck["planned"], truck["queued"] = number, planned, False
        truck["start"] = truck["due"] = planned + late
        truck["first"] = truck["leg"] = truck["end"] = day["first_leg"] + room[place]
        for leg in range(offsets[place], offsets[place + 1]):
            add_leg(state, day["first"] + place, edges[leg], minutes[leg])
        is_heard = state.announce and not truck["silent"]
        book(state, day["first"] + place, max(0, planned - state.sight) if is_heard else truck["due"])


@compiled_kernel
def add_leg(state: Days, index: int, edge: int, minutes: int) -> None:
    """Extend a truck's route by a leg that has yet to be driven."""
    truck = state.trucks[index]
    leg = state.legs[truck["end"]]
    leg["usual"] = leg["edge"] = edge
    leg["usual_minutes"] = leg["minutes"] = minutes
    leg["arrive"] = leg["depart"] = leg["reach"] = state.calendar.shape[1]
    leg["detour"], leg["action"], leg["platoon"] = 0, DEPART, 0
    truck["end"] += 1


@compiled_kernel
def book(state: Days, index: int, minute: int) -> None:
    """Put a truck's next event in its day's calendar."""
    truck = state.trucks[index]
    if minute < state.calendar.shape[1]:
        truck["link"] = state.calendar[truck["day"], minute]
        state.calendar[truck["day"], minute] = index


@compiled_kernel
def known_due(state: Days, index: int, now: int) -> int:
    """When a truck is expected at its hub. All that methods learn of arrivals comes through here."""
    truck = state.trucks[index]
    due: int = truck["due"] if now >= truck["planned"] - state.notice else truck["planned"]
    return due
