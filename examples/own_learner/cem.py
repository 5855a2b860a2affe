"""A learner of your own: the cross-entropy method, on a linear policy.

python run.py --config-dir examples/own_learner algo=cem -m seed=0-2
"""

from dataclasses import dataclass

import numpy as np

import platoonbench as pb
from platoonbench.world.observation import width_of
from platoonbench.world.protocols import DEPART, Policy


class LinearPolicy(Policy):
    """Takes the legal action with the highest score. A policy is built from its weights, here and when loaded."""

    observation = "paper"

    def __init__(self, weights):
        self.matrix = weights["matrix"]

    def act(self, seen):
        features = np.column_stack([np.ones(len(seen.values)), np.minimum(seen.values, 1)])
        return np.where(seen.legal, features @ self.matrix, -np.inf).argmax(axis=1)


class CrossEntropy(pb.Learner):
    """Each update tries several matrices on the same days, and moves towards those that earned most."""

    policy_class = LinearPolicy

    def set_up(self, device):
        rules = self.environment.settings
        shape = 1 + width_of(LinearPolicy.observation, rules), rules.actions
        self.mean, self.spread = np.zeros(shape), np.ones(shape)
        self.mean[0, DEPART] = 1  # at first, never wait

    def learn(self, update, rng):
        algo = self.algo
        days = [self.scenario(update * algo.days + day) for day in range(algo.days)]
        tried = rng.normal(self.mean, self.spread, (algo.population, *self.mean.shape))
        returns = np.array([self.mean_return(matrix, days) for matrix in tried])
        elite = tried[returns.argsort()[-algo.elite :]]
        self.mean, self.spread = elite.mean(axis=0), elite.std(axis=0) + algo.noise
        return {"best_tried": returns.max(), "spread": self.spread.mean()}  # columns of the curve

    def mean_return(self, matrix, days):
        schedules = self.play(self.policy({"matrix": matrix}), days)
        return np.mean([schedule.total_return for schedule in schedules])

    def weights(self):
        return {"matrix": self.mean}

    def state(self):
        return {"mean": self.mean, "spread": self.spread}

    def restore(self, state):
        self.mean, self.spread = state["mean"], state["spread"]


@dataclass
class Loop(pb.Loop):
    """Other defaults for the `train.*` keys."""

    updates: int = 30
    pick_every: int = 5
    log_every: int = 5


@dataclass
class Settings(pb.Algorithm):
    """The `algo.*` keys."""

    population: int = 24  # matrices tried in an update
    elite: int = 6  # how many of them are kept
    days: int = 4  # on which each is tried
    noise: float = 0.05  # added to the spread, so that the search goes on

    train_settings = Loop

    def __post_init__(self):
        if not 0 < self.elite <= self.population:
            raise pb.InputError("algo.elite must be between 1 and algo.population.")

    def learner_class(self):
        return CrossEntropy
