"""What the training loop asks of a learner."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from platoonbench.arrays import Floats
from platoonbench.envs.environment import Environment
from platoonbench.learning.settings import AlgoSettings, TrainSettings
from platoonbench.world.protocols import Policy
from platoonbench.world.scenario import Scenario

State = dict[str, NDArray[Any]]
UPDATE_STREAM, EPISODE_STREAM = range(2)


class Learner(ABC):
    """Every random draw follows from the seed and a counter, so there is no generator to save or disturb."""

    def __init__(
        self, environment: Environment, algo: AlgoSettings, train: TrainSettings, seed: int, device: str
    ) -> None:
        self.environment, self.algo, self.train, self.seed = environment, algo, train, seed
        self.set_up(device)

    def scenario(self, episode: int) -> Scenario:
        """The scenario of the learner's episode with this number."""
        number = int(np.random.SeedSequence((self.seed, EPISODE_STREAM, episode)).generate_state(1)[0])
        if self.train.scenarios == "fresh":
            return self.environment.fresh_scenario(number)
        scenarios = self.environment.scenarios("train")
        return scenarios[number % len(scenarios)]

    def decay(self, update: int) -> float:
        """The share of the learning rate in force."""
        return (1 + math.cos(math.pi * update / self.train.updates)) / 2 if self.train.cosine_decay else 1.0

    def weight_count(self) -> int:
        """Of all that is trained, the mixer included."""
        return sum(weight.size for weight in self.weights().values())

    @abstractmethod
    def set_up(self, device: str) -> None: ...

    @abstractmethod
    def learn(self, update: int, rng: np.random.Generator) -> dict[str, float]:
        """Make one update, and return what it measured."""

    @abstractmethod
    def weights(self) -> dict[str, Floats]:
        """A copy of all that the policy needs."""

    @abstractmethod
    def policy(self, weights: dict[str, Floats]) -> Policy: ...

    @abstractmethod
    def state(self) -> State:
        """All that is needed to go on exactly as if never stopped."""

    @abstractmethod
    def restore(self, state: State) -> None: ...


def prefixed(prefix: str, state: Mapping[str, NDArray[Any]]) -> State:
    return {f"{prefix}.{name}": array for name, array in state.items()}


def part_of(prefix: str, state: State) -> State:
    return {name.removeprefix(f"{prefix}."): array for name, array in state.items() if name.startswith(f"{prefix}.")}
