"""A trained Q-network at work. It needs no torch, so it loads at once and runs on any machine."""

from collections.abc import Mapping, Sequence

import numpy as np

from platoonbench.algorithms.q.kernels import recurrence
from platoonbench.algorithms.q.kernels.padding import in_whole_strips
from platoonbench.algorithms.q.kernels.recurrence import Cell, Embedding
from platoonbench.arrays import Bools, Floats, Ints, ranges
from platoonbench.errors import require
from platoonbench.world.network import Network
from platoonbench.world.observation import width_of
from platoonbench.world.protocols import ACTIONS, DEPART, WAIT, Observations, Policy
from platoonbench.world.settings import Rules

ONE_HOT = np.eye(len(ACTIONS), dtype=np.float32)


def inputs_of(values: Floats, last_actions: Ints) -> Floats:
    return np.concatenate((values, ONE_HOT.take(last_actions, axis=0)), axis=1)


class QPolicy(Policy):
    def __init__(self, weights: Mapping[str, Floats], observation: str, every_minute: bool) -> None:
        self.weights, self.observation, self.every_minute = dict(weights), observation, every_minute
        padded = in_whole_strips(weights, np.asarray)
        self._embedding = Embedding(*(padded[name] for name in Embedding._fields))
        self._cell = Cell(*(padded[name] for name in Cell._fields))

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        networks, units = self._embedding.input_bias.shape
        require(
            networks == 1 or max(fleet_sizes) <= networks,
            f"This policy has a network for each of {networks} trucks (algo.shared=false), not {max(fleet_sizes)}.",
        )
        require(
            self._embedding.input_weight.shape[1] == width_of(self.observation, rules) + len(ACTIONS),
            "This policy was trained on an observation of another size: check env.beta and env.w_bound.",
        )
        sizes = np.array(fleet_sizes)
        self._networks = ranges(np.zeros_like(sizes), sizes) % networks
        self._memory = np.zeros((sizes.sum(), units), np.float32)

    def action_values(self, seen: Observations) -> Floats:
        """Advances each truck's memory, so call it once for each observation."""
        inputs = inputs_of(seen.values, seen.last_action)
        networks = self._networks[seen.truck]
        return recurrence.act(self._embedding, self._cell, inputs, seen.truck, networks, self._memory)

    def act(self, seen: Observations) -> Bools | Ints:
        values = self.action_values(seen)
        if values.shape[1] == len(ACTIONS):
            return np.asarray(values[:, DEPART] >= values[:, WAIT])
        return np.asarray(np.where(seen.legal, values, -np.inf).argmax(axis=1))
