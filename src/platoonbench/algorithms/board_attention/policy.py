"""The network at work."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from platoonbench.algorithms.board_attention.network import BoardAttention
from platoonbench.algorithms.board_attention.views import View, view_of
from platoonbench.algorithms.boards.atlas import Maps
from platoonbench.arrays import Floats, Ints
from platoonbench.learning.repeatable import one_thread
from platoonbench.learning.tensors import load_arrays
from platoonbench.world.network import Network
from platoonbench.world.protocols import Observations, Policy
from platoonbench.world.settings import Rules


class AttentionPolicy(Policy):
    """Takes the likeliest legal action."""

    observation = "boards"
    any_moves = True

    def __init__(self, weights: Mapping[str, Floats], hidden: int, layers: int) -> None:
        with torch.random.fork_rng([]):  # a new layer draws its weights
            self.network = BoardAttention(hidden, layers)
        load_arrays(dict(weights), network=self.network)

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self._maps = Maps(network, rules)

    def judge(self, seen: Observations) -> tuple[View, Floats]:
        """What the network is shown, and its log-probabilities by row and action."""
        assert seen.boards is not None
        view = view_of(self._maps.covering(seen.boards), seen.boards)
        with one_thread(torch), torch.inference_mode():
            return view, self.network(view, seen.legal.shape[1]).numpy()

    def act(self, seen: Observations) -> Ints:
        return np.asarray(self.judge(seen)[1].argmax(axis=1))
