"""Between torch and NumPy."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn


def array_of(tensor: Tensor) -> NDArray[Any]:
    """The tensor's data on the host; on the CPU, usually the same memory."""
    return tensor.detach().cpu().contiguous().numpy()


def empty(*shape: int) -> NDArray[Any]:
    """A float32 array from torch, which starts it on a cache line. In NumPy's, many strips would straddle two."""
    return torch.empty(shape, dtype=torch.float32).numpy()


def zeros(*shape: int) -> NDArray[Any]:
    return torch.zeros(shape, dtype=torch.float32).numpy()


def uniform(fan_in: float, *shape: int) -> nn.Parameter:
    """Weights drawn as torch draws those of a layer with `fan_in` inputs."""
    return nn.Parameter(torch.empty(shape).uniform_(-(fan_in**-0.5), fan_in**-0.5))
