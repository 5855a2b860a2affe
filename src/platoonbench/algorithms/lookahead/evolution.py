"""Evolution strategies for the lookahead policy: they climb the team's true return, with no value function."""

import numpy as np

from platoonbench.algorithms.lookahead.settings import LookaheadSettings, SearchSettings
from platoonbench.algorithms.lookahead.untrained import untrained_plan
from platoonbench.arrays import Floats
from platoonbench.learning.learner import Learner, State

MOMENTUM, SCALE_MEMORY = 0.8, 0.95


class EvolutionLearner(Learner[LookaheadSettings, SearchSettings]):
    """An update plays `train.batch` days twice each, with the weights moved in opposite random directions."""

    def set_up(self, device: str) -> None:
        plan = untrained_plan(self.environment.settings)
        self.policy_class, self.terms = type(plan), plan.weights["terms"]
        self.velocity, self.scale = np.zeros(self.terms.size), np.zeros(1)

    def weights(self) -> dict[str, Floats]:
        return {"terms": self.terms.copy()}

    def learn(self, update: int, rng: np.random.Generator) -> dict[str, float]:
        train = self.train
        days = [self.scenario(update * train.batch + pair) for pair in range(train.batch)]
        directions = rng.standard_normal((train.batch, self.terms.size))
        tried = self.terms + train.search_noise * np.concatenate((directions, -directions))
        schedules = self.play(self.policy({"terms": tried}), days + days)
        gains = np.subtract(*np.split(np.array([schedule.total_return for schedule in schedules]), 2))

        # As in Adam, but with one scale for all weights, since their noise has one source.
        gradient = gains @ directions / train.batch
        self.velocity += (1 - MOMENTUM) * (gradient - self.velocity)
        self.scale += max(1 - SCALE_MEMORY, 1 / (update + 1)) * (np.mean(gradient**2) - self.scale)
        decay = self.cosine_decay(update) if train.cosine_decay else 1.0
        self.terms += train.search_rate * decay * self.velocity / np.sqrt(self.scale + 1e-12)
        return {"gradient_norm": float(np.linalg.norm(gradient))}

    def state(self) -> State:
        return {"terms": self.terms.copy(), "velocity": self.velocity.copy(), "scale": self.scale.copy()}

    def restore(self, state: State) -> None:
        self.terms, self.velocity, self.scale = (state[name].copy() for name in ("terms", "velocity", "scale"))
