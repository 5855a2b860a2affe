"""Every way by which each truck could reach its destination within its budget, whatever the time.

A stop is one truck at one hub, and a move leads from it to a later stop by one edge at one speed.
"""

import heapq
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, compiled, offsets_of
from platoonbench.world import rewards
from platoonbench.world.choices import NOT_OFFERED, Choices, action_of, choices_of
from platoonbench.world.network import NO_EDGE
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

MOST_MOVES = 10_000_000  # in a day; a fine grid offers a long trip many thousands


class Courses(NamedTuple):
    """A truck's stops run from its origin to its destination, which has no moves. A stop's first move is the usual one.

    With no delay, a truck that has used u minutes of its budget is at a stop at its start + `ahead` + u.
    """

    stops: Ints  # truck i has stops stops[i] up to stops[i + 1]
    limit: Ints  # by truck: its budget
    cut: Bools  # by truck: whether it had more than its share of MOST_MOVES, and so lost some ways
    moves: Ints  # stop s has moves moves[s] up to moves[s + 1]
    ahead: Ints  # by stop: by how many minutes it is nearer to the destination than the origin is
    least: Ints  # by stop: the least budget used on arrival, which is negative after driving fast
    onward: Ints  # by move: the stop that it leads to
    edge: Ints  # by move, as are the rest
    lane: Ints  # the edge and speed as one number: trucks that enter a lane in the same minute are a platoon
    action: Ints
    spent: Ints  # minutes of budget
    cost: Floats  # of its speed and detour
    saving: Floats  # of a follower


def courses_of(scenario: Scenario, rules: Rules) -> Courses:
    free = np.zeros(len(scenario), bool) if scenario.free is None or rules.ways == 1 else scenario.free.copy()
    choices = choices_of(scenario.network, rules, np.unique(scenario.destinations[free]))
    limits, routes = scenario.limits(rules).astype(np.int64), scenario.edges.astype(np.int64)
    offsets, per_leg = scenario.offsets.astype(np.int64), MOST_MOVES // len(routes)
    stops, moves, onward, cut = _explore(choices, routes, offsets, free, limits, per_leg)
    truck, ahead, least = stops.T.copy()
    stop, edge, speed, action, detour, spent = moves.T.copy()
    return Courses(
        stops=offsets_of(np.bincount(truck)),
        limit=limits,
        cut=cut,
        moves=offsets_of(np.bincount(stop, minlength=len(stops))),
        ahead=ahead,
        least=least,
        onward=onward,
        edge=edge,
        lane=edge * len(rules.speed_order) + speed,
        action=action,
        spent=spent,
        cost=choices.speed_costs[edge, speed] + rewards.detour_cost(rules, detour),
        saving=rewards.saving(rules, scenario.network.minutes[edge].astype(float)),
    )


@compiled
def _explore(
    choices: Choices, routes: Ints, offsets: Ints, free: Bools, limits: Ints, moves_per_leg: int
) -> tuple[Ints, Ints, Ints, Bools]:
    """A row for each stop and each move, where each move leads, and who was cut. The farthest stops come first.

    A place is a hub for a free truck, and a leg's number for one that keeps its route, which may pass a hub twice.
    """
    stops: list[tuple[int, ...]] = []
    moves: list[tuple[int, ...]] = []
    onward: list[int] = []
    places = len(choices.ways) + len(routes)
    seen_by, least, stop_at = np.full(places, -1), np.full(places, 0), np.full(places, 0)
    speeds, cut = choices.minutes.shape[1], np.zeros(len(limits), np.bool_)
    for truck in range(len(limits)):
        route, first_move = routes[offsets[truck] : offsets[truck + 1]], len(moves)
        origin, end = (choices.tails[route[0]], choices.heads[route[-1]]) if free[truck] else (0, len(route))
        queue, least[origin] = [(0, origin)], 0
        while queue:
            ahead, place = heapq.heappop(queue)
            stop_at[place] = len(stops)
            stops.append((truck, ahead, least[place]))
            cut[truck] = free[truck] and len(moves) - first_move > moves_per_leg * len(route)
            ways = choices.ways.shape[2] if free[truck] and not cut[truck] else 1
            for way in range(0 if place == end else ways):
                edge = choices.ways[end, place, way] if free[truck] else route[place]
                if edge == NO_EDGE:
                    break
                detour = choices.detours[end, place, way] if free[truck] else 0
                next_place = choices.heads[edge] if free[truck] else place + 1
                for speed in range(speeds):
                    spent = detour + choices.minutes[edge, speed] - choices.minutes[edge, 0]
                    if choices.minutes[edge, speed] == NOT_OFFERED or least[place] + spent > limits[truck]:
                        continue
                    if seen_by[next_place] != truck:
                        seen_by[next_place], least[next_place] = truck, limits[truck]
                        heapq.heappush(queue, (ahead + choices.minutes[edge, 0] - detour, next_place))
                    least[next_place] = min(least[next_place], least[place] + spent)
                    moves.append((stop_at[place], edge, speed, action_of(way, speed, speeds), detour, spent))
                    onward.append(next_place)
        for move in range(first_move, len(moves)):
            onward[move] = stop_at[onward[move]]
    return np.array(stops), np.array(moves), np.array(onward), cut
