import numpy as np

from platoonbench.arrays import Bools
from platoonbench.world.protocols import Observations, Policy


class NoWait(Policy):
    """Always departs, so platoons form only by chance."""

    def act(self, seen: Observations) -> Bools:
        return np.ones(len(seen.truck), bool)
