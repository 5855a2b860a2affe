"""The recurrence's kernels work on whole strips of units, so an agent of another width gets idle ones."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from platoonbench.algorithms.q.kernels.strips import WIDTH
from platoonbench.arrays import Floats


def in_whole_strips(weights: Mapping[str, Any], convert: Callable[[Floats], Any]) -> dict[str, Any]:
    """An agent's weights, as arrays or as the tensors that `convert` makes. An added unit's memory stays 0."""
    units = weights["input_bias"].shape[1]
    if units % WIDTH == 0:
        return dict(weights)
    spread = np.eye(units, units + -units % WIDTH, dtype=np.float32)
    by_unit, by_gate = convert(spread), convert(np.kron(np.eye(3, dtype=np.float32), spread))
    return {
        "input_weight": weights["input_weight"] @ by_unit,
        "input_bias": weights["input_bias"] @ by_unit,
        "gate_weight": by_unit.T @ weights["gate_weight"] @ by_gate,
        "gate_bias": weights["gate_bias"] @ by_gate,
        "memory_weight": by_unit.T @ weights["memory_weight"] @ by_gate,
        "memory_bias": weights["memory_bias"] @ by_gate,
        "value_weight": weights["value_weight"] @ by_unit,
        "value_bias": weights["value_bias"],
    }
