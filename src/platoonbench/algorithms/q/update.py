"""One Q-learning update, for every algorithm: the mixer is passed in."""

import copy
import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from platoonbench.algorithms.q.agent import Agent
from platoonbench.algorithms.q.experience.batch import Batch
from platoonbench.algorithms.q.experience.episode import Episode
from platoonbench.algorithms.q.kernels.tensors import array_of
from platoonbench.algorithms.q.mixers import HyperMixer
from platoonbench.algorithms.q.settings import TrainSettings
from platoonbench.arrays import Bools, Floats, compiled, offsets_of


class Networks(nn.Module):
    def __init__(self, agent: Agent, mixer: nn.Module | None) -> None:
        super().__init__()
        self.agent, self.mixer = agent, mixer

    def valuer(self, q: Tensor, batch: Batch) -> Callable[[Tensor], Tensor]:
        """A function from each row's action to each transition's value, mixed if there is a mixer."""
        mix: Callable[[Tensor], Tensor] = nn.Identity()
        if type(self.mixer) is HyperMixer:  # not a subclass, which may have a `forward` of its own
            mix = self.mixer.at(batch.steps)
        elif mixer := self.mixer:
            mix = lambda values: mixer(values, batch.steps)  # noqa: E731
        return lambda actions: mix(q.gather(1, actions[:, None])[:, 0]).index_select(0, batch.places)


class QUpdate:
    def __init__(self, agent: Agent, mixer: nn.Module | None, train: TrainSettings, device: str = "cpu") -> None:
        self.train, self.device, self.compiled = train, torch.device(device), device == "cpu"
        self.online = Networks(agent, mixer).to(self.device)
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        groups = [{"params": list(part.parameters())} for part in (agent, mixer) if part]
        self.optimiser = (
            torch.optim.Adam(groups, betas=(0.9, train.square_decay), fused=True)
            if train.optimiser == "adam"
            else torch.optim.RMSprop(groups, eps=1e-5)
        )

    def batch(self, episodes: Sequence[Episode]) -> Batch:
        return Batch(episodes, self.online.mixer is not None, self.device, self.compiled)

    def loss(self, episodes: Sequence[Episode]) -> tuple[Tensor, Tensor]:
        """The mean squared TD error, and the values that it judges."""
        batch = self.batch(episodes)
        q = self.online.agent(batch)
        values = self.online.valuer(q, batch)(batch.actions)
        targets = self._targets(batch, q) if self.train.double_q else self._kept_targets(episodes, batch)
        errors = (values - batch.steps.tensor(targets)) * batch.steps.tensor(~batch.cut_off)
        return errors.square().sum() / max(1, int((~batch.cut_off).sum())), values

    def __call__(self, episodes: Sequence[Episode], rate: float) -> dict[str, float]:
        loss, values = self.loss(episodes)
        self.optimiser.zero_grad()
        loss.backward()
        norm = nn.utils.clip_grad_norm_(self.online.parameters(), self.train.gradient_norm, foreach=True)
        measured = torch.stack((loss, values.abs().mean(), norm)).tolist()
        if not all(map(math.isfinite, measured)):
            raise FloatingPointError(f"the loss is {measured[0]} and its gradient's norm {measured[2]}")
        for group, share in zip(self.optimiser.param_groups, (1, self.train.mixer_rate), strict=False):
            group["lr"] = rate * share
        self.optimiser.step()
        return dict(zip(("loss", "q_scale", "gradient_norm"), measured, strict=True))

    def warm_up(self, update: int) -> float:
        """A factor for the learning rate, which rises to 1. Meanwhile the optimiser's epsilon falls from 1.

        So the first steps follow the gradient's size, not just its sign. After a day of endless waiting, its
        sign alone would lower the values of waiting and departing alike, and the waiting would go on.
        """
        warmth = min(1.0, (update + 1) / (self.train.warm_up + 1))
        for group in self.optimiser.param_groups:
            group["eps"] = self.optimiser.defaults["eps"] ** warmth
        return warmth

    def copy_to_target(self) -> None:
        self.target.load_state_dict(self.online.state_dict())

    @torch.no_grad()
    def _targets(self, batch: Batch, online_q: Tensor | None) -> Floats:
        q = self.target.agent(batch)
        best = (q if online_q is None else online_q).masked_fill(~batch.legal, -torch.inf).max(1).indices
        value_of = self.target.valuer(q, batch)
        values = array_of(value_of(best))
        returns = lambda_returns(batch.rewards, batch.discounts, batch.cut_off, values, self.train.td_lambda)
        if self.train.action_gap:
            # A needless wait costs 2% of a platoon's worth. Widening each gap lifts it above the network's error.
            returns -= self.train.action_gap * (values - array_of(value_of(batch.actions)))
        return returns

    def _kept_targets(self, episodes: Sequence[Episode], batch: Batch) -> Floats:
        """Without double Q, an episode's targets hold until the target network changes."""
        if new := [episode for episode in episodes if episode.targets is None]:
            targets = self._targets(batch if len(new) == len(episodes) else self.batch(new), None)
            ends = offsets_of([len(episode.transitions.rewards) for episode in new])[1:-1]
            for episode, part in zip(new, np.split(targets, ends), strict=True):
                episode.targets = part
        return np.concatenate([episode.targets for episode in episodes if episode.targets is not None])


@compiled
def lambda_returns(rewards: Floats, discounts: Floats, cut_off: Bools, values: Floats, td_lambda: float) -> Floats:
    returns, onward = np.empty_like(rewards), 0.0
    for index in range(len(rewards) - 1, -1, -1):
        returns[index] = values[index] if cut_off[index] else rewards[index] + discounts[index] * onward
        onward = td_lambda * returns[index] + (1 - td_lambda) * values[index]
    return returns
