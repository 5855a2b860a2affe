"""How trucks stray from their best action while they learn."""

from collections.abc import Sequence

import numpy as np

from platoonbench.algorithms.q.settings import TrainSettings
from platoonbench.arrays import Bools, Floats, Ints, compiled
from platoonbench.world.protocols import DEPART, WAIT, Policy
from platoonbench.world.simulator import Simulator


def epsilon_at(step: Ints | int, train: TrainSettings) -> Floats:
    return np.asarray(np.interp(step, (0, train.epsilon_steps), (train.epsilon_start, train.epsilon_end)))


class Explorer:
    """Epsilon-greedy choices for the episodes numbered `episodes`, played at update `update`.

    With `explore=minute` each truck tosses its own coin each minute. That tries a ten-minute wait once in a
    thousand, and two trucks never try it together. With `queue`, all trucks about to take an edge share one
    toss, which holds until the next truck arrives; a few still stray alone, to learn what splitting up costs.
    A truck that strays waits half of the time, however many ways and speeds it has.
    """

    def __init__(
        self, policy: Policy, train: TrainSettings, update: int, episodes: Sequence[int], rng: np.random.Generator
    ) -> None:
        self.policy, self.train, self.rng = policy, train, rng
        self.epsilon, self.episodes = epsilon_at(update, train), np.array(episodes)
        self.tosses = np.zeros((0, 2))  # by queue

    def __call__(self, simulator: Simulator) -> Bools | Ints:
        seen, rules, epsilon = simulator.observe(), simulator.rules, self.epsilon
        if self.train.epsilon_per == "minute":
            steps = self.episodes[seen.truck // len(simulator.scenarios[0])] * rules.horizon + simulator.minutes
            epsilon = epsilon_at(steps, self.train)
        tosses = self.rng.random((2, len(seen.truck)))
        if self.train.explore == "queue":
            if not len(self.tosses):
                self.tosses = np.zeros((simulator.queue_count, 2))
            _share(tosses, self.tosses, simulator.queues, simulator.waited_here, seen.values[:, 1 : rules.beta + 1])
            alone = self.rng.random((2, len(seen.truck)))
            tosses = np.where(alone[0] < epsilon * self.train.solo_share, alone, tosses)
        strayed = tosses[1] < 0.5 if rules.moves == 1 else _random_actions(tosses[1], seen.legal)
        return np.where(tosses[0] < epsilon, strayed, self.policy.act(seen))


@compiled
def _random_actions(tosses: Floats, legal: Bools) -> Ints:
    """A toss below a half picks evenly among the legal moves. One above waits, if that is legal."""
    actions = np.full(len(tosses), WAIT)
    for row, toss in enumerate(tosses):
        if toss < 0.5 or not legal[row, WAIT]:
            moves = DEPART + np.flatnonzero(legal[row, DEPART:])
            actions[row] = moves[int(2 * toss % 1 * len(moves))]
    return actions


@compiled
def _share(tosses: Floats, held: Floats, queues: Ints, waited_here: Ints, due: Floats) -> None:
    """Replace each row's toss with its queue's, which is renewed on an arrival or if nobody is due."""
    for row, queue in enumerate(queues):
        if waited_here[row] == 0 or (waited_here[row] > 0 and not due[row].any()):
            held[queue] = tosses[:, row]
    for row, queue in enumerate(queues):
        tosses[:, row] = held[queue]
