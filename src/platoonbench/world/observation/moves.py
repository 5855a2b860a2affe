"""The columns that a choice of ways or speeds adds to an observation.

| Block                 | Columns                                                                              |
| once                  | the budget left                                                                      |
| for each way          | the paper's counts for its edge; its minutes, and those of the edge that follows it  |
| for each way at each  | its cost; then counts of the trucks that it could meet at the next hub and go on     |
| speed, as in actions  | with, by when they are due: well before it, before, with it, after, and well after   |

A way that the truck lacks, and a move that is not legal, have zeros.
"""

from platoonbench.arrays import Bools, Floats, Ints, compiled_kernel
from platoonbench.world import rewards
from platoonbench.world.choices import DEPART, action_of
from platoonbench.world.days import NOBODY, Days, known_due
from platoonbench.world.engine import budget_needed, way_of
from platoonbench.world.network import NO_EDGE
from platoonbench.world.observation.counts import ROAD_UNIT, count_queue
from platoonbench.world.settings import Rules

WINDOWS = 5
MOVE_COLUMNS = 1 + WINDOWS


def moves_width(rules: Rules) -> int:
    return 1 + rules.ways * (rules.beta + 3) + rules.moves * MOVE_COLUMNS if rules.moves > 1 else 0


def add_moves(state: Days, acting: Ints, legal: Bools, rules: Rules, values: Floats) -> None:
    """Fill the last columns of `values`. Costs are in units of what a follower saves on a unit of road."""
    cost_unit = float(rewards.saving(rules, ROAD_UNIT * rules.w_bound))
    detour_cost, first = float(rewards.detour_cost(rules, 1)), values.shape[1] - moves_width(rules)
    _fill(state, acting, legal, rules.beta, rules.reach, detour_cost, cost_unit, values, first)


@compiled_kernel
def _fill(
    state: Days,
    acting: Ints,
    legal: Bools,
    beta: int,
    reach: int,
    detour_cost: float,
    cost_unit: float,
    values: Floats,
    first: int,
) -> None:
    choices, road_unit = state.choices, ROAD_UNIT * state.w_bound
    ways, speeds = choices.ways.shape[2], choices.minutes.shape[1]
    for row, index in enumerate(acting):
        if not legal[row, DEPART]:
            continue
        truck = state.trucks[index]
        values[row, first] = truck["budget"] / state.w_bound
        for way in range(ways):
            edge, detour = way_of(state, index, way)
            if edge == NO_EDGE:
                break
            here = values[row, first + 1 + way * (beta + 3) :]
            here[0] = -1 if way == 0 else 0  # the truck is in the queue of its usual way
            count_queue(state, truck["day"], edge, here[: beta + 1])
            onward = _onward_edge(state, index, way, edge)
            here[beta + 1] = choices.minutes[edge, 0] / road_unit
            here[beta + 2] = choices.minutes[onward, 0] / road_unit if onward != NO_EDGE else 0
            for speed in range(speeds):
                if legal[row, action_of(way, speed, speeds)]:
                    move = values[row, first + 1 + ways * (beta + 3) + (way * speeds + speed) * MOVE_COLUMNS :]
                    move[0] = (choices.speed_costs[edge, speed] + detour_cost * detour) / cost_unit
                    if reach and onward != NO_EDGE:
                        left = truck["budget"] - budget_needed(state, edge, detour, speed)
                        _count_ahead(state, truck["day"], onward, choices.minutes[edge, speed], left, move[1:])


@compiled_kernel
def _onward_edge(state: Days, index: int, way: int, edge: int) -> int:
    """The edge that the truck would usually take after this one, or NO_EDGE at its destination."""
    truck = state.trucks[index]
    if way:
        return int(state.choices.ways[truck["goal"], state.choices.heads[edge], 0])
    return int(state.legs[truck["leg"] + 1]["usual"]) if truck["leg"] + 1 < truck["end"] else NO_EDGE


@compiled_kernel
def _count_ahead(state: Days, day: int, onward: int, minutes: int, budget: int, counts: Floats) -> None:
    """Count the trucks bound for the edge `onward` that one who gets there in `minutes` with `budget` could join."""
    now, member = state.days[day]["now"], state.queues[day, onward]["first"]
    while member != NOBODY:
        other = state.trucks[member]
        gap = max(0, known_due(state, member, now) - now) - minutes
        if -other["budget"] <= gap <= budget and abs(gap) <= state.w_bound:
            # The windows end at a fifth and at three fifths of `w_bound`, on each side.
            distance = (5 * abs(gap) > state.w_bound) + (5 * abs(gap) > 3 * state.w_bound)
            counts[WINDOWS // 2 + (distance if gap > 0 else -distance)] += 1
        member = other["after"]
