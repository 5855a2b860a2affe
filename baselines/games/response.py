"""One truck's best response over its waits, ways and speeds, by dynamic programming on its stops and budget."""

from typing import Any, NamedTuple

import numpy as np

from platoonbench.arrays import Floats, Ints, compiled

from ..courses import Courses
from .turns import TIE, Turns

PAGE = 64  # minutes of a lane whose counts are stored together
PAGES = 2**24  # more than a lane can have
UNREACHED = 2**40
WAITS = -1  # in place of a move


class Plans(NamedTuple):
    """Everyone's plan: a wait and a move at each stop, from the stop that the truck is at or heading for."""

    stop: Ints  # by truck
    used: Ints  # by truck: the budget used on arriving there
    start: Ints  # by truck: its start, plus the delays known so far
    wait: Ints  # by stop
    move: Ints  # by stop
    counts: Any  # by page: how many trucks plan to enter its lane in each minute. Empty pages take no memory.


class Payoffs(NamedTuple):
    minute_cost: float
    shares: Floats  # by the number of others in a platoon


@compiled
def no_counts() -> Any:
    return {-1: np.zeros(PAGE, np.int32)}


@compiled
def register(courses: Courses, plans: Plans, truck: int, change: int) -> None:
    """Add the truck's plan to the counts, or with -1 take it out."""
    stop, used = plans.stop[truck], plans.used[truck]
    while stop < courses.stops[truck + 1] - 1:
        move, used = plans.move[stop], used + plans.wait[stop]
        minute = plans.start[truck] + courses.ahead[stop] + used
        page = courses.lane[move] * PAGES + minute // PAGE
        if page not in plans.counts:
            plans.counts[page] = np.zeros(PAGE, np.int32)
        plans.counts[page][minute % PAGE] += change
        stop, used = courses.onward[move], used + courses.spent[move]


@compiled
def respond(courses: Courses, plans: Plans, payoffs: Payoffs, turns: Turns, truck: int, now: int) -> bool:
    """Whether the truck, which must be out of the counts, gains by a new plan. If so it takes it.

    At stops beyond the horizon the planned wait and move stand. The shortest wait wins a tie, and then the usual move.
    """
    first, limit, start = plans.stop[truck], courses.limit[truck], plans.start[truck]
    stops = courses.stops[truck + 1] - first
    lowest, depth = _reachable(courses, plans, turns.horizon, truck, now)
    zero, cells = np.empty(stops, np.int64), 0  # a stop's cells are this plus the budget used
    for stop in range(stops):
        zero[stop], cells = cells - lowest[stop], cells + max(0, limit + 1 - lowest[stop])
    value, best, planned = np.full(cells, -np.inf), np.full(cells, WAITS), np.zeros(cells)
    value[zero[-1] + lowest[-1] :] = 0.0

    nobody = plans.counts[-1]
    for stop in range(stops - 2, -1, -1):
        is_free, here, base = depth[stop] < turns.horizon, zero[stop], start + courses.ahead[first + stop]
        wait, kept = 0 if is_free else plans.wait[first + stop], plans.move[first + stop]
        for move in range(courses.moves[first + stop], courses.moves[first + stop + 1]):
            if not is_free and move != kept:
                continue
            saving = courses.saving[move] if is_free or turns.whole_route else 0.0
            there, cost = zero[courses.onward[move] - first] + courses.spent[move], courses.cost[move]
            used, end = lowest[stop] + wait, limit + 1 - max(0, courses.spent[move])
            while used < end:
                page = courses.lane[move] * PAGES + (base + used) // PAGE
                counts = plans.counts[page] if page in plans.counts else nobody  # noqa: SIM401
                for others in counts[(base + used) % PAGE :][: end - used]:
                    gain = saving * payoffs.shares[others] - cost
                    if move == kept:
                        planned[here + used] = gain
                    through = gain + value[there + used] - payoffs.minute_cost * wait
                    if through > value[here + used - wait] + TIE:
                        value[here + used - wait], best[here + used - wait] = through, move
                    used += 1
        for cell in range(here + limit - 1, here + lowest[stop] - 1, -1):
            if is_free and value[cell + 1] - payoffs.minute_cost > value[cell] + TIE:
                value[cell], best[cell] = value[cell + 1] - payoffs.minute_cost, WAITS

    # Minutes that the truck has waited already cost the same in every plan.
    stop, used, current = first, plans.used[truck], payoffs.minute_cost * (lowest[0] - plans.used[truck])
    while stop < first + stops - 1:
        used += plans.wait[stop]
        current += planned[zero[stop - first] + used] - payoffs.minute_cost * plans.wait[stop]
        stop, used = courses.onward[plans.move[stop]], used + courses.spent[plans.move[stop]]
    if value[0] <= current + TIE:
        return False

    stop, arrived, used = first, plans.used[truck], lowest[0]
    while stop < first + stops - 1:
        if depth[stop - first] < turns.horizon:
            while best[zero[stop - first] + used] == WAITS:
                used += 1
            plans.wait[stop], plans.move[stop] = used - arrived, best[zero[stop - first] + used]
        arrived = used = arrived + plans.wait[stop] + courses.spent[plans.move[stop]]
        stop = courses.onward[plans.move[stop]]
    return True


@compiled
def _reachable(courses: Courses, plans: Plans, horizon: int, truck: int, now: int) -> tuple[Ints, Ints]:
    """By stop from the truck's own on: the least budget used on getting there, and the fewest legs to it."""
    first, limit = plans.stop[truck], courses.limit[truck]
    stops = courses.stops[truck + 1] - first
    lowest, depth = np.full(stops, UNREACHED), np.full(stops, UNREACHED)
    lowest[0], depth[0] = max(plans.used[truck], now - plans.start[truck] - courses.ahead[first]), 0
    for stop in range(stops - 1):
        is_free = depth[stop] < horizon
        leaves = lowest[stop] + (0 if is_free else plans.wait[first + stop])
        for move in range(courses.moves[first + stop], courses.moves[first + stop + 1]):
            if (is_free or move == plans.move[first + stop]) and leaves + max(0, courses.spent[move]) <= limit:
                onward = courses.onward[move] - first
                lowest[onward] = min(lowest[onward], leaves + courses.spent[move])
                depth[onward] = min(depth[onward], depth[stop] + 1)
    return lowest, depth
