"""What the training loop asks of a learner."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from platoonbench.arrays import Bools
from platoonbench.envs.environment import Environment
from platoonbench.learning.settings import Algorithm, Loop
from platoonbench.world.network import Network
from platoonbench.world.playing import play
from platoonbench.world.protocols import Observations, Policy
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import Rules

State = dict[str, NDArray[Any]]
Algo = TypeVar("Algo", bound=Algorithm)
Train = TypeVar("Train", bound=Loop)
UPDATE_STREAM, EPISODE_STREAM = range(2)


class Learner(ABC, Generic[Algo, Train]):
    """Subclass it: name your `policy_class`, and write the five abstract methods.

    Every random draw should follow from the seed and the update's number, so that there is no generator to save.
    Those from `learn`'s `rng` do, and so do those from the global generators of torch, NumPy and `random`.
    """

    policy_class: Callable[..., Policy]  # built as `policy_class(weights, **policy_options())`

    def __init__(self, environment: Environment, algo: Algo, train: Train, seed: int, device: str) -> None:
        self.environment, self.algo, self.train, self.seed = environment, algo, train, seed
        # The experience so far, for the curve. `play` counts it; a learner that plays in another way adds its own.
        self.days = self.decisions = 0
        self.set_up(device)

    @abstractmethod
    def set_up(self, device: str) -> None:
        """Make the starting weights, and whatever else learning needs."""

    @abstractmethod
    def learn(self, update: int, rng: np.random.Generator) -> dict[str, float]:
        """Make one update, and return what it measured, for the curve."""

    @abstractmethod
    def weights(self) -> State:
        """The arrays that the policy needs."""

    @abstractmethod
    def state(self) -> State:
        """The arrays that are needed to go on exactly as if never stopped."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Put back what `state` gave. It follows `set_up`."""

    def policy_options(self) -> dict[str, Any]:
        """What the policy needs beside its weights. It is stored as JSON."""
        return {}

    def weight_count(self) -> int:
        """Of all that is trained. Override it to count a critic or a mixer too."""
        return sum(weight.size for weight in self.weights().values())

    def policy(self, weights: State) -> Policy:
        policy = self.policy_class(weights, **self.policy_options())
        policy.sees_moves = True
        return policy

    def scenario(self, episode: int) -> Scenario:
        """The day of the learner's episode with this number, drawn as `train.scenarios` says."""
        number = int(np.random.SeedSequence((self.seed, EPISODE_STREAM, episode)).generate_state(1)[0])
        if self.train.scenarios == "fresh":
            return self.environment.fresh_scenario(number)
        scenarios = self.environment.scenarios("train")
        return scenarios[number % len(scenarios)]

    def play(self, policy: Policy, days: Sequence[Scenario]) -> list[Schedule]:
        """Play whole days, and count them as experience."""
        counted = _Counted(policy)
        schedules = play(counted, days, self.environment.settings)
        self.days += len(days)
        self.decisions += counted.decisions
        return schedules

    def cosine_decay(self, update: int) -> float:
        """A factor for the learning rate, which falls from 1 to 0 over the run."""
        return (1 + math.cos(math.pi * update / self.train.updates)) / 2


class _Counted(Policy):
    sees_moves = True

    def __init__(self, policy: Policy) -> None:
        self.policy, self.decisions = policy, 0
        self.observation, self.every_minute = policy.observation, policy.every_minute
        self.name = getattr(policy, "name", type(policy).__name__)
        self.note = getattr(policy, "note", None)

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self.policy.reset(network, rules, fleet_sizes)

    def act(self, seen: Observations) -> Any:
        self.decisions += choices_among(seen.legal) if self.every_minute else len(seen.legal)
        return self.policy.act(seen)


def choices_among(legal: Bools) -> int:
    """How many of these rows are decisions: those with more than one legal action."""
    return int(np.count_nonzero(legal.sum(axis=1) > 1))


def prefixed(prefix: str, state: Mapping[str, NDArray[Any]]) -> State:
    return {f"{prefix}.{name}": array for name, array in state.items()}


def part_of(prefix: str, state: State) -> State:
    return {name.removeprefix(f"{prefix}."): array for name, array in state.items() if name.startswith(f"{prefix}.")}
