"""When a day's rewards are paid in training. Costs are always paid as they arise; `train.pay` times the savings.

| minute    | each minute on the road, as in the paper                                                      |
| departure | an edge's whole saving as the platoon enters it                                               |
| advance   | that, and an advance on the later edges that members share, which is taken back on arrival    |
| route     | the same, never taken back: it counts later edges again, so it is only for credit by edge     |
"""

from collections.abc import Callable

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.world import rewards
from platoonbench.world.choices import choices_of
from platoonbench.world.network import NO_EDGE
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Payments, Schedule

Share = Callable[[Ints], Floats]


def payments(announced: Scenario, schedule: Schedule, pay: str, share: Share) -> Payments:
    """What the day `announced`, played as `schedule`, pays a truck that earns `share` of its platoon's saving."""
    if pay == "minute":
        return schedule.payments(share)
    savings, paid = schedule.parts_by_leg(share)[0], schedule.costs()
    if pay != "departure":
        advances = _savings_ahead(announced, schedule, share)
        savings = savings + advances
    if pay == "advance":
        following = np.flatnonzero(advances) + 1
        paid = paid.joined(Payments(following, schedule.arrive[following], -advances[following - 1]))
    legs = np.flatnonzero(savings)
    return paid.joined(Payments(legs, schedule.depart[legs], savings[legs]))


def _savings_ahead(announced: Scenario, schedule: Schedule, share: Share) -> Floats:
    """By leg: what its truck would save on later edges, if its platoon's members kept to their usual ways together.

    It must not read the ways that they did take later, or splitting up would seem to cost nothing.
    """
    driven = schedule.scenario
    edge_minutes, minutes = driven.network.minutes, np.zeros(len(driven.edges))
    legs = np.flatnonzero(schedule.platoon > 1)
    edges = driven.edges[legs]
    departures = schedule.depart[legs] * len(edge_minutes) + edges
    groups = np.unique(departures * schedule.minutes.max() + schedule.minutes[legs], return_inverse=True)[1]
    steps_ahead = 0
    while len(legs):
        steps_ahead += 1
        edges = _usual_edges(announced, schedule, legs, steps_ahead, edges)
        legs, edges, groups = (part[edges != NO_EDGE] for part in (legs, edges, groups))
        _, groups, sizes = np.unique(groups * len(edge_minutes) + edges, return_inverse=True, return_counts=True)
        minutes[legs] += share(sizes[groups]) * edge_minutes[edges]
        legs, edges, groups = (part[sizes[groups] > 1] for part in (legs, edges, groups))
    return np.asarray(rewards.saving(schedule.rules, minutes))


def _usual_edges(announced: Scenario, schedule: Schedule, legs: Ints, steps_ahead: int, before: Ints) -> Ints:
    """The edge that each leg's truck would take `steps_ahead` legs later, after the edge `before`; or NO_EDGE."""
    driven, rules = schedule.scenario, schedule.rules
    trucks, ahead = driven.trucks[legs], legs + steps_ahead
    edges = np.where(ahead < driven.offsets[trucks + 1], driven.edges.take(ahead, mode="clip"), NO_EDGE)
    if rules.ways == 1 or announced.free is None:
        return edges
    ways = choices_of(driven.network, rules).ways  # playing the day filled them
    usual = ways[announced.destinations[trucks], driven.network.heads[before], 0]
    return np.where(announced.free[trucks], usual, edges)
