"""A mixer of your own.

python run.py --config-dir examples/own_mixer algo=weighted -m seed=0-2
"""

import torch


class WeightedMixer(torch.nn.Module):
    """The sum of the trucks' values, with a positive scale and an offset that follow the global state."""

    def __init__(self, shape, algo, train):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(shape.state, 2))
        self.bias = torch.nn.Parameter(torch.zeros(2))

    def forward(self, values, steps):
        """`values` has one entry for each row, and the result one for each step."""
        scale, offset = steps.of_state(self.weight, self.bias).unbind(1)
        return scale.exp() * steps.total(values) + offset
