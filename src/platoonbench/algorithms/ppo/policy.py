"""PPO's actor at work. It needs no torch."""

from collections.abc import Mapping

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.world.protocols import ACTIONS, Observations, Policy

LAYERS = ("layers.0", "layers.2", "layers.4")
OWN_INPUTS = len(ACTIONS) + 1
BUDGET_UNIT = 20  # minutes


def inputs_of(seen: Observations) -> Floats:
    """The last action, the budget in place of a memory of the truck's own waits, and the observation."""
    inputs = np.zeros((len(seen.truck), OWN_INPUTS + seen.values.shape[1]), np.float32)
    inputs[np.arange(len(inputs)), seen.last_action] = 1
    inputs[:, OWN_INPUTS - 1] = seen.budget / BUDGET_UNIT
    inputs[:, OWN_INPUTS:] = np.log1p(seen.values)
    return inputs


class ActorPolicy(Policy):
    """Takes the likeliest legal action."""

    def __init__(self, weights: Mapping[str, Floats], observation: str) -> None:
        self.layers = [(weights[f"{layer}.weight"].T.copy(), weights[f"{layer}.bias"]) for layer in LAYERS]
        self.by_move, self.observation = weights["by_move"], observation

    def logits(self, inputs: Floats) -> Floats:
        hidden = inputs
        for weight, bias in self.layers[:-1]:
            hidden = np.maximum(hidden @ weight + bias, 0)
        weight, bias = self.layers[-1]
        return np.asarray(hidden @ weight + bias + inputs @ self.by_move)

    def act(self, seen: Observations) -> Ints:
        return np.asarray(np.where(seen.legal, self.logits(inputs_of(seen)), -np.inf).argmax(axis=1))
