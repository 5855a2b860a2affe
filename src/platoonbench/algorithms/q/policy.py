"""A trained Q-network at work. It needs no torch, so it loads at once and runs on any machine."""

from collections.abc import Mapping, Sequence

import numpy as np

from platoonbench.algorithms.q.inputs import gru_columns, inputs_of, move_columns
from platoonbench.algorithms.q.kernels import recurrence
from platoonbench.algorithms.q.kernels.moves import Scorer, with_moves
from platoonbench.algorithms.q.kernels.padding import in_whole_strips
from platoonbench.algorithms.q.kernels.recurrence import Cell, Embedding
from platoonbench.arrays import Bools, Floats, Ints, ranges
from platoonbench.errors import require
from platoonbench.world.network import Network
from platoonbench.world.protocols import DEPART, WAIT, Observations, Policy
from platoonbench.world.settings import Rules


class QPolicy(Policy):
    def __init__(self, weights: Mapping[str, Floats], observation: str, every_minute: bool) -> None:
        self.weights, self.observation, self.every_minute = dict(weights), observation, every_minute
        padded = in_whole_strips(weights, np.asarray)
        self._embedding = Embedding(*(padded[name] for name in Embedding._fields))
        self._cell = Cell(*(padded[name] for name in Cell._fields))
        self._scorer = Scorer(*(weights[name] for name in Scorer._fields)) if Scorer._fields[0] in weights else None

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        networks, units = self._embedding.input_bias.shape
        require(
            networks == 1 or max(fleet_sizes) <= networks,
            f"This policy has a network for each of {networks} trucks (algo.shared=false), not {max(fleet_sizes)}.",
        )
        self._gru_columns = gru_columns(self.observation, rules)
        fits = self._embedding.input_weight.shape[1] == len(self._gru_columns)
        if self._scorer:
            self._move_columns = move_columns(self.observation, rules)
            fits &= self._move_columns.shape == (len(self._scorer.hidden_bias), len(self._scorer.hidden_weight))
        require(fits, "This policy was trained on an observation of another size: check env.beta and env.w_bound.")
        sizes = np.array(fleet_sizes)
        self._networks = ranges(np.zeros_like(sizes), sizes) % networks
        self._memory = np.zeros((sizes.sum(), units), np.float32)

    def action_values(self, seen: Observations) -> Floats:
        """Advances each truck's memory, so call it once for each observation."""
        inputs = inputs_of(seen.values, seen.last_action)
        read = inputs.take(self._gru_columns, axis=1) if self._scorer else inputs
        require(read.shape[1] == len(self._gru_columns), "The observation does not fit the rules given to `reset`.")
        values = recurrence.act(self._embedding, self._cell, read, seen.truck, self._networks[seen.truck], self._memory)
        return with_moves(self._scorer, self._move_columns, inputs, seen.legal, values) if self._scorer else values

    def act(self, seen: Observations) -> Bools | Ints:
        values = self.action_values(seen)
        if not self._scorer:
            return np.asarray(values[:, DEPART] >= values[:, WAIT])
        return np.asarray(np.where(seen.legal, values, -np.inf).argmax(axis=1))
