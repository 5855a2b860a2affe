"""The map and the prices, as compiled code needs them to read the boards."""

from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Floats, Ints, compiled_kernel
from platoonbench.world.choices import NOT_OFFERED, choices_of
from platoonbench.world.network import NO_EDGE, Network
from platoonbench.world.protocols import Boards
from platoonbench.world.settings import Rules

SIGHT = 2.5  # typical edges


class Atlas(NamedTuple):
    ways: Ints  # this and the next four are those of `Choices`
    detours: Ints
    minutes: Ints
    speed_costs: Floats
    heads: Ints
    fastest: Ints  # by edge: its minutes at the top speed
    log_traffic: Floats  # by edge: its share of the map's routes, against the edge that a truck usually drives
    hub_traffic: Floats  # by hub: the sum of its edges' `Network.traffic`
    typical: float  # the minutes of the edge that a truck usually drives: the unit of time, whatever the network
    sight: float  # a truck that is due later than this is left out
    c_u: float
    c_w: float
    c_detour: float
    budget: int
    notice: int


class Maps:
    """Gives the atlas of a network, with the ways to each destination worked out when it is first heard of."""

    def __init__(self, network: Network, rules: Rules) -> None:
        self._network, self._rules = network, rules
        self._known = np.full(len(network.hubs), rules.ways == 1)
        choices, traffic = choices_of(network, rules), network.traffic
        typical = float(np.average(network.minutes, weights=traffic))
        self._atlas = Atlas(
            choices.ways,
            choices.detours,
            choices.minutes,
            choices.speed_costs,
            choices.heads,
            fastest=np.where(choices.minutes == NOT_OFFERED, choices.minutes[:, :1], choices.minutes).min(axis=1),
            log_traffic=np.log(traffic) - np.average(np.log(traffic), weights=traffic),
            hub_traffic=np.bincount(network.tails, traffic, len(network.hubs)).astype(float),
            typical=typical,
            sight=float(max(SIGHT * typical, network.minutes.max(), rules.w_bound)),
            c_u=float(rules.c_u),
            c_w=float(rules.c_w),
            c_detour=float(rules.c_detour),
            budget=rules.w_bound,
            notice=rules.notice,
        )

    def covering(self, boards: Boards) -> Atlas:
        new = boards.destination[~self._known[boards.destination]]
        if len(new):
            choices_of(self._network, self._rules, np.unique(new))
            self._known[new] = True
        return self._atlas


@compiled_kernel
def way_from(atlas: Atlas, boards: Boards, entry: int, hub: int, step: int, way: int) -> tuple[int, int]:
    """The edge and the detour of an entry's way out of a hub, which it reaches in `step` legs.

    NO_EDGE if it has no such way, has arrived, or has told no more of its route.
    """
    if boards.free[entry] and atlas.ways.shape[2] > 1:
        goal = boards.destination[entry]
        return atlas.ways[goal, hub, way], atlas.detours[goal, hub, way]
    if way or step >= boards.routes.shape[1]:
        return NO_EDGE, 0
    return boards.routes[entry, step], 0


@compiled_kernel
def count_present(boards: Boards, board: int) -> int:
    """The trucks at the hub, which are its board's first entries."""
    first = end = int(boards.offsets[board])
    while end < boards.offsets[board + 1] and boards.due[end] == 0:
        end += 1
    return end - first


@compiled_kernel
def crowding(atlas: Atlas, boards: Boards, heard: Ints) -> float:
    """How busy the day is: the log of the trucks due soon on the `heard` boards, against those hubs' traffic."""
    soon, expected = 1.0, 1.0
    for board in heard:
        if board >= 0:
            expected += atlas.hub_traffic[boards.hub[board]]
            for entry in range(boards.offsets[board], boards.offsets[board + 1]):
                soon += boards.due[entry] < atlas.typical
    return float(np.log(soon / expected))


@compiled_kernel
def time_of_day(atlas: Atlas, minute: float) -> float:
    """The clock, from -1 at the start of the day up to 1.5, which it reaches after a dozen typical edges."""
    return min(minute / (5 * atlas.typical), 2.5) - 1
