"""Several episodes joined for one update, with no padding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from platoonbench.algorithms.q.experience.episode import Episode
from platoonbench.algorithms.q.experience.neighbours import Neighbours
from platoonbench.algorithms.q.kernels.histories import Forest, distinct_rows, grow_forest
from platoonbench.algorithms.q.steps import Steps
from platoonbench.arrays import Ints, offsets_of


class Batch:
    """Rows come by truck, then episode, then minute. `compiled` picks numba's kernels over torch's operators."""

    def __init__(self, episodes: Sequence[Episode], mixed: bool, device: torch.device, compiled: bool) -> None:
        def joined(field: str) -> NDArray[Any]:
            return np.concatenate([getattr(episode, field) for episode in episodes])

        trucks = joined("trucks")
        order = trucks.astype(np.min_scalar_type(trucks.max())).argsort(kind="stable")  # a radix sort
        source = np.arange(len(episodes)).repeat([len(episode.trucks) for episode in episodes])[order]
        trucks = trucks[order].astype(np.int64)
        self.begins = (np.diff(source, prepend=-1) != 0) | (np.diff(trucks, prepend=-1) != 0)
        self.inputs, index = distinct_rows(joined("inputs"))
        first_inputs = offsets_of([len(episode.inputs) for episode in episodes])
        self.symbols = index[joined("symbols")[order] + first_inputs[source]]

        step_counts = [len(episode.change_counts) for episode in episodes]
        first_steps = offsets_of(step_counts)
        self.steps = Steps(
            joined("steps")[order] + first_steps[source],
            trucks,
            first_steps[:-1].repeat(step_counts),
            joined("changes"),
            offsets_of(joined("change_counts")),
            device,
            compiled,
            _joined_neighbours(episodes, order),
        )
        self.actions = self.steps.tensor(joined("actions")[order].astype(np.int64))
        self.legal = self.steps.tensor(joined("legal").take(order, axis=0))

        # Transitions stay in episode order, and point to their step or row in the batch.
        parts = [episode.transitions for episode in episodes]
        places, self.rewards, self.discounts, self.cut_off = map(np.concatenate, zip(*parts, strict=True))
        if mixed:
            self.places = self.steps.tensor(places + first_steps[:-1].repeat(step_counts))
        else:
            self.places = self.steps.tensor(order.argsort(kind="stable"))
        self._forests: dict[int, Forest] = {}

    def networks(self, count: int) -> Ints:
        """Which of `count` agent networks each row uses."""
        return self.steps.trucks if count > 1 else np.zeros_like(self.steps.trucks)

    def forest(self, networks: int) -> Forest:
        if networks not in self._forests:
            self._forests[networks] = grow_forest(
                self.inputs, self.symbols, self.begins, self.networks(networks), networks
            )
        return self._forests[networks]


def _joined_neighbours(episodes: Sequence[Episode], order: Ints) -> Neighbours | None:
    """`order` lists the episodes' joined rows as the batch holds them."""
    parts = [episode.neighbours for episode in episodes if episode.neighbours]
    if not parts:
        return None
    joined = Neighbours._make(map(np.concatenate, zip(*parts, strict=True)))
    first_rows = offsets_of([len(episode.trucks) for episode in episodes])[:-1]
    return joined._replace(rows=order.argsort()[joined.rows + first_rows.repeat([len(part.rows) for part in parts])])
