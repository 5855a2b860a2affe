"""The global state [16, 17]: how many trucks are in each segment of each edge. Only critics and mixers see it.

A truck at a hub is in the first segment of its usual edge. On the road, with r of its planned m minutes left as far
as is known, it is in segment `alpha + 1 - ceil(r * alpha / m)`, or the first if that is lower.
"""

import numpy as np

from platoonbench.arrays import Floats, Ints, compiled_kernel
from platoonbench.world.days import Days, known_due
from platoonbench.world.schedule import Schedule


@compiled_kernel
def count_segments(state: Days, counts: Floats) -> None:
    """Fill `counts`, by day, edge and segment, for the minute at which each day stands."""
    alpha = counts.shape[2]
    for index, truck in enumerate(state.trucks):
        now = state.days[truck["day"]]["now"]
        if truck["start"] <= now < truck["due"]:
            leg, left = state.legs[truck["leg"] - 1], known_due(state, index, now) - now
            counts[truck["day"], leg["edge"], max(0, alpha + -left * alpha // leg["minutes"])] += 1
        elif truck["start"] <= now and truck["leg"] < truck["end"]:
            counts[truck["day"], state.legs[truck["leg"]]["usual"], 0] += 1


def segment_spans(schedule: Schedule) -> tuple[Ints, Ints, Ints]:
    """A whole day's states at once, as trucks' stays: each one's segment, first minute, and the one after its last."""
    alpha, edges, on_road = schedule.rules.alpha, schedule.scenario.edges, schedule.depart + 1
    segments = edges[:, None] * alpha + np.arange(alpha)
    before_arrival = schedule.minutes[:, None] * np.arange(alpha, -1, -1) // alpha
    planned = schedule.depart + schedule.minutes
    borders = planned[:, None] - before_arrival

    turned, held_up = np.flatnonzero(edges != schedule.usual), np.flatnonzero(schedule.delay)
    borders[:, 0] = schedule.arrive
    borders[turned, 0] = on_road[turned]
    at_usual_edge = schedule.usual[turned] * alpha, schedule.arrive[turned], on_road[turned]

    # Once its delay is known, a truck falls back to where its true arrival puts it.
    known = np.maximum(on_road, planned - schedule.rules.notice)[held_up, None]
    later = np.maximum(schedule.reach[held_up, None] - before_arrival[held_up], known)
    later[:, :1] = known
    borders[held_up] = np.minimum(borders[held_up], known)

    as_planned = segments, borders[:, :-1], borders[:, 1:]
    delayed = segments[held_up], later[:, :-1], later[:, 1:]
    segment, first, end = (
        np.concatenate(parts, axis=None) for parts in zip(as_planned, at_usual_edge, delayed, strict=True)
    )
    return segment, first, end


def state_at(schedule: Schedule, minute: int) -> Floats:
    """The counts before that minute's choices, edge by edge."""
    segments, first, end = segment_spans(schedule)
    size = len(schedule.scenario.network.edges) * schedule.rules.alpha
    return np.bincount(segments[(first <= minute) & (minute < end)], minlength=size).astype(np.float32)
