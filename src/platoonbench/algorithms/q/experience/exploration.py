"""How trucks stray from their best action while they learn."""

from collections.abc import Sequence

import numpy as np

from platoonbench.algorithms.q.settings import TrainSettings
from platoonbench.arrays import Bools, Floats, Ints, compiled
from platoonbench.world.choices import DEPART, TRAVEL, WAIT, action_of
from platoonbench.world.protocols import Policy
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
        tosses, alone = self.rng.random((2, len(seen.truck))), np.zeros(len(seen.truck), bool)
        if self.train.explore == "queue":
            if not len(self.tosses):
                self.tosses = np.zeros((simulator.queue_count, 2))
            _share(tosses, self.tosses, simulator.queues, simulator.waited_here, seen.values[:, 1 : rules.beta + 1])
            own_tosses = self.rng.random((2, len(seen.truck)))
            alone = own_tosses[0] < epsilon * self.train.solo_share
            tosses = np.where(alone, own_tosses, tosses)
        if rules.moves == 1:
            return np.where(tosses[0] < epsilon, tosses[1] < 0.5, self.policy.act(seen))
        strayed = _random_actions(tosses[1], alone, seen.legal, len(rules.speed_order))
        return np.where(tosses[0] < epsilon, strayed, self.policy.act(seen))


@compiled
def _random_actions(tosses: Floats, alone: Bools, legal: Bools, speeds: int) -> Ints:
    """A toss above a half waits, and one below picks a move; each as nearly as is legal.

    A truck that strays `alone` keeps the usual move, or a change of speed would mostly be seen to split platoons.
    """
    actions, moves = np.empty(len(tosses), np.int64), legal.shape[1] - TRAVEL
    for row, toss in enumerate(tosses):
        way, speed = (0, 0) if alone[row] else divmod(int(2 * toss % 1 * moves), speeds)
        wish = WAIT if toss >= 0.5 else action_of(way, speed, speeds)
        for action in (wish, action_of(0, speed, speeds), DEPART, TRAVEL):
            if legal[row, action]:
                actions[row] = action
                break
    return actions


@compiled
def _share(tosses: Floats, held: Floats, queues: Ints, waited_here: Ints, due: Floats) -> None:
    """Replace each row's toss with its queue's, which is renewed on an arrival or if nobody is due."""
    for row, queue in enumerate(queues):
        if waited_here[row] == 0 or (waited_here[row] > 0 and not due[row].any()):
            held[queue] = tosses[:, row]
    for row, queue in enumerate(queues):
        tosses[:, row] = held[queue]
