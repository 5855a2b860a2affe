"""How trucks stray from their best action while they learn."""

from collections.abc import Sequence

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints
from platoonbench.learning.settings import TrainSettings
from platoonbench.world.protocols import DEPART, Policy
from platoonbench.world.simulator import Simulator

GREEDY, ON_THE_WAY = -1, -2


def epsilon_at(step: Ints | int, train: TrainSettings) -> Floats:
    return np.asarray(np.interp(step, (0, train.epsilon_steps), (train.epsilon_start, train.epsilon_end)))


class Explorer:
    """Plays the episodes numbered `episodes`, with `trucks` each, at update `update`."""

    def __init__(
        self,
        policy: Policy,
        train: TrainSettings,
        update: int,
        episodes: Sequence[int],
        trucks: int,
        rng: np.random.Generator,
    ) -> None:
        self.policy, self.train, self.rng = policy, train, rng
        self.epsilon = epsilon_at(update, train)
        self.episodes = np.repeat(episodes, trucks)
        self.left_to_wait = np.full(len(self.episodes), ON_THE_WAY)

    def __call__(self, simulator: Simulator) -> Bools:
        seen, epsilon = simulator.observe(), self.epsilon
        if self.train.epsilon_per == "minute":
            epsilon = epsilon_at(self.episodes[seen.truck] * simulator.rules.horizon + simulator.minutes, self.train)
        chance, choice = self.rng.random((2, len(seen.truck)))
        best = self.policy.act(seen)
        if self.train.explore == "minute":
            return np.where(chance < epsilon, choice < 0.5, best)

        # Half of the random waits are 0, and the rest are uniform over the budget left.
        drawn = np.where(chance < epsilon, np.ceil((2 * choice - 1).clip(0) * seen.budget), GREEDY)
        left = self.left_to_wait[seen.truck]
        left = np.where(left == ON_THE_WAY, drawn, left)
        departs = np.where(left == GREEDY, best, left == 0)
        self.left_to_wait[seen.truck] = np.where(departs | ~seen.legal[:, DEPART], ON_THE_WAY, left - (left > 0))
        return departs
