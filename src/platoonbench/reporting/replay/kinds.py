"""What a truck is doing on a leg, and how each kind is drawn. The page, the diagram and the GIF agree on both."""

from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Bools, Ints
from platoonbench.world.schedule import Schedule


class Kind(NamedTuple):
    words: str
    colour: str
    marker: str  # matplotlib's


KINDS = {
    "alone": Kind("alone", "#8A8A8A", "o"),
    "together": Kind("in a platoon", "#0072B2", "o"),
    "waiting": Kind("waiting", "#D55E00", "o"),
    "fast": Kind("sped up", "#009E73", "^"),
    "slow": Kind("slowed down", "#7B3FB5", "v"),
    "round": Kind("going round", "#E0399B", "D"),
}
ALONE, TOGETHER, WAITING, FAST, SLOW, ROUND = range(len(KINDS))


def goes_round(schedule: Schedule) -> Bools:
    """Whether each leg is by another way than the usual one from its hub."""
    return np.asarray(schedule.scenario.edges != schedule.usual)


def driving_kinds(schedule: Schedule) -> Ints:
    """Each leg's kind while it is driven. The rarest choice that applies is the one shown."""
    usual = schedule.rules.speed
    cases = [goes_round(schedule), schedule.speed < usual, schedule.speed > usual, schedule.platoon > 1]
    return np.select(cases, [ROUND, SLOW, FAST, TOGETHER], ALONE)
