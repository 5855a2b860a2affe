"""The planned trucks' journeys as a graph. A state is an arrival at a stop, and an arc's `move` is an action.

A platoon need leave only when its last member arrives: any later wait could as well be made at the next hub. So
slots open only at arrivals, which keeps the graph small. A move's arc includes the wait since the last arrival.
"""

from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.boards.atlas import Atlas
from platoonbench.algorithms.boards.courses import NONE, Courses, Record
from platoonbench.algorithms.lookahead.joint import values
from platoonbench.algorithms.lookahead.joint.notes import promise_of
from platoonbench.algorithms.lookahead.joint.values import Prices, prices_of, riskiness, spare
from platoonbench.algorithms.market.graph import Graph
from platoonbench.arrays import Floats, Ints, compiled, compiled_kernel
from platoonbench.world.choices import NOT_OFFERED, WAIT, action_of, budget_needed
from platoonbench.world.protocols import Boards

# The more trucks are planned, the fewer legs of each get a choice of speed.
SPEED_LEGS_IN_ALL, FEWEST_SPEED_LEGS = 16, 2
STATES, ARCS, SLOTS = range(3)


class Journeys(NamedTuple):
    graph: Graph
    starts: Ints  # each slot's first arc, and the end of the last
    minutes: Ints  # by slot, from now
    states: int


class _Draft(NamedTuple):
    graph: Graph
    starts: Ints
    minutes: Ints
    counts: Ints  # of STATES, ARCS and SLOTS
    calendar: Ints  # by minute: a state that arrives then, from which `following` leads to the others
    following: Ints  # by state
    stop_of: Ints  # by state


class _Terms(NamedTuple):
    now: int
    own: Prices
    others: Prices
    promise: float  # the worth of leaving as noted
    half_budget: float
    last_minute: float
    speed_legs: int


@compiled
def journeys_of(atlas: Atlas, boards: Boards, now: int, courses: Courses, planned: Ints, weights: Floats) -> Journeys:
    draft = _empty_draft(atlas, courses, planned)
    terms = _Terms(
        now,
        prices_of(atlas, weights, values.OWN_PRICES),
        prices_of(atlas, weights, values.OTHERS_PRICES),
        values.PROMISE_UNIT * atlas.c_u * atlas.typical * weights[values.PROMISE],
        atlas.budget * np.exp(weights[values.HALF_BUDGET]),
        values.LAST_MINUTE_UNIT * weights[values.LAST_MINUTE],
        max(FEWEST_SPEED_LEGS, SPEED_LEGS_IN_ALL // len(planned)),
    )
    for number, index in enumerate(planned):
        root = courses.trucks[index]["first_stop"]
        _book(draft, 2 * number, root, courses.stops[root]["earliest"])
    _unfold(atlas, boards, courses, terms, draft, np.full(len(atlas.heads), NONE, np.int32))

    states, arcs, slots = draft.counts
    truck, source, target, move, slot, cost, fee, price = draft.graph
    graph = Graph(
        truck[:arcs], source[:arcs], target[:arcs], move[:arcs], slot[:arcs], cost[:arcs], fee[:arcs], price[:arcs]
    )
    return Journeys(graph, draft.starts[: slots + 1], draft.minutes[:slots], states)


@compiled
def _empty_draft(atlas: Atlas, courses: Courses, planned: Ints) -> _Draft:
    """With room for every move at every minute."""
    room, last = 2 * len(planned), 0
    for index in planned:
        truck = courses.trucks[index]
        for leg in courses.legs[truck["first_leg"] : truck["end_leg"]]:
            if leg["kept"] and courses.stops[leg["stop"]]["planned"]:
                room += max(0, leg["latest"] - leg["earliest"] + 1) * (atlas.minutes.shape[1] + 1)
                last = max(last, leg["latest"])
    whole, long, real = np.empty((6, room), np.int32), np.empty((3, room), np.int64), np.empty((3, room))
    graph = Graph(whole[0], whole[1], whole[2], whole[3], long[0], real[0], real[1], real[2])
    long[1, 0] = 0
    counts, calendar = np.array([2 * len(planned), 0, 0]), np.full(last + 1, NONE, np.int32)
    return _Draft(graph, long[1], long[2], counts, calendar, whole[4], whole[5])


@compiled_kernel
def _unfold(atlas: Atlas, boards: Boards, courses: Courses, terms: _Terms, draft: _Draft, opened: Ints) -> None:
    """Go through the minutes. `opened` holds by edge the last one in which its slots were made."""
    for minute in range(len(draft.calendar)):
        state = draft.calendar[minute]
        if state == NONE:
            continue
        while state != NONE:
            _wait_for(courses, terms, draft, state, minute)
            state = draft.following[state]
        _close_slot(draft, minute, 0.0)

        state = draft.calendar[minute]
        while state != NONE:
            stop = courses.stops[draft.stop_of[state]]
            for leg in courses.legs[stop["first_leg"] : stop["end_leg"]]:
                if leg["kept"] and opened[leg["edge"]] != minute:
                    opened[leg["edge"]] = minute
                    _open_slots(atlas, boards, courses, terms, draft, leg["edge"], minute, leg["saving"])
            state = draft.following[state]


@compiled_kernel
def _wait_for(courses: Courses, terms: _Terms, draft: _Draft, state: int, minute: int) -> None:
    """A truck that could have reached this stop earlier can also wait until now."""
    stop = courses.stops[draft.stop_of[state]]
    if stop["state"] != NONE:
        truck = courses.trucks[stop["truck"]]
        prices = terms.own if truck["at_home"] else terms.others
        _add_arc(draft, truck["number"], stop["state"], state, WAIT, prices.wait * (minute - stop["since"]))
    stop["state"], stop["since"] = state, minute


@compiled_kernel
def _open_slots(
    atlas: Atlas, boards: Boards, courses: Courses, terms: _Terms, draft: _Draft, edge: int, minute: int, saving: float
) -> None:
    """At the usual speed, and at the others if some truck could gain by them."""
    speed_matters = False
    for speed in range(atlas.minutes.shape[1]):
        if atlas.minutes[edge, speed] == NOT_OFFERED or (speed and not speed_matters):
            continue
        following = courses.first_on[edge]
        while following != NONE:
            leg = courses.legs[following]
            following, stop = leg["next"], courses.stops[leg["stop"]]
            if stop["state"] != NONE and minute <= stop["latest"]:
                _add_move(atlas, boards, courses, terms, draft, leg, speed, minute, saving)
                if leg["onward"] != NONE:
                    leads_on = courses.stops[leg["onward"]]["planned"] and stop["step"] < terms.speed_legs
                    speed_matters |= minute == 0 or leads_on
        _close_slot(draft, minute, saving)


@compiled_kernel
def _add_move(
    atlas: Atlas,
    boards: Boards,
    courses: Courses,
    terms: _Terms,
    draft: _Draft,
    leg: Record,
    speed: int,
    minute: int,
    saving: float,
) -> None:
    stop, truck, edge = courses.stops[leg["stop"]], courses.trucks[leg["truck"]], leg["edge"]
    budget = stop["latest"] - minute
    left = budget - budget_needed(atlas.minutes, edge, leg["detour"], speed)
    if left < 0:
        return
    prices, waited = terms.own if truck["at_home"] else terms.others, minute - stop["since"]
    cost = prices.wait * waited + prices.speed * atlas.speed_costs[edge, speed] + prices.detour * leg["detour"]
    cost -= saving + leg["bonus"]
    if waited and minute > atlas.notice:
        cost += terms.last_minute * saving * riskiness(atlas, budget)

    action = action_of(leg["way"], speed, atlas.minutes.shape[1])
    if stop["step"] == 0:
        promised_minute, promised_action, _ = promise_of(boards.note[truck["entry"]])
        if promised_minute == terms.now + minute and promised_action == action:
            cost -= terms.promise

    target = 2 * truck["number"] + 1
    if leg["onward"] != NONE:
        onward, worth = courses.stops[leg["onward"]], spare(atlas, left, terms.half_budget)
        if onward["planned"]:
            cost -= onward["stake"] * worth
            target = _arrival(draft, leg["onward"], minute + atlas.minutes[edge, speed])
        else:
            cost -= onward["rest_stake"] * worth + onward["rest_bonus"]
    _add_arc(draft, truck["number"], stop["state"], target, action, cost)


@compiled_kernel
def _arrival(draft: _Draft, stop: int, minute: int) -> int:
    """The state of reaching this stop in this minute, made if it is new."""
    state = int(draft.calendar[minute])
    while state != NONE and draft.stop_of[state] != stop:
        state = draft.following[state]
    if state == NONE:
        state = draft.counts[STATES]
        draft.counts[STATES] += 1
        _book(draft, state, stop, minute)
    return state


@compiled_kernel
def _book(draft: _Draft, state: int, stop: int, minute: int) -> None:
    draft.stop_of[state], draft.following[state], draft.calendar[minute] = stop, draft.calendar[minute], state


@compiled_kernel
def _add_arc(draft: _Draft, truck: int, source: int, target: int, action: int, cost: float) -> None:
    graph, arc = draft.graph, draft.counts[ARCS]
    graph.truck[arc], graph.source[arc], graph.target[arc] = truck, source, target
    graph.move[arc], graph.slot[arc], graph.cost[arc] = action, draft.counts[SLOTS], cost
    draft.counts[ARCS] += 1


@compiled_kernel
def _close_slot(draft: _Draft, minute: int, fee: float) -> None:
    """The arcs since the last slot, if any, make one. Its fee starts out split as between two trucks."""
    graph, slot, end = draft.graph, draft.counts[SLOTS], draft.counts[ARCS]
    first = draft.starts[slot]
    if end > first:
        for arc in range(first, end):
            graph.fee[arc], graph.price[arc] = fee, fee if graph.truck[first] == graph.truck[end - 1] else fee / 2
        draft.minutes[slot], draft.starts[slot + 1] = minute, end
        draft.counts[SLOTS] += 1
