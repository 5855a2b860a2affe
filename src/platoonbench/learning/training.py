"""The training loop: updates, the learning curve, and the choice of weights on validation."""

import json
import math
import sys
from collections.abc import Iterator

import numpy as np

from platoonbench.envs.environment import Environment
from platoonbench.errors import require, require_between
from platoonbench.learning.learner import UPDATE_STREAM, State, part_of, prefixed
from platoonbench.learning.repeatable import repeatable
from platoonbench.learning.settings import Algorithm, Loop
from platoonbench.world.playing import play

OWN_COLUMNS = ("update", "return", "validation_return", "days", "decisions")


class Training:
    """One seed of one learner. Iterate over it to train; `best` then holds the weights that were picked."""

    def __init__(
        self, environment: Environment, algo: Algorithm, train: Loop, seed: int = 0, device: str = "cpu"
    ) -> None:
        require_between("seed", seed, 0, 2**32 - 1)
        require(
            type(train) is algo.train_settings,
            f"{type(algo).__name__} trains with a {algo.train_settings.__name__}, not a {type(train).__name__}.",
        )
        self.environment, self.algo, self.train, self.seed = environment, algo, train, seed
        learner_class = algo.learner_class()
        had_torch = "torch" in sys.modules
        with repeatable(seed):
            self.learner = learner_class(environment, algo, train, seed, device)
        if "torch" in sys.modules and not had_torch:  # it was imported too late to be seeded
            with repeatable(seed):
                self.learner = learner_class(environment, algo, train, seed, device)
        self.update = 0
        self.curve: list[dict[str, float]] = []
        self.best, self.best_return, self.best_update = self._weights(), -math.inf, 0

    def __iter__(self) -> Iterator[int]:
        """Train to the end, yielding after each update."""
        if not self.curve:
            self._log({})
        while self.update < self.train.updates:
            number = self.update + 1
            try:
                self._step()
            except FloatingPointError as error:
                advice = "Try a lower learning rate."
                raise FloatingPointError(f"training diverged at update {number}: {error}. {advice}") from error
            yield self.update

    def _step(self) -> None:
        train, measured = self.train, self._learn()
        self.update += 1
        last = self.update == train.updates
        if last or (train.pick_every and self.update % train.pick_every == 0):
            measured["validation_return"] = self._pick()
        if last or self.update % train.log_every == 0:
            self._log(measured)

    def _learn(self) -> dict[str, float]:
        stream = np.random.SeedSequence((self.seed, UPDATE_STREAM, self.update))
        with repeatable(int(stream.generate_state(1)[0])):
            measured = self.learner.learn(self.update, np.random.default_rng(stream)) or {}
        for column in OWN_COLUMNS:
            require(column not in measured, f"`learn` may not return `{column}`: the curve has such a column.")
        return {name: float(value) for name, value in measured.items()}

    def _weights(self) -> State:
        """A copy, since later updates may change the learner's own arrays in place."""
        weights = {name: np.array(weight, order="C") for name, weight in self.learner.weights().items()}
        for name, weight in weights.items():
            if not np.isfinite(weight).all():
                raise FloatingPointError(f"the weights `{name}` are not finite")
        return weights

    def _mean_return(self, weights: State, split: str) -> float:
        with repeatable(self.seed):
            schedules = play(self.learner.policy(weights), self.environment.scenarios(split), self.environment.settings)
        return float(np.mean([schedule.total_return for schedule in schedules]))

    def _pick(self) -> float:
        weights = self._weights()
        score = self._mean_return(weights, "validation")
        if score >= self.best_return:
            self.best, self.best_return, self.best_update = weights, score, self.update
        return score

    def _log(self, measured: dict[str, float]) -> None:
        point = {"update": self.update, "return": self._mean_return(self._weights(), "train")}
        experience = {"days": self.learner.days, "decisions": self.learner.decisions}
        self.curve.append(point | experience | measured)

    def state(self) -> State:
        progress = json.dumps([self.update, self.curve, self.best_return, self.best_update])
        state = prefixed("learner", self.learner.state()) | prefixed("best", self.best)
        state["progress"] = np.frombuffer(progress.encode(), np.uint8)
        state["experience"] = np.array([self.learner.days, self.learner.decisions])
        return {name: np.asarray(array, order="C") for name, array in state.items()}

    def restore(self, state: State) -> None:
        self.update, self.curve, self.best_return, self.best_update = json.loads(state["progress"].tobytes())
        self.best = part_of("best", state)
        self.learner.restore(part_of("learner", state))
        uncounted = np.full(2, np.nan)  # in a checkpoint of format 1
        self.learner.days, self.learner.decisions = state.get("experience", uncounted).tolist()
