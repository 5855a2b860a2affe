"""A truck's note: when and how it means to leave the hub on whose board it stands."""

import numpy as np

from platoonbench.arrays import compiled_kernel
from platoonbench.world.settings import MAX_SPEEDS, MAX_WAYS

MOST_ACTIONS = MAX_WAYS * MAX_SPEEDS + 2
NO_PROMISE = -1


@compiled_kernel
def note_of(minute: int, action: int, made_here: bool) -> float:
    return float((minute * MOST_ACTIONS + action) * 2 + made_here)


@compiled_kernel
def promise_of(note: float) -> tuple[int, int, bool]:
    """What `note_of` was given. The minute is NO_PROMISE where there is no note."""
    if np.isnan(note):
        return NO_PROMISE, 0, False
    return int(note) // 2 // MOST_ACTIONS, int(note) // 2 % MOST_ACTIONS, int(note) % 2 == 1
