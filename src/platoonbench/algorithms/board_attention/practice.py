"""The two ways in which the network plays while it learns. Each keeps a log of the steps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.board_attention.policy import AttentionPolicy
from platoonbench.algorithms.board_attention.views import ACTION, PARTY, TRUCK, View
from platoonbench.algorithms.lookahead.joint.policy import JointPolicy
from platoonbench.arrays import Floats, Ints
from platoonbench.world.network import Network
from platoonbench.world.protocols import Observations, Policy
from platoonbench.world.settings import Rules


class Step(NamedTuple):
    view: View
    trucks: Ints  # by row, as are the others
    actions: Ints  # to learn from
    log_probs: Floats  # of those, as the network stood


class Practice(Policy):
    observation = "boards"

    def __init__(self, pupil: AttentionPolicy) -> None:
        self.pupil = pupil
        self.steps: list[Step] = []

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self.pupil.reset(network, rules, fleet_sizes)

    def _log(self, seen: Observations, view: View, actions: Ints, log_probs: Floats) -> None:
        self.steps.append(Step(view, seen.truck, actions, log_probs[np.arange(len(actions)), actions]))


class Lesson(Practice):
    """The untrained joint plan says what it would do. If the pupil `drives`, it learns to mend its own mistakes."""

    def __init__(self, pupil: AttentionPolicy, drives: bool) -> None:
        super().__init__(pupil)
        self.teacher, self.drives = JointPolicy(), drives

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        super().reset(network, rules, fleet_sizes)
        self.teacher.reset(network, rules, fleet_sizes)

    def act(self, seen: Observations) -> Ints:
        (view, log_probs), taught = self.pupil.judge(seen), self.teacher.act(seen)
        self._log(seen, view, taught, log_probs)
        played = log_probs.argmax(axis=1) if self.drives else taught
        self._obeyed = played == taught
        return played

    def note(self, seen: Observations) -> Floats:
        """For the teacher alone, which then need not plan again each minute. The network reads no notes."""
        return np.where(self._obeyed, self.teacher.note(seen), np.nan)


class Trial(Practice):
    """Draws its actions. A party shares its luck, since a truck that strays alone only loses its platoon."""

    def __init__(self, pupil: AttentionPolicy, rng: np.random.Generator) -> None:
        super().__init__(pupil)
        self.rng = rng

    def act(self, seen: Observations) -> Ints:
        view, log_probs = self.pupil.judge(seen)
        parties = np.full((view.trucks, log_probs.shape[1]), view.parties - 1)
        np.minimum.at(parties, (view.links[:, TRUCK], view.links[:, ACTION]), view.links[:, PARTY])
        luck = self.rng.gumbel(size=view.parties)[parties[view.observers]]
        actions: Ints = (log_probs + luck).argmax(axis=1)  # a draw from their softmax
        self._log(seen, view, actions, log_probs)
        return actions
