"""Which of the trucks that are heard to plan for, and which of their legs."""

from platoonbench.algorithms.boards.atlas import Atlas
from platoonbench.algorithms.boards.courses import NONE, Courses, detours_by, list_leg, unlist
from platoonbench.arrays import Ints, compiled_kernel

MOST_OTHERS = 20  # planned trucks beside those at the hub, so that a decision's time has a bound
HEARSAY = 0.5  # how much less a partner's partner matters
FAR = 2.0  # typical edges, after which a meeting matters a quarter as much


@compiled_kernel
def choose_company(atlas: Atlas, courses: Courses, present: int, planned: Ints) -> int:
    """List in `planned` the trucks at the hub, and then one by one the truck most tied to those so far.

    Returns how many there are. Only their legs that could lead to a meeting stay on the edges' lists.
    """
    count = 0
    while count < present + MOST_OTHERS:
        index = count if count < present else _most_tied(courses, present)
        if index == NONE:
            break
        truck = courses.trucks[index]
        truck["number"], planned[count] = count, index
        _tie_others(atlas, courses, index, 1.0 if count < present else HEARSAY * min(1.0, truck["tie"]))
        count += 1

    unlist(courses)
    for number in range(count - 1, -1, -1):
        _keep_what_matters(courses, planned[number])
    return count


@compiled_kernel
def _most_tied(courses: Courses, present: int) -> int:
    found, tie = NONE, 0.0
    for index in range(present, len(courses.trucks)):
        truck = courses.trucks[index]
        if truck["number"] == NONE and truck["tie"] > tie:
            found, tie = index, truck["tie"]
    return found


@compiled_kernel
def _tie_others(atlas: Atlas, courses: Courses, index: int, weight: float) -> None:
    """Find the legs that others could share with this truck. Those that are long, soon and direct tie most."""
    truck = courses.trucks[index]
    for leg in courses.legs[truck["first_leg"] : truck["end_leg"]]:
        following = courses.first_on[leg["edge"]]
        while following != NONE:
            theirs = courses.legs[following]
            following, other = theirs["next"], courses.trucks[theirs["truck"]]
            start = max(leg["earliest"], theirs["earliest"])
            if theirs["truck"] == index or start > min(leg["latest"], theirs["latest"]):
                continue
            if other["number"] != NONE:
                leg["kept"] = theirs["kept"] = True
                continue
            detours = detours_by(courses, leg) + detours_by(courses, theirs)
            doubt = (1 + start / (FAR * atlas.typical)) * (1 + atlas.c_detour * detours / (atlas.c_u * atlas.typical))
            other["tie"] += weight * atlas.minutes[leg["edge"], 0] / atlas.typical / doubt**2


@compiled_kernel
def _keep_what_matters(courses: Courses, index: int) -> None:
    """Plan a stop if a meeting lies at or beyond it, and keep the legs that lead there, beside the usual one."""
    truck = courses.trucks[index]
    for here in range(truck["end_stop"] - 1, truck["first_stop"] - 1, -1):
        stop = courses.stops[here]
        stop["planned"] = stop["step"] == 0
        for leg in courses.legs[stop["first_leg"] : stop["end_leg"]]:
            leg["kept"] |= leg["onward"] != NONE and courses.stops[leg["onward"]]["planned"]
            stop["planned"] |= leg["kept"]
            leg["kept"] |= leg["way"] == 0 or stop["earliest"] == 0  # every way out is a choice to make now
        for place in range(stop["first_leg"], stop["end_leg"]):
            if stop["planned"] and courses.legs[place]["kept"]:
                list_leg(courses, place)
