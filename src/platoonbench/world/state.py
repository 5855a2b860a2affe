"""The global state: how many trucks are in each segment of each edge. Only mixers see it."""

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.world.schedule import Schedule


def segment_spans(schedule: Schedule) -> tuple[Ints, Ints, Ints]:
    """Each stay of a truck in a segment: its index in the state, its first minute, and the one after its last."""
    alpha, minutes = schedule.rules.alpha, schedule.scenario.minutes[:, None]
    # With r minutes left a truck is in segment alpha + 1 - ceil(r * alpha / tau).
    borders = (schedule.depart[:, None] + minutes) - minutes * np.arange(alpha, -1, -1) // alpha
    borders[:, 0] = schedule.arrive
    segments = schedule.scenario.edges[:, None] * alpha + np.arange(alpha)
    return segments.ravel(), borders[:, :-1].ravel(), borders[:, 1:].ravel()


def state_at(schedule: Schedule, minute: int) -> Floats:
    """The counts before that minute's choices, edge by edge."""
    segments, first, end = segment_spans(schedule)
    size = len(schedule.scenario.network.edges) * schedule.rules.alpha
    return np.bincount(segments[(first <= minute) & (minute < end)], minlength=size).astype(np.float32)
