"""The columns that a choice of ways or speeds adds to an observation. Roads are in units of five budgets.

| Block                  | Columns                                                                                  |
| once                   | the budget left                                                                          |
| for each way           | the paper's counts for its edge; its length; the longest road that the truck would share |
|                        | with one of those who is here, and with one who is due                                   |
| for each way and speed | its cost; the trucks to be met at the next hub, as `meetings` counts them                |

Moves come in the order of their actions. A way that the truck lacks, and a move that is not legal, have zeros.
"""

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, compiled_kernel
from platoonbench.world import rewards
from platoonbench.world.choices import DEPART, action_of
from platoonbench.world.days import NOBODY, Days, known_due
from platoonbench.world.engine import way_of
from platoonbench.world.network import NO_EDGE
from platoonbench.world.observation.counts import ROAD_UNIT, count_queue, shared_road
from platoonbench.world.observation.meetings import MOVE_COLUMNS, count_meetings
from platoonbench.world.settings import Rules

ROAD_COLUMNS = 3


def moves_width(rules: Rules) -> int:
    return 1 + rules.ways * (rules.beta + 1 + ROAD_COLUMNS) + rules.moves * MOVE_COLUMNS if rules.moves > 1 else 0


def move_layout(rules: Rules, width: int) -> Bools:
    """For learners that score all moves with the same weights. By kind of column, column and action: whether it tells
    of that action. A way's columns tell of its usual speed. `width` is the whole observation's.
    """
    way_columns, speeds = rules.beta + 1 + ROAD_COLUMNS, len(rules.speed_order)
    layout = np.zeros((way_columns + MOVE_COLUMNS if rules.moves > 1 else 0, width, rules.actions), bool)
    first_way, first_move = width - moves_width(rules) + 1, width - rules.moves * MOVE_COLUMNS
    for way, speed in np.ndindex(rules.ways if rules.moves > 1 else 0, speeds):
        action = action_of(way, speed, speeds)
        for kind in range(MOVE_COLUMNS):
            layout[kind, first_move + (way * speeds + speed) * MOVE_COLUMNS + kind, action] = True
        for kind in range(way_columns):
            layout[MOVE_COLUMNS + kind, first_way + way * way_columns + kind, action] = speed == 0
    return layout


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
    ways, speeds, way_columns = state.choices.ways.shape[2], state.choices.minutes.shape[1], beta + 1 + ROAD_COLUMNS
    for row, index in enumerate(acting):
        if not legal[row, DEPART]:
            continue
        values[row, first] = state.trucks[index]["budget"] / state.w_bound
        for way in range(ways):
            edge, detour = way_of(state, index, way)
            if edge == NO_EDGE:
                break
            _describe_way(state, index, way, edge, values[row, first + 1 + way * way_columns :][:way_columns])
            moves, is_open = values[row, first + 1 + ways * way_columns + way * speeds * MOVE_COLUMNS :], False
            for speed in range(speeds):
                if legal[row, action_of(way, speed, speeds)]:
                    cost = state.choices.speed_costs[edge, speed] + detour_cost * detour
                    moves[speed * MOVE_COLUMNS], is_open = cost / cost_unit, True
            if reach and is_open:
                count_meetings(state, index, way, edge, detour, moves)


@compiled_kernel
def _describe_way(state: Days, index: int, way: int, edge: int, columns: Floats) -> None:
    day, unit = state.trucks[index]["day"], ROAD_UNIT * state.w_bound
    counts, roads = columns[:-ROAD_COLUMNS], columns[-ROAD_COLUMNS:]
    counts[0] = -1 if way == 0 else 0  # the truck is in the queue of its usual way
    count_queue(state, day, edge, counts)
    roads[0] = state.choices.minutes[edge, 0] / unit
    now, member = state.days[day]["now"], state.queues[day, edge]["first"]
    while member != NOBODY:
        due = known_due(state, member, now) - now
        if member != index and due <= state.w_bound:
            column = 1 if due <= 0 else 2
            roads[column] = max(roads[column], shared_road(state, index, way, edge, 0, member, 0) / unit)
        member = state.trucks[member]["after"]
