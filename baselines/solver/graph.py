"""A whole day as a graph, whose paths are the trucks' legal journeys.

A state is a stop, the budget used and the delay met so far, which together fix the minute.
"""

from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.market.graph import Graph
from platoonbench.arrays import Bools, Ints, compiled, offsets_of, ranges

from ..courses import Courses

WAITING = -1  # in place of a move
ARRIVED = -1  # in place of a strand


class Times(NamedTuple):
    starts: Ints  # by truck: the true ones
    delays: Ints  # by hour and edge; later hours have none


def graph_of(
    courses: Courses, times: Times, trucks: Ints, minute_cost: float, allowances: Ints, most_arcs: int
) -> tuple[Graph, Bools]:
    """The graph of as many of `trucks` as make up `most_arcs`, numbered from 0, and whether each of them was cut.

    A truck is cut if it would have more arcs than its allowance. It keeps its usual journey with no waits.
    """
    strands, runs, cut = _unfold(courses, times, trucks, allowances, most_arcs)
    number, stop, base, lowest = strands.T
    sizes = courses.limit[trucks[number]] + 1 - lowest
    zero = 2 * len(cut) + offsets_of(sizes)[:-1] - lowest  # a strand's states are this plus the budget used

    run, used = np.arange(len(runs)).repeat(runs[:, 4]), ranges(runs[:, 3], runs[:, 4])
    lanes = np.append(courses.lane, courses.lane.max() + 1)
    slot = (base[runs[:, 0]][run] + used) * (lanes[WAITING] + 1) + lanes[runs[:, 1]][run]
    order = slot.argsort(kind="stable")
    run, used = run[order], used[order]
    strand, move, onward = (runs[:, column][run] for column in range(3))

    truck = number[strand]
    begins = (stop == courses.stops[trucks[number]])[strand] & (used == 0)
    source = np.where(begins, 2 * truck, zero[strand] + used)
    target = np.where(onward == ARRIVED, 2 * truck + 1, zero[onward] + used + np.append(courses.spent, 1)[move])
    cost, fee = np.append(courses.cost - courses.saving, minute_cost)[move], np.append(courses.saving, 0.0)[move]
    truck, source, target, move = (column.astype(np.int32) for column in (truck, source, target, move))
    return Graph(truck, source, target, move, slot[order], cost, fee, fee / 2), cut


@compiled
def _unfold(courses: Courses, times: Times, trucks: Ints, allowances: Ints, most_arcs: int) -> tuple[Ints, Ints, Bools]:
    """Find the states and arcs in bulk, as strands and runs.

    A strand is a stop's states with one delay, which waiting links from the lowest budget used up to the limit:
    (truck, stop, the minute at which it has used no budget, that lowest).
    A run is the arcs that make one move from a strand within an hour, and so reach one strand:
    (strand, move, strand reached, first budget used, count).
    """
    strands: list[tuple[int, int, int, int]] = []
    runs: list[tuple[int, int, int, int, int]] = []
    earlier: list[int] = []  # by strand: the one before it at its stop, or -1
    cut, latest, arcs = np.zeros(len(trucks), np.bool_), np.full(len(courses.ahead), -1), 0
    for number, truck in enumerate(trucks):
        if arcs > most_arcs:
            cut = cut[:number]
            break
        first, last, limit = courses.stops[truck], courses.stops[truck + 1] - 1, courses.limit[truck]
        ceiling = arcs + allowances[truck]
        stop, base = first, times.starts[truck]
        while stop < last:  # the usual journey comes first, so that it is never cut
            earlier.append(-1)
            latest[stop] = len(strands)
            strands.append((number, stop, base, 0))
            base = _base_after(courses, times, stop, courses.moves[stop], base, 0)
            stop = courses.onward[courses.moves[stop]]

        for stop in range(first, last):
            width = (ceiling - arcs) // (courses.moves[last] - courses.moves[stop])  # states for each stop ahead
            strand, floor = latest[stop], min(0, limit + 1 - width)
            while strand >= 0:
                _, _, base, lowest = strands[strand]
                runs.append((strand, WAITING, strand, lowest, limit - lowest))
                arcs += limit - lowest
                for move in range(courses.moves[stop], courses.moves[stop + 1]):
                    onward, spent = courses.onward[move], courses.spent[move]
                    room = width // (limit + 1 - max(floor, courses.least[onward]))
                    used, end = max(lowest, floor - spent), limit + 1 - max(0, spent)
                    cut[number] |= used > lowest
                    while used < end:
                        count = min(end - used, 60 - (base + used) % 60)
                        later = _base_after(courses, times, stop, move, base, used)
                        reached, others = latest[onward], 0
                        while reached >= 0 and strands[reached][2] != later:
                            reached, others = earlier[reached], others + 1
                        if reached >= 0:
                            strands[reached] = number, onward, later, min(strands[reached][3], used + spent)
                        elif onward < last and others < room:
                            earlier.append(latest[onward])
                            reached = latest[onward] = len(strands)
                            strands.append((number, onward, later, used + spent))
                        if reached >= 0 or onward == last:
                            runs.append((strand, move, reached, used, count))
                            arcs += count
                        else:
                            cut[number] = True
                        used += count
                strand = earlier[strand]
    return np.array(strands), np.array(runs), cut


@compiled
def _base_after(courses: Courses, times: Times, stop: int, move: int, base: int, used: int) -> int:
    """The minute with no budget used in the strand that a move reaches."""
    hour = (base + used) // 60
    delay = times.delays[hour, courses.edge[move]] if hour < len(times.delays) else 0
    return int(base + courses.ahead[courses.onward[move]] - courses.ahead[stop] + delay)
