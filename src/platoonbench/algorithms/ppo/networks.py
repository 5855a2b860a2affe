"""PPO's actor and critic."""

import torch
from torch import Tensor, nn

from platoonbench.algorithms.ppo.policy import OWN_INPUTS
from platoonbench.envs.vector import VectorEnv
from platoonbench.world.observation import move_layout
from platoonbench.world.protocols import WAIT

MOVE_GAIN = 20  # a move's columns are small, and the logits that they must tip are large


class Actor(nn.Module):
    """A perceptron. Where there are several moves, each also gets a linear score of its own columns.

    Those weights are the same for all moves, so what is learned of a common move holds for a rare one.
    """

    def __init__(self, envs: VectorEnv, hidden: int, wait_bias: float) -> None:
        super().__init__()
        self.layers = perceptron(OWN_INPUTS + envs.width, hidden, envs.actions, gain=0.01)
        nn.init.constant_(self.layers[-1].get_parameter("bias")[WAIT], wait_bias)
        self.layout = MOVE_GAIN * torch.from_numpy(move_layout(envs.rules, OWN_INPUTS + envs.width)).float()
        self.move_weights = nn.Parameter(torch.zeros(len(self.layout)))

    def by_move(self) -> Tensor:
        """The linear scores' weights, by input and action."""
        return (self.move_weights[:, None, None] * self.layout).sum(0)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.layers(inputs), inputs, self.by_move())


def perceptron(inputs: int, hidden: int, outputs: int, gain: float) -> nn.Sequential:
    layers = nn.Linear(inputs, hidden), nn.Linear(hidden, hidden), nn.Linear(hidden, outputs)
    for layer, layer_gain in zip(layers, (2**0.5, 2**0.5, gain), strict=True):
        nn.init.orthogonal_(layer.weight, layer_gain)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
