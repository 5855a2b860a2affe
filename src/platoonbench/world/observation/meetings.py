"""Whom a truck could meet at the next hub and go on with, at each speed. It takes `env.reach=1` to hear of them.

They are counted in five windows: due well before the truck, before, with it, after, and well after. Each counts for
the road that they would share, and only if the earlier of the two has the budget to wait.

- A truck that is still a leg away from that hub, on a board within reach, counts too: for less, at the speed that
  brings it nearest, and only where few are due already.
- On their usual way, the trucks that stand together count the meetings of them all, at the speeds that all can afford.
  So they see the same, and can choose the same.
"""

from platoonbench.arrays import Floats, compiled_kernel
from platoonbench.world.choices import NOT_OFFERED, budget_needed
from platoonbench.world.days import NOBODY, Days, known_due
from platoonbench.world.network import NO_EDGE
from platoonbench.world.observation.counts import ROAD_UNIT, edge_after, shared_road

WINDOWS = 5
MOVE_COLUMNS = 1 + WINDOWS  # a move's cost comes first
LEG_AWAY = 0.5  # how much such a truck counts
FEW = 8


@compiled_kernel
def count_meetings(state: Days, index: int, way: int, edge: int, detour: int, moves: Floats) -> None:
    """Add to the windows in `moves`, which starts at the columns of this way's first speed."""
    day = state.trucks[index]["day"]
    if way:
        _count_for(state, index, way, edge, state.trucks[index]["budget"] - detour, moves)
        return
    now, first, budget = state.days[day]["now"], state.queues[day, edge]["first"], state.trucks[index]["budget"]
    member = first
    while member != NOBODY:
        if state.trucks[member]["due"] <= now:
            budget = min(budget, state.trucks[member]["budget"])
        member = state.trucks[member]["after"]
    member = first
    while member != NOBODY:
        if state.trucks[member]["due"] <= now and _leads_its_onward_edge(state, member, edge, now):
            _count_for(state, member, 0, edge, budget, moves)
        member = state.trucks[member]["after"]


@compiled_kernel
def _leads_its_onward_edge(state: Days, index: int, edge: int, now: int) -> bool:
    """Of those at the hub who go on by one edge, the lowest number counts for all: one meeting adds one follower."""
    onward, other = edge_after(state, index, 0, edge, 0), state.queues[state.trucks[index]["day"], edge]["first"]
    while other != NOBODY:
        if other < index and state.trucks[other]["due"] <= now and edge_after(state, other, 0, edge, 0) == onward:
            return False
        other = state.trucks[other]["after"]
    return True


@compiled_kernel
def _count_for(state: Days, index: int, way: int, edge: int, budget: int, moves: Floats) -> None:
    choices, day = state.choices, state.trucks[index]["day"]
    onward = edge_after(state, index, way, edge, 0)
    if onward == NO_EDGE or _count_queue(state, index, way, edge, budget, onward, onward, moves) >= FEW:
        return
    # The roads into the next hub from this one, and from those one edge ahead.
    hub, next_hub = choices.tails[edge], choices.heads[edge]
    for out in range(choices.first_edges[hub], choices.first_edges[hub + 1]):
        heard = hub if out == edge else choices.heads[out]
        for road in range(choices.first_edges[heard], choices.first_edges[heard + 1]):
            if choices.heads[road] == next_hub and state.queues[day, road]["first"] != NOBODY:
                _count_queue(state, index, way, edge, budget, onward, road, moves)


@compiled_kernel
def _count_queue(
    state: Days, index: int, way: int, edge: int, budget: int, onward: int, queue: int, moves: Floats
) -> int:
    """Count those in the queue of the `onward` edge, or of a road that leads to it. Returns how many are that near."""
    day, minutes = state.trucks[index]["day"], state.choices.minutes
    now, following, legs_away, near = state.days[day]["now"], state.queues[day, queue]["first"], int(queue != onward), 0
    while following != NOBODY:
        member, following = following, state.trucks[following]["after"]
        due = max(0, known_due(state, member, now) - now)
        if legs_away and (edge_after(state, member, 0, queue, 0) != onward or (queue == edge and due == 0)):
            continue
        near += due <= minutes[edge, 0]
        weight = 0.0
        for speed in range(minutes.shape[1]):
            left = budget - budget_needed(state.choices.minutes, edge, 0, speed)
            if minutes[edge, speed] == NOT_OFFERED or left < 0:
                continue
            gap, patience = due - minutes[edge, speed], state.trucks[member]["budget"]
            if legs_away:
                gap, patience = _nearest_arrival(state, queue, gap, patience)
            if -patience <= gap <= left and abs(gap) <= state.w_bound:
                if not weight:
                    road = shared_road(state, index, way, edge, 1, member, legs_away)
                    weight = road / (ROAD_UNIT * state.w_bound) * (LEG_AWAY if legs_away else 1.0)
                # The windows end at a fifth and at three fifths of `w_bound`, on each side.
                distance = (5 * abs(gap) > state.w_bound) + (5 * abs(gap) > 3 * state.w_bound)
                moves[speed * MOVE_COLUMNS + 1 + WINDOWS // 2 + (distance if gap > 0 else -distance)] += weight
    return near


@compiled_kernel
def _nearest_arrival(state: Days, road: int, head_start: int, budget: int) -> tuple[int, int]:
    """For a truck that enters `road` at `head_start`: the arrival nearest 0 that it can afford, and its budget then."""
    minutes, best = state.choices.minutes[road], 0
    for speed in range(1, len(minutes)):
        affordable = minutes[speed] != NOT_OFFERED and budget_needed(state.choices.minutes, road, 0, speed) <= budget
        if affordable and abs(head_start + minutes[speed]) < abs(head_start + minutes[best]):
            best = speed
    return head_start + minutes[best], budget - budget_needed(state.choices.minutes, road, 0, best)
