"""Where a truck's option could bring it together with each entry on its boards, as numbers for the network.

These are facts of time and place. What any of them is worth is left to the network.
"""

import numpy as np

from platoonbench.algorithms.boards.atlas import Atlas
from platoonbench.algorithms.boards.courses import NONE, Courses, Record, detours_by
from platoonbench.arrays import Floats, Records, compiled_kernel
from platoonbench.world.protocols import Boards

MOST_MEETINGS = 10  # of one option
NEAR_MISS = 0.25  # budgets; a delay can close such a gap
MEETING_FEATURES = 27
# An entry's best meeting with the option at hand.
MEETING = np.dtype([(name, np.int32) for name in ("own", "theirs", "shared")] + [("nearness", np.float32)])


@compiled_kernel
def find_meetings(atlas: Atlas, courses: Courses, first_leg: int, minutes: int, waits: bool, found: Records) -> int:
    """List in `found` the nearest entries, one meeting each, of a truck that takes `first_leg` in `minutes`.

    It leaves now, or if it `waits` from the next minute on. Returns how many there are.
    """
    start, count = courses.legs[first_leg], 0
    truck = courses.trucks[start["truck"]]
    margin = NEAR_MISS * atlas.budget
    for index in range(first_leg, truck["end_leg"]):
        leg = courses.legs[index]
        # `kept` marks the legs that follow from the first. A stop is laid out after the leg that leads to it.
        leg["kept"] = index == first_leg or _is_reached(courses, first_leg, index)
        if not leg["kept"]:
            continue
        earliest, _, latest = _window(atlas, courses, first_leg, index, minutes, waits)
        slack = margin if waits or index != first_leg else 0
        following = courses.first_on[leg["edge"]]
        while following != NONE:
            theirs = courses.legs[following]
            meets = theirs["earliest"] <= latest + slack and earliest <= theirs["latest"] + slack
            if meets and theirs["truck"] != leg["truck"]:
                count = _offer(atlas, courses, index, following, found, count)
            following = theirs["next"]
    return count


@compiled_kernel
def _is_reached(courses: Courses, first_leg: int, index: int) -> bool:
    for earlier in courses.legs[first_leg:index]:
        if earlier["kept"] and earlier["onward"] == courses.legs[index]["stop"]:
            return True
    return False


@compiled_kernel
def _window(
    atlas: Atlas, courses: Courses, first_leg: int, index: int, minutes: int, waits: bool
) -> tuple[int, int, int]:
    """The earliest, usual and latest minute at which the truck could enter one of its legs, under the option."""
    stop, edge = courses.stops[courses.legs[index]["stop"]], courses.legs[first_leg]["edge"]
    if index == first_leg:
        return (1, 1, stop["latest"]) if waits else (0, 0, 0)
    if waits:
        return stop["earliest"] + 1, stop["usual"] + 1, stop["latest"]
    return (
        stop["earliest"] + minutes - atlas.fastest[edge],
        stop["usual"] + minutes - atlas.minutes[edge, 0],
        stop["latest"],
    )


@compiled_kernel
def _offer(atlas: Atlas, courses: Courses, own: int, theirs: int, found: Records, count: int) -> int:
    """Keep this meeting if it is its entry's nearest, and among the nearest of all: long, soon and direct."""
    shared = _shared_minutes(atlas, courses, own, theirs)
    detours = detours_by(courses, courses.legs[own]) + detours_by(courses, courses.legs[theirs])
    start = max(courses.legs[own]["earliest"], courses.legs[theirs]["earliest"])
    nearness = shared / ((atlas.typical + start) * (1 + atlas.c_detour * detours / (atlas.c_u * atlas.typical)))

    place, farthest = count, 0
    for other in range(count):
        if courses.legs[found[other]["theirs"]]["truck"] == courses.legs[theirs]["truck"]:
            place = other
        if found[other]["nearness"] < found[farthest]["nearness"]:
            farthest = other
    place = farthest if place == MOST_MEETINGS else place
    if place == count or nearness > found[place]["nearness"]:
        meeting = found[place]
        meeting["own"], meeting["theirs"], meeting["shared"], meeting["nearness"] = own, theirs, shared, nearness
    return max(count, place + 1)


@compiled_kernel
def _shared_minutes(atlas: Atlas, courses: Courses, own: int, theirs: int) -> int:
    """Of road that two trucks have in common, from these legs on by their usual routes."""
    shared = 0
    while courses.legs[own]["edge"] == courses.legs[theirs]["edge"]:
        shared += atlas.minutes[courses.legs[own]["edge"], 0]
        if courses.legs[own]["onward"] == NONE or courses.legs[theirs]["onward"] == NONE:
            break
        own = courses.stops[courses.legs[own]["onward"]]["first_leg"]
        theirs = courses.stops[courses.legs[theirs]["onward"]]["first_leg"]
    return shared


@compiled_kernel
def describe_meeting(
    atlas: Atlas,
    boards: Boards,
    courses: Courses,
    first_leg: int,
    minutes: int,
    waits: bool,
    meeting: Record,
    row: Floats,
) -> None:
    """Times are in budgets, roads in typical edges, and costs in the savings of such an edge."""
    own, theirs = courses.legs[meeting["own"]], courses.legs[meeting["theirs"]]
    here, there = courses.stops[own["stop"]], courses.stops[theirs["stop"]]
    other = courses.trucks[theirs["truck"]]
    entry, saving = other["entry"], atlas.c_u * atlas.typical
    earliest, usual, latest = _window(atlas, courses, first_leg, meeting["own"], minutes, waits)
    gap = there["usual"] - usual
    features = (
        meeting["shared"] / atlas.typical / 2,
        atlas.minutes[own["edge"], 0] / atlas.typical,
        atlas.log_traffic[own["edge"]],
        np.log1p(usual / atlas.typical),
        1.0 * (here["step"] == 0),
        1.0 * (here["step"] == 1),
        1.0 * (there["step"] == 0),
        1.0 * (there["step"] == 1),
        1.0 * (here["came_by"] == there["came_by"]),
        _bounded(gap / atlas.budget),
        1.0 * (gap == 0),
        _bounded(atlas.c_w * abs(gap) / saving),
        _sharp(atlas, latest - there["usual"]),
        _sharp(atlas, latest - there["earliest"]),
        _sharp(atlas, there["latest"] - usual),
        _sharp(atlas, there["latest"] - earliest),
        _bounded((latest - there["earliest"]) / atlas.budget),
        _bounded((there["latest"] - earliest) / atlas.budget),
        _bounded(atlas.c_detour * (detours_by(courses, own) - courses.legs[first_leg]["detour"]) / saving),
        _bounded(atlas.c_detour * detours_by(courses, theirs) / saving),
        boards.budget[entry] / atlas.budget,
        1.0 * other["at_home"],
        1.0 * (boards.due[entry] == 0),
        1.0 * (boards.due[entry] > atlas.notice),
        1 / _company(courses, theirs),
        1 / _company(courses, courses.legs[other["first_leg"]]),
        1 / _company(courses, own),
    )
    for place in range(MEETING_FEATURES):
        row[place] = features[place]


@compiled_kernel
def _company(courses: Courses, leg: Record) -> int:
    """How many would usually reach this leg in the same minute, itself included."""
    count, following = 1, courses.first_on[leg["edge"]]
    if leg["company"]:
        return int(leg["company"])
    while following != NONE:
        other = courses.legs[following]
        together = courses.stops[other["stop"]]["usual"] == courses.stops[leg["stop"]]["usual"]
        count += together and other["truck"] != leg["truck"]
        following = other["next"]
    leg["company"] = count
    return count


@compiled_kernel
def _bounded(value: float) -> float:
    return max(-3.0, min(3.0, value))


@compiled_kernel
def _sharp(atlas: Atlas, slack: int) -> float:
    """Minutes to spare, from -1 to 1, with a step between just in time and just too late."""
    return (slack + 0.5) / (abs(slack + 0.5) + atlas.budget / 20)
