"""The scores of a truck's moves as it acts, compiled. `agent.MoveScores` defines them."""

from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, compiled_simd
from platoonbench.world.choices import DEPART, TRAVEL, WAIT


class Scorer(NamedTuple):
    hidden_weight: Floats  # by feature and unit
    hidden_bias: Floats  # by action and unit
    output_weight: Floats  # by unit
    direct_weight: Floats  # by feature


@compiled_simd
def with_moves(scorer: Scorer, columns: Ints, inputs: Floats, legal: Bools, values: Floats) -> Floats:
    """The values of all actions, from those of waiting, departing and travelling."""
    found, hidden = np.zeros(legal.shape, np.float32), np.empty_like(scorer.output_weight)
    for row in range(len(legal)):
        best = np.float32(-np.inf)
        for action in range(DEPART, legal.shape[1]):
            if action == TRAVEL or not legal[row, action]:
                continue
            score = np.float32(0)
            for unit in range(len(hidden)):
                hidden[unit] = scorer.hidden_bias[action, unit]
            for feature, column in enumerate(columns[action]):
                given = inputs[row, column]
                if given != 0:
                    score += given * scorer.direct_weight[feature]
                    for unit in range(len(hidden)):
                        hidden[unit] += given * scorer.hidden_weight[feature, unit]
            for unit in range(len(hidden)):
                score += max(hidden[unit], np.float32(0)) * scorer.output_weight[unit]
            found[row, action] = values[row, DEPART] + score
            best = max(best, score)
        if legal[row, DEPART]:
            found[row, WAIT] = values[row, WAIT] + best
        found[row, TRAVEL] = values[row, TRAVEL]
    return found
