"""The paper's counts of a truck's partners [18, 19], and what `rich` adds to them."""

from platoonbench.arrays import Bools, Floats, Ints, compiled, compiled_kernel
from platoonbench.world.choices import DEPART
from platoonbench.world.days import NOBODY, Days, known_due
from platoonbench.world.network import NO_EDGE

OWN_FEATURES = 4
ROAD_UNIT = 5  # minutes of road are given in this many budgets, so that values are near 1


@compiled_kernel
def bucket_of(due: int, budget: int, beta: int) -> int:
    return -(-max(due, 0) * beta // budget)


@compiled_kernel
def count_queue(state: Days, day: int, edge: int, counts: Floats) -> None:
    """Add the trucks at the edge's hub to count 0, and those due within the budget to the later ones."""
    now, member = state.days[day]["now"], state.queues[day, edge]["first"]
    while member != NOBODY:
        due = known_due(state, member, now) - now
        if due <= state.w_bound:
            counts[bucket_of(due, state.w_bound, len(counts) - 1)] += 1
        member = state.trucks[member]["after"]


@compiled_kernel
def count_partners(state: Days, acting: Ints, legal: Bools, beta: int, values: Floats) -> None:
    """Each queue is counted once, however many of its trucks ask."""
    for index in acting:
        truck = state.trucks[index]
        if truck["leg"] < truck["end"]:
            state.queues[truck["day"], state.legs[truck["leg"]]["usual"]]["seen_by"] = NOBODY
    for row, index in enumerate(acting):
        if not legal[row, DEPART]:
            continue
        truck = state.trucks[index]
        edge = state.legs[truck["leg"]]["usual"]
        queue = state.queues[truck["day"], edge]
        if queue["seen_by"] == NOBODY:
            queue["seen_by"] = row
            values[row, 0] = -1  # the truck is in its own queue
            count_queue(state, truck["day"], edge, values[row, : beta + 1])
        else:
            for bucket in range(beta + 1):
                values[row, bucket] = values[queue["seen_by"], bucket]


@compiled_kernel
def edge_after(state: Days, index: int, way: int, edge: int, step: int) -> int:
    """On the route that starts by this way, what follows `edge`, which is its leg number `step`; or NO_EDGE."""
    truck = state.trucks[index]
    if way:
        return int(state.choices.ways[truck["goal"], state.choices.heads[edge], 0])
    leg = truck["leg"] + step + 1
    return int(state.legs[leg]["usual"]) if leg < truck["end"] else NO_EDGE


@compiled_kernel
def shared_road(state: Days, index: int, way: int, edge: int, skip: int, other: int, other_skip: int) -> int:
    """The minutes that a truck leaving by this way and edge would keep with another, after each skips some legs."""
    shared, step, leg = 0, 0, state.trucks[other]["leg"] + other_skip
    while edge != NO_EDGE and leg < state.trucks[other]["end"]:
        if step >= skip:
            if state.legs[leg]["usual"] != edge:
                break
            shared, leg = shared + state.legs[leg]["minutes"], leg + 1
        edge, step = edge_after(state, index, way, edge, step), step + 1
    return shared


@compiled
def add_routes(state: Days, acting: Ints, legal: Bools, values: Floats) -> None:
    """The truck's budget, edge and route, then by coming minute the longest way shared with a partner then due."""
    trucks, legs, unit = state.trucks, state.legs, ROAD_UNIT * state.w_bound
    for row, index in enumerate(acting):
        if not legal[row, DEPART]:
            continue
        truck = trucks[index]
        leg, end, now = truck["leg"], truck["end"], state.days[truck["day"]]["now"]
        edge = legs[leg]["usual"]
        values[row, 0] = max(0, 1 - (state.w_bound - truck["budget"]) / state.w_bound)
        values[row, 1] = legs[leg]["minutes"] / unit
        values[row, 2] = shared_road(state, index, 0, edge, 1, index, 1) / unit / 3
        values[row, 3] = (end - leg - 1) / 3
        other = state.queues[truck["day"], edge]["first"]
        while other != NOBODY:
            due = max(0, known_due(state, other, now) - now)
            if other != index and due <= state.w_bound:
                shared = shared_road(state, index, 0, edge, 0, other, 0)
                values[row, OWN_FEATURES + due] = max(values[row, OWN_FEATURES + due], shared / unit)
            other = trucks[other]["after"]
