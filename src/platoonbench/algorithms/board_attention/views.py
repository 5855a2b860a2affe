"""The boards as the network's inputs.

Each truck at a hub has *options*: for each of its ways, to leave now at each legal speed, or to wait. Each option
has *meetings*. Options of one hub that take the same edge at the same speed, or wait for it, are a *party*.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.board_attention.meetings import (
    MEETING,
    MEETING_FEATURES,
    MOST_MEETINGS,
    describe_meeting,
    find_meetings,
)
from platoonbench.algorithms.boards.atlas import Atlas, count_present, crowding, time_of_day
from platoonbench.algorithms.boards.courses import NONE, Courses, lay_out, room_for, unlist
from platoonbench.arrays import Floats, Ints, compiled, compiled_kernel, offsets_of
from platoonbench.world.choices import NOT_OFFERED, WAIT, action_of, budget_needed
from platoonbench.world.protocols import Boards

OPTION_FEATURES = 13
TRUCK, ACTION, PARTY = range(3)


class View(NamedTuple):
    """Trucks are all those at the observing trucks' hubs, as each reasons about its company too."""

    options: Floats
    links: Ints  # by option: its TRUCK, ACTION and PARTY
    meetings: Floats
    option_of: Ints  # by meeting
    observers: Ints  # by row of the observations: its truck
    trucks: int
    parties: int


def joined(views: Sequence[View]) -> View:
    trucks, parties = offsets_of([view.trucks for view in views]), offsets_of([view.parties for view in views])
    options = offsets_of([len(view.options) for view in views])
    return View(
        np.concatenate([view.options for view in views]),
        np.concatenate([view.links + np.array((trucks[at], 0, parties[at])) for at, view in enumerate(views)]),
        np.concatenate([view.meetings for view in views]),
        np.concatenate([view.option_of + options[at] for at, view in enumerate(views)]),
        np.concatenate([view.observers + trucks[at] for at, view in enumerate(views)]),
        int(trucks[-1]),
        int(parties[-1]),
    )


@compiled
def view_of(atlas: Atlas, boards: Boards) -> View:
    speeds = atlas.minutes.shape[1]
    most = np.count_nonzero(boards.due == 0) * atlas.ways.shape[2] * (speeds + 1)
    options, links = np.empty((most, OPTION_FEATURES), np.float32), np.empty((most, 3), np.int64)
    meetings = np.empty((most * MOST_MEETINGS, MEETING_FEATURES), np.float32)
    option_of, found = np.empty(len(meetings), np.int64), np.empty(MOST_MEETINGS, MEETING)
    room, truck_of = room_for(atlas, boards), np.full(len(boards.due), NONE)
    party_of = np.full((len(atlas.heads), speeds + 1), NONE)
    trucks = parties = option = meeting = 0

    for heard in boards.heard:
        first, first_party = boards.offsets[heard[0]], parties
        if truck_of[first] != NONE:
            continue
        courses = lay_out(atlas, boards, heard, room, True)
        day = crowding(atlas, boards, heard), time_of_day(atlas, boards.minute[heard[0]])
        for index in range(count_present(boards, heard[0])):
            root = courses.stops[courses.trucks[index]["first_stop"]]
            for leg in range(root["first_leg"], root["end_leg"]):
                edge = courses.legs[leg]["edge"]
                for column in range(speeds + 1):
                    waits, speed = column == speeds, column % speeds
                    if not _is_open(atlas, courses, leg, speed, waits):
                        continue
                    if party_of[edge, column] < first_party:
                        party_of[edge, column], parties = parties, parties + 1
                    action = WAIT if waits else action_of(courses.legs[leg]["way"], speed, speeds)
                    links[option, TRUCK], links[option, ACTION] = trucks, action
                    links[option, PARTY] = party_of[edge, column]

                    minutes = atlas.minutes[edge, speed]
                    count = find_meetings(atlas, courses, leg, minutes, waits, found)
                    _describe_option(atlas, courses, leg, speed, waits, count, day, options[option])
                    for near in found[:count]:
                        describe_meeting(atlas, boards, courses, leg, minutes, waits, near, meetings[meeting])
                        option_of[meeting], meeting = option, meeting + 1
                    option += 1
            truck_of[first + index], trucks = trucks, trucks + 1
        unlist(courses)

    filled = options[:option].copy(), links[:option].copy(), meetings[:meeting].copy(), option_of[:meeting].copy()
    return View(filled[0], filled[1], filled[2], filled[3], truck_of[boards.own], trucks, parties)


@compiled_kernel
def _is_open(atlas: Atlas, courses: Courses, index: int, speed: int, waits: bool) -> bool:
    leg = courses.legs[index]
    if waits:
        return bool(leg["latest"] > 0)
    offered = atlas.minutes[leg["edge"], speed] != NOT_OFFERED
    return bool(offered and budget_needed(atlas.minutes, leg["edge"], leg["detour"], speed) <= leg["latest"])


@compiled_kernel
def _describe_option(
    atlas: Atlas,
    courses: Courses,
    index: int,
    speed: int,
    waits: bool,
    meetings: int,
    day: tuple[float, float],
    row: Floats,
) -> None:
    leg, saving = courses.legs[index], atlas.c_u * atlas.typical
    edge, ahead, traffic = leg["edge"], 0, 0.0
    left = leg["latest"] - waits - budget_needed(atlas.minutes, edge, leg["detour"], speed)
    onward = leg["onward"]
    while onward != NONE:
        later = courses.legs[courses.stops[onward]["first_leg"]]
        ahead += atlas.minutes[later["edge"], 0]
        traffic += atlas.minutes[later["edge"], 0] * atlas.log_traffic[later["edge"]]
        onward = later["onward"]
    features = (
        1.0 * waits,
        8 * (atlas.minutes[edge, speed] / atlas.minutes[edge, 0] - 1),
        10 * atlas.speed_costs[edge, speed] / saving,
        min(3.0, atlas.c_detour * leg["detour"] / saving),
        1.0 * (leg["way"] > 0),
        left / atlas.budget,
        atlas.minutes[edge, 0] / atlas.typical,
        atlas.log_traffic[edge],
        np.log1p(ahead / atlas.typical),
        traffic / (ahead + atlas.typical),
        np.log1p(meetings),
        day[0],
        day[1],
    )
    for place in range(OPTION_FEATURES):
        row[place] = features[place]
