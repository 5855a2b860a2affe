"""The training loop: updates, the learning curve, and the choice of weights on validation."""

import json
import math
from collections.abc import Iterator

import numpy as np

from platoonbench.arrays import Floats
from platoonbench.envs.environment import Environment
from platoonbench.errors import require_between
from platoonbench.learning.learner import UPDATE_STREAM, Learner, State, part_of, prefixed
from platoonbench.learning.settings import AlgoSettings, TrainSettings
from platoonbench.world.simulator import play


class Training:
    def __init__(
        self, environment: Environment, algo: AlgoSettings, train: TrainSettings, seed: int = 0, device: str = "cpu"
    ) -> None:
        require_between("seed", seed, 0, 2**32 - 1)
        self.environment, self.algo, self.train, self.seed = environment, algo, train, seed
        self.learner = _learner_class(algo)(environment, algo, train, seed, device)
        self.update = 0
        self.curve: list[dict[str, float]] = []
        self.best, self.best_return, self.best_update = self.learner.weights(), -math.inf, 0

    def __iter__(self) -> Iterator[int]:
        """Train to the end, yielding after each update."""
        train = self.train
        if not self.curve:
            self._log({})
        while self.update < train.updates:
            rng = np.random.default_rng((self.seed, UPDATE_STREAM, self.update))
            measured = self.learner.learn(self.update, rng)
            self.update += 1
            last = self.update == train.updates
            if last or (train.pick_every and self.update % train.pick_every == 0):
                measured["validation_return"] = self._pick()
            if last or self.update % train.log_every == 0:
                self._log(measured)
            yield self.update

    def _mean_return(self, weights: dict[str, Floats], split: str) -> float:
        schedules = play(self.learner.policy(weights), self.environment.scenarios(split), self.environment.settings)
        return float(np.mean([schedule.total_return for schedule in schedules]))

    def _pick(self) -> float:
        weights = self.learner.weights()
        score = self._mean_return(weights, "validation")
        if score >= self.best_return:
            self.best, self.best_return, self.best_update = weights, score, self.update
        return score

    def _log(self, measured: dict[str, float]) -> None:
        self.curve.append(
            {"update": self.update, "return": self._mean_return(self.learner.weights(), "train"), **measured}
        )

    def state(self) -> State:
        progress = json.dumps([self.update, self.curve, self.best_return, self.best_update])
        state = prefixed("learner", self.learner.state()) | prefixed("best", self.best)
        return state | {"progress": np.frombuffer(progress.encode(), np.uint8)}

    def restore(self, state: State) -> None:
        self.update, self.curve, self.best_return, self.best_update = json.loads(state["progress"].tobytes())
        self.best = part_of("best", state)
        self.learner.restore(part_of("learner", state))


def _learner_class(algo: AlgoSettings) -> type[Learner]:
    # Imported here so that `lookahead` never waits for torch.
    if algo.learner == "lookahead":
        from platoonbench.algorithms.lookahead.evolution import EvolutionLearner

        return EvolutionLearner
    from platoonbench.algorithms.q.learner import QLearner

    return QLearner
