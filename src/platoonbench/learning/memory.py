"""Roughly how much memory a job needs, known before it starts."""

from typing import NamedTuple

from platoonbench.world.settings import SPLITS, EnvSettings

LIBRARIES = 600e6


class Size(NamedTuple):
    """Of a network and its trips. The defaults are the least that any can have."""

    edges: int = 1
    legs: float = 1  # in a mean trip
    minutes: float = 1  # of a mean trip


def memory_to_play(env: EnvSettings, size: Size, days: int = 0) -> dict[str, float]:
    """Bytes to hold the scenario sets and to play one of them, or `days` at once, by the keys that would lower them."""
    legs, sets = env.trucks * size.legs, [env.count(split) for split in SPLITS]
    at_once = max(*sets, days)
    delays = 8 * size.edges * env.horizon / 60 if env.delay_rate else 0  # a day's table, by hour and edge
    return {
        "": LIBRARIES,
        "env.trucks or the env.*_scenarios counts": (48 * legs + delays) * sum(sets) + 120 * legs * at_once,
        "env.horizon": 4.0 * env.horizon * at_once,
    }
