"""The trucks' recurrent Q-network, as it is trained."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from platoonbench.algorithms.q.experience.batch import Batch
from platoonbench.algorithms.q.inputs import gru_columns, move_columns
from platoonbench.algorithms.q.kernels import recurrence
from platoonbench.algorithms.q.kernels.histories import Forest
from platoonbench.algorithms.q.kernels.padding import in_whole_strips
from platoonbench.algorithms.q.kernels.products import BLOCK
from platoonbench.algorithms.q.kernels.recurrence import Cell
from platoonbench.algorithms.q.kernels.tensors import array_of, uniform
from platoonbench.arrays import Floats
from platoonbench.world.observation import width_of
from platoonbench.world.protocols import ACTIONS, DEPART, TRAVEL, WAIT
from platoonbench.world.settings import Rules

LONGEST_MEMORY = 100  # steps
# About one over each input's root mean square, when every minute on the road is a step.
OBSERVATION_GAIN, CHOICE_GAIN = 60, 10
MOVE_UNITS = 32
MOVE_GAIN, DIRECT_GAIN = 3, 10  # a move's columns are small beside the values that they must tip


class MoveScores(nn.Module):
    """With several ways or speeds: one small network scores each move from its own columns, for all moves and trucks.

    A move is worth the GRU's value of departing plus its score, and waiting its own value plus the best score.
    Outputs of their own would differ by more, through noise alone, than a change of speed costs.
    A `level` is added to all of a row's values. It changes no choice, but spares the scores from explaining them.
    """

    columns: Tensor

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.register_buffer("columns", torch.from_numpy(move_columns(rules.observation, rules)), persistent=False)
        actions, features = self.columns.shape
        self.hidden_weight = uniform(features / MOVE_GAIN**2, features, MOVE_UNITS)
        self.hidden_bias = nn.Parameter(torch.zeros(actions, MOVE_UNITS))
        self.output_weight = nn.Parameter(torch.zeros(MOVE_UNITS))
        self.direct_weight = nn.Parameter(torch.zeros(features))
        inputs = width_of(rules.observation, rules) + len(ACTIONS)
        self.level = nn.Sequential(nn.Linear(inputs, MOVE_UNITS), nn.ReLU(), nn.Linear(MOVE_UNITS, 1))

    def scorer(self) -> dict[str, Tensor]:
        """The fields of a `Scorer`."""
        return {**dict(self.named_parameters(recurse=False)), "direct_weight": DIRECT_GAIN * self.direct_weight}

    def forward(self, values: Tensor, batch: Batch) -> Tensor:
        """The values of all actions, from those of waiting, departing and travelling."""
        legal, tensor = batch.legal.clone(), batch.steps.tensor
        legal[:, WAIT] = legal[:, TRAVEL] = False
        rows, moves = legal.nonzero(as_tuple=True)
        features = tensor(batch.inputs)[tensor(batch.symbols)[rows, None], self.columns[moves]]
        hidden = torch.addmm(self.hidden_bias.index_select(0, moves), features, self.hidden_weight).relu()
        scores = hidden @ self.output_weight + features @ self.scorer()["direct_weight"]
        best = values.new_zeros(len(values)).scatter_reduce(0, rows, scores, "amax", include_self=False)
        found = values.new_zeros(legal.shape).index_put((rows, moves), values[rows, DEPART] + scores)
        found[:, WAIT], found[:, TRAVEL] = values[:, WAIT] + best, values[:, TRAVEL]
        levels: Tensor = self.level(tensor(batch.inputs)).index_select(0, tensor(batch.symbols))
        return found + levels


class Agent(nn.Module):
    """Linear, ReLU, GRU, linear. `networks` is 1 when trucks share weights, or the number of trucks."""

    def __init__(self, rules: Rules, units: int, networks: int) -> None:
        super().__init__()
        self.columns = gru_columns(rules.observation, rules)
        inputs, actions = len(self.columns), len(ACTIONS)
        self.input_weight = uniform(inputs, networks, inputs, units)
        self.input_bias = uniform(inputs, networks, units)
        self.gate_weight = uniform(units, networks, units, 3 * units)
        self.gate_bias = uniform(units, networks, 3 * units)
        self.memory_weight = uniform(units, networks, units, 3 * units)
        self.memory_bias = uniform(units, networks, 3 * units)
        self.value_weight = uniform(units, networks, actions, units)
        self.value_bias = uniform(units, networks, actions)
        self.move_scores = MoveScores(rules) if rules.moves > 1 else None

    def policy_weights(self) -> dict[str, Floats]:
        """A copy of what `QPolicy` needs."""
        weights: dict[str, Tensor] = dict(self.named_parameters(recurse=False))
        by_move = self.move_scores.scorer() if self.move_scores else {}
        return {name: array_of(weight).copy() for name, weight in (weights | by_move).items()}

    @torch.no_grad()
    def start_with_long_memory(self) -> None:
        """Starting weights for long histories in which little happens. They favour no action: all values are 0.

        From torch's, the GRU forgets in two steps, and the rare inputs barely move it. So the update gates get
        time constants of up to LONGEST_MEMORY (chrono initialisation), and the inputs are weighed as if standardised.
        """
        units = self.value_weight.shape[2]
        self.memory_bias[:, units : 2 * units].uniform_(1, LONGEST_MEMORY).log_()
        gains = [OBSERVATION_GAIN] * (self.input_weight.shape[1] - len(ACTIONS))
        gains += [1 if action == TRAVEL else CHOICE_GAIN for action in ACTIONS]
        self.input_weight.mul_(torch.tensor(gains)[:, None])
        self.value_weight.zero_()
        self.value_bias.zero_()

    def forward(self, batch: Batch) -> Tensor:
        """The action values of every row."""
        values = self._compiled(batch) if batch.steps.compiled else self._padded(batch)
        return self.move_scores(values, batch) if self.move_scores else values

    def _compiled(self, batch: Batch) -> Tensor:
        forest = batch.forest(len(self.input_bias))
        weights = in_whole_strips(dict(self.named_parameters()), torch.from_numpy)
        inputs = forest.inputs.take(self.columns, axis=2)
        embedded = torch.baddbmm(weights["input_bias"][:, None], torch.from_numpy(inputs), weights["input_weight"])
        table = torch.baddbmm(weights["gate_bias"][:, None], embedded.relu(), weights["gate_weight"])
        cell = (weights[name] for name in Cell._fields)
        values: Tensor = _Unroll.apply(forest, torch.is_grad_enabled(), table, *cell)  # type: ignore[no-untyped-call]
        return values

    def _padded(self, batch: Batch) -> Tensor:
        """The same values from torch's own GRU, which is what a GPU runs fastest."""
        tensor, values = batch.steps.tensor, []
        inputs = tensor(batch.inputs[:, self.columns])[tensor(batch.symbols)]
        networks = batch.networks(len(self.input_bias))
        for network in np.unique(networks):
            rows = np.flatnonzero(networks == network)
            history = batch.begins[rows].cumsum() - 1
            depth = np.arange(len(rows)) - np.flatnonzero(batch.begins[rows])[history]
            embedded = inputs[rows[0] : rows[-1] + 1] @ self.input_weight[network] + self.input_bias[network]
            padded = embedded.new_zeros(depth.max() + 1, history[-1] + 1, embedded.shape[1])
            place = tensor(depth), tensor(history)
            weights = [self.gate_weight[network].T.contiguous(), self.memory_weight[network].T.contiguous()]
            weights += [self.gate_bias[network], self.memory_bias[network]]
            memory, _ = torch.gru(
                padded.index_put(place, embedded.relu()), padded[:1], weights, True, 1, 0.0, True, False, False
            )
            values.append(memory[place] @ self.value_weight[network].T + self.value_bias[network])
        return torch.cat(values)


class _Unroll(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, forest: Forest, learning: bool, table: Tensor, *weights: Tensor) -> Tensor:
        nodes, units = len(forest.parents), weights[0].shape[1]
        memory = np.empty((nodes + 1, units), np.float32)
        memory[-1] = 0  # the parent of every first row
        kept = np.zeros((nodes * learning + BLOCK, 3 * units), np.float32)
        context.arguments = Cell(*map(array_of, weights)), array_of(table), forest, memory, kept
        return torch.from_numpy(recurrence.unroll(*context.arguments).take(forest.nodes, axis=0))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        cell, table, forest, *_ = context.arguments
        d_values = recurrence.sum_by_node(forest, array_of(gradients[0]))
        d_cell, d_table = Cell(*map(np.zeros_like, cell)), np.zeros_like(table)
        recurrence.backpropagate(cell, context.arguments[1:], d_values, d_cell, d_table)
        return None, None, torch.from_numpy(d_table), *map(torch.from_numpy, d_cell)
