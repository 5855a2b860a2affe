"""Which plan `lookahead` makes under given rules, and that plan before any training."""

from collections.abc import Sequence

from platoonbench.algorithms.lookahead.joint.policy import JointPolicy
from platoonbench.algorithms.lookahead.policy import LookaheadPolicy
from platoonbench.arrays import Bools, Floats, Ints
from platoonbench.world.network import Network
from platoonbench.world.protocols import Observations, Policy
from platoonbench.world.settings import Rules


def untrained_plan(rules: Rules) -> LookaheadPolicy | JointPolicy:
    """Where trucks only wait, the plan for one edge earns as much as the joint one, and is several times faster."""
    return LookaheadPolicy() if rules.moves == 1 else JointPolicy()


class HubPlan(Policy):
    """It knows its `observation` once it has been told the rules."""

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self._plan = untrained_plan(rules)
        self._plan.reset(network, rules, fleet_sizes)
        self.observation = self._plan.observation

    def act(self, seen: Observations) -> Bools | Ints:
        return self._plan.act(seen)

    def note(self, seen: Observations) -> Floats:
        assert isinstance(self._plan, JointPolicy)  # the other reads no boards, so it is not asked
        return self._plan.note(seen)
