"""When a day's rewards are paid in training. Costs are always paid as they arise; `train.pay` times the savings.

| minute    | each minute on the road, as in the paper                                                      |
| departure | an edge's whole saving as the platoon enters it                                               |
| advance   | that, and an advance on the later edges that members share, which is taken back on arrival    |
| route     | the same, never taken back: it counts later edges again, so it is only for credit by edge     |

A speed or a way pays off an hour later, at the next hub. A truck on the road gives the mixer nothing to carry that
back, so `train.meeting_bonus` also pays each departure a share of what its meeting there gains, if it gains.
"""

from collections.abc import Callable

import numpy as np

from platoonbench.algorithms.q.settings import TrainSettings
from platoonbench.arrays import Floats, Ints
from platoonbench.world import rewards
from platoonbench.world.choices import choices_of
from platoonbench.world.network import NO_EDGE
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Payments, Schedule

Share = Callable[[Ints], Floats]


def payments(announced: Scenario, schedule: Schedule, train: TrainSettings, share: Share) -> Payments:
    """What the day `announced`, played as `schedule`, pays a truck that earns `share` of its platoon's saving."""
    if train.pay == "minute":
        paid, at_departure = schedule.payments(share), np.zeros(len(schedule.depart))
    else:
        paid, at_departure = schedule.costs(), schedule.parts_by_leg(share)[0]
    if train.pay in ("advance", "route"):
        advances = _savings_ahead(announced, schedule, share)
        at_departure = at_departure + advances
    if train.pay == "advance":
        following = np.flatnonzero(advances) + 1
        paid = paid.joined(Payments(following, schedule.arrive[following], -advances[following - 1]))
    if train.meeting_bonus:
        at_departure = at_departure + train.meeting_bonus * _next_meetings(announced, schedule)
    legs = np.flatnonzero(at_departure)
    return paid.joined(Payments(legs, schedule.depart[legs], at_departure[legs]))


def _next_meetings(announced: Scenario, schedule: Schedule) -> Floats:
    """By leg: what the platoon that its truck next leaves in gained by forming, split among those who came with it."""
    savings, *costs = schedule.parts_by_leg()
    ahead, platoons = _savings_ahead(announced, schedule, rewards.equal_share), _platoons(schedule)
    gained = savings + ahead - np.roll(ahead, 1) - sum(costs)  # nothing lies ahead of a trip's last leg
    legs = np.flatnonzero(np.diff(schedule.scenario.trucks) == 0)
    joined = platoons[legs + 1]
    _, parties, sizes = np.unique(platoons[legs] * len(platoons) + joined, return_inverse=True, return_counts=True)
    meetings = np.zeros(len(platoons))
    meetings[legs] = np.bincount(platoons, gained).clip(0)[joined] / sizes[parties]
    meetings[legs] -= meetings.sum() / max(1, len(legs))  # so that a day's rewards still sum to its return
    return meetings


def _platoons(schedule: Schedule) -> Ints:
    """By leg: a number that it shares with those that left and drove with it."""
    departures = schedule.depart * len(schedule.scenario.network.edges) + schedule.scenario.edges
    return np.unique(departures * schedule.minutes.max() + schedule.minutes, return_inverse=True)[1]


def _savings_ahead(announced: Scenario, schedule: Schedule, share: Share) -> Floats:
    """By leg: what its truck would save on later edges, if its platoon's members kept to their usual ways together.

    It must not read the ways that they did take later, or splitting up would seem to cost nothing.
    """
    driven = schedule.scenario
    edge_minutes, minutes = driven.network.minutes, np.zeros(len(driven.edges))
    legs = np.flatnonzero(schedule.platoon > 1)
    edges, groups = driven.edges[legs], _platoons(schedule)[legs]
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
