"""Where and when each truck that a hub hears could drive: a tree of stops, joined by legs. Minutes count from now."""

from typing import Any, NamedTuple

import numpy as np

from platoonbench.algorithms.boards.atlas import Atlas, way_from
from platoonbench.arrays import Ints, Records, compiled, compiled_kernel
from platoonbench.world.network import NO_EDGE
from platoonbench.world.protocols import Boards

Record = Any  # one of `Records`
NONE = -1
MOST_STOPS = 24  # of one truck
MOST_LISTED = 250  # legs on one edge that others look through, so that a crowd costs each truck no more
MOST_DETOUR = 2.0  # a journey's detours may cost this many typical savings
LEGS_IN_ALL, FEWEST_LEGS, MOST_LEGS = 220, 3, 10  # the more trucks are heard, the fewer legs of each are planned


def _record(whole: str, real: str = "") -> np.dtype[np.void]:
    fields = [(name, np.int32) for name in whole.split()] + [(name, np.float32) for name in real.split()]
    return np.dtype(fields, align=True)


# The real fields, and `number`, `planned`, `state` and `since`, are the joint plan's.
TRUCK = _record(
    "entry hub "
    "at_home "  # whether it is on this hub's own board
    "first_stop end_stop first_leg end_leg "
    "number",  # among the planned trucks, or NONE
    "tie",  # how much it could matter to those that are planned
)
STOP = _record(
    "truck hub step "
    "earliest usual "  # its arrival at the top speed, and at the usual one
    "latest "  # the minute at which its budget runs out
    "detours "  # minutes, on the way here
    "came_by "  # an edge, or NO_EDGE
    "first_leg end_leg "  # the usual way comes first
    "planned state since",  # whether anything is left to choose; its latest arrival in the graph so far, and when
    "stake rest_stake rest_bonus",
)
LEG = _record(
    "truck stop edge way detour earliest latest "
    "onward "  # the next stop, or NONE
    "next rank "  # the next leg on its edge's list, and how many were listed before it
    "kept "  # scratch: whether it matters to the choice at hand
    "company",  # scratch: how many would usually reach it in the same minute, or 0 until they are counted
    "saving bonus",
)


class Courses(NamedTuple):
    trucks: Records  # those at the hub come first
    stops: Records
    legs: Records
    first_on: Ints  # by edge: a leg on it, from which `next` leads to the others


@compiled
def room_for(atlas: Atlas, boards: Boards) -> Courses:
    """Enough for any of the observing trucks' hubs."""
    most = 0
    for heard in boards.heard:
        entries = 0
        for board in heard:
            if board >= 0:
                entries += boards.offsets[board + 1] - boards.offsets[board]
        most = max(most, entries)
    stops, legs = np.empty(most * MOST_STOPS, STOP), np.empty(most * MOST_STOPS * atlas.ways.shape[2], LEG)
    return Courses(np.empty(most, TRUCK), stops, legs, np.full(len(atlas.heads), NONE, np.int32))


@compiled
def lay_out(atlas: Atlas, boards: Boards, heard: Ints, room: Courses, every_way: bool) -> Courses:
    """The courses of the trucks in sight on the `heard` boards. Call `unlist` before `room` is used again.

    Dear detours are left out, but with `every_way` not those that a truck at the hub could take now.
    """
    count = 0
    for board in heard:
        if board >= 0:
            for entry in range(boards.offsets[board], boards.offsets[board + 1]):
                if boards.due[entry] <= atlas.sight:
                    truck = room.trucks[count]
                    truck["entry"], truck["hub"], truck["at_home"] = entry, boards.hub[board], board == heard[0]
                    truck["number"], truck["tie"] = NONE, 0
                    count += 1

    depth, stops, legs = max(FEWEST_LEGS, min(MOST_LEGS, LEGS_IN_ALL // count)), 0, 0
    for index in range(count):
        truck = room.trucks[index]
        is_present = truck["at_home"] and boards.due[truck["entry"]] == 0
        stops, legs = _grow_tree(atlas, boards, room, index, depth, every_way and is_present, stops, legs)
    return Courses(room.trucks[:count], room.stops[:stops], room.legs[:legs], room.first_on)


@compiled_kernel
def _grow_tree(
    atlas: Atlas, boards: Boards, room: Courses, index: int, depth: int, every_way: bool, stops: int, legs: int
) -> tuple[int, int]:
    """Add one truck's stops, nearest first, to the `stops` and `legs` so far. Returns the new counts."""
    truck, root = room.trucks[index], room.stops[stops]
    entry = truck["entry"]
    root["truck"], root["hub"], root["step"] = index, truck["hub"], 0
    root["earliest"] = root["usual"] = boards.due[entry]
    root["latest"] = boards.due[entry] + boards.budget[entry]
    root["detours"], root["came_by"] = 0, NO_EDGE
    truck["first_stop"], truck["first_leg"] = stops, legs

    here, stops = stops, stops + 1
    while here < stops:
        stop = room.stops[here]
        stop["first_leg"], stop["state"] = legs, NONE
        for way in range(atlas.ways.shape[2]):
            edge, detour = way_from(atlas, boards, entry, stop["hub"], stop["step"], way)
            if edge == NO_EDGE:
                break
            in_time = stop["earliest"] + detour + atlas.fastest[edge] - atlas.minutes[edge, 0] <= stop["latest"]
            is_dear = atlas.c_detour * (stop["detours"] + detour) > MOST_DETOUR * atlas.c_u * atlas.typical
            if way and (not in_time or (is_dear and not (every_way and stop["step"] == 0))):
                continue
            leg = room.legs[legs]
            leg["truck"], leg["stop"], leg["edge"], leg["way"], leg["detour"] = index, here, edge, way, detour
            leg["earliest"], leg["latest"], leg["onward"], leg["kept"] = stop["earliest"], stop["latest"], NONE, False
            leg["company"], last = 0, room.first_on[edge]
            leg["rank"] = 0 if last == NONE else room.legs[last]["rank"] + 1
            if leg["rank"] < MOST_LISTED:
                list_leg(room, legs)
            legs += 1

            goes_on = way_from(atlas, boards, entry, atlas.heads[edge], stop["step"] + 1, 0)[0] != NO_EDGE
            if goes_on and stop["step"] + 1 < depth and stops - truck["first_stop"] < MOST_STOPS:
                onward, leg["onward"] = room.stops[stops], stops
                onward["truck"], onward["hub"], onward["step"] = index, atlas.heads[edge], stop["step"] + 1
                onward["earliest"] = stop["earliest"] + atlas.fastest[edge]
                onward["usual"] = stop["usual"] + atlas.minutes[edge, 0]
                onward["latest"] = stop["latest"] + atlas.minutes[edge, 0] - detour
                onward["detours"], onward["came_by"] = stop["detours"] + detour, edge
                stops += 1
        stop["end_leg"] = legs
        here += 1
    truck["end_stop"], truck["end_leg"] = stops, legs
    return stops, legs


@compiled_kernel
def detours_by(courses: Courses, leg: Record) -> int:
    """The minutes of detour of a journey up to the end of this leg."""
    minutes: int = courses.stops[leg["stop"]]["detours"] + leg["detour"]
    return minutes


@compiled_kernel
def list_leg(courses: Courses, index: int) -> None:
    leg = courses.legs[index]
    leg["next"], courses.first_on[leg["edge"]] = courses.first_on[leg["edge"]], index


@compiled_kernel
def unlist(courses: Courses) -> None:
    """Empty every edge's list."""
    for leg in courses.legs:
        courses.first_on[leg["edge"]] = NONE
