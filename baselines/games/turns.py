"""Who re-plans what and when, as plain numbers that compiled code can read."""

from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Floats
from platoonbench.world import rewards
from platoonbench.world.settings import Rules

from ..settings import AUTO, PAPER_DEFAULTS, WIDER_DEFAULTS, BestResponseSettings

TIE = 1e-9  # a smaller gain is float error
NO_LIMIT = 2**40


class Turns(NamedTuple):
    interval: int  # 0 solves once, before the day
    horizon: int
    window: int  # a truck re-plans once it is due at a hub within these minutes
    rounds: int
    foresight: bool
    whole_route: bool  # whether savings beyond the horizon count
    selfish: bool


def turns_of(settings: BestResponseSettings, rules: Rules, certain: bool) -> Turns:
    defaults = PAPER_DEFAULTS if certain and rules.moves == 1 else WIDER_DEFAULTS
    interval = defaults["interval"] if settings.interval == AUTO else settings.interval
    horizon = defaults["horizon"] if settings.horizon == AUTO else settings.horizon
    whole_route = settings.utility == "route"
    return Turns(
        interval=min(int(interval or 0), NO_LIMIT),
        horizon=min(int(horizon or NO_LIMIT), NO_LIMIT),
        window=rules.w_bound,
        rounds=NO_LIMIT if whole_route else min(settings.rounds, NO_LIMIT),
        foresight=bool(settings.foresight),
        whole_route=whole_route,
        selfish=settings.reward == "own",
    )


def shares_of(turns: Turns, trucks: int) -> Floats:
    """By the number of others in a platoon: the part of a follower's saving that a truck counts."""
    sizes = np.arange(1, trucks + 2)
    return rewards.equal_share(sizes) if turns.selfish else rewards.added_share(sizes)
