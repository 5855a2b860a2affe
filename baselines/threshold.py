from collections.abc import Sequence

import numpy as np

from platoonbench.arrays import Bools
from platoonbench.world.network import Network
from platoonbench.world.protocols import Observations, Policy
from platoonbench.world.settings import Rules


class Threshold(Policy):
    """Departs with a partner who is here; else waits if one may come within its budget."""

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self.earliest = np.arange(rules.beta) * rules.w_bound // rules.beta + 1

    def act(self, seen: Observations) -> Bools:
        in_reach = (seen.values[:, 1 : len(self.earliest) + 1] > 0) & (self.earliest <= seen.budget[:, None])
        return np.asarray((seen.values[:, 0] > 0) | ~in_reach.any(axis=1))
