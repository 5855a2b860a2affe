"""Training in two parts: imitation of the untrained joint plan (DAgger), and then PPO's step on the true return."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from platoonbench.algorithms.board_attention.credit import gains_around
from platoonbench.algorithms.board_attention.network import BoardAttention
from platoonbench.algorithms.board_attention.policy import AttentionPolicy
from platoonbench.algorithms.board_attention.practice import Lesson, Step, Trial
from platoonbench.algorithms.board_attention.settings import AttentionSettings, AttentionTraining
from platoonbench.algorithms.board_attention.views import joined
from platoonbench.learning.learner import Learner, State
from platoonbench.learning.tensors import arrays_of, load_arrays

TEACHER_DRIVES = 0.2  # of the lessons, since an untrained network would only show it days that go wrong


class AttentionLearner(Learner[AttentionSettings, AttentionTraining]):
    policy_class = AttentionPolicy

    def set_up(self, device: str) -> None:
        self.network = BoardAttention(self.algo.hidden, self.algo.layers)
        self.adam = torch.optim.Adam(self.network.parameters(), fused=True)

    def learn(self, update: int, rng: np.random.Generator) -> dict[str, float]:
        lessons = round(self.train.imitation * self.train.updates)
        if update < lessons:
            return self._imitate(update, update / lessons, rng)
        if update == lessons:
            self.adam.state.clear()  # the two losses have different scales
        return self._improve(update, (update - lessons) / (self.train.updates - lessons), rng)

    def _imitate(self, update: int, progress: float, rng: np.random.Generator) -> dict[str, float]:
        train = self.train
        lesson = Lesson(self._pupil(), drives=progress >= TEACHER_DRIVES)
        self.play(lesson, [self.scenario(update * train.batch + day) for day in range(train.batch)])
        for _ in range(train.epochs):
            for _, log_probs in self._minibatches(lesson.steps, rng):
                self._descend(-log_probs.mean(), train.learning_rate * (1 - progress))
        surprise = -sum(float(step.log_probs.sum()) for step in lesson.steps)
        return {"imitation_loss": surprise / max(1, _decisions(lesson.steps))}

    def _improve(self, update: int, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Each day is played twice, and each play is the other's baseline."""
        train, trial = self.train, Trial(self._pupil(), rng)
        days = [self.scenario(update * train.batch + day) for day in range(train.batch)]
        schedules = self.play(trial, days + days)
        gains = np.concatenate(list(map(gains_around, schedules[: len(days)], schedules[len(days) :])))
        advantages = torch.from_numpy(np.concatenate((gains, -gains)) / (np.sqrt(np.mean(gains**2)) + 1e-8))

        for steps, log_probs in self._minibatches(trial.steps, rng):
            advantage = advantages[np.concatenate([step.trucks for step in steps])]
            ratio = (log_probs - torch.from_numpy(np.concatenate([step.log_probs for step in steps]))).exp()
            clipped = ratio.clamp(1 - train.clip, 1 + train.clip)
            loss = -torch.min(ratio * advantage, clipped * advantage).mean()
            self._descend(loss, train.improving_rate * (1 - progress))
        return {"trial_return": float(np.mean([schedule.total_return for schedule in schedules]))}

    def _minibatches(self, steps: list[Step], rng: np.random.Generator) -> Iterator[tuple[list[Step], Tensor]]:
        """Random steps, with the network's log-probabilities of their actions now."""
        count = min(len(steps), 1 + _decisions(steps) // self.train.minibatch)
        for chosen in np.array_split(rng.permutation(len(steps)), count) if steps else ():
            some = [steps[index] for index in chosen]
            actions = torch.from_numpy(np.concatenate([step.actions for step in some]))
            log_probs = self.network(joined([step.view for step in some]), self.environment.settings.actions)
            yield some, log_probs.gather(1, actions[:, None])[:, 0]

    def _descend(self, loss: Tensor, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
        self.adam.step()

    def _pupil(self) -> AttentionPolicy:
        return AttentionPolicy(self.weights(), **self.policy_options())

    def weights(self) -> State:
        return arrays_of(network=self.network)

    def policy_options(self) -> dict[str, Any]:
        return {"hidden": self.algo.hidden, "layers": self.algo.layers}

    def state(self) -> State:
        return arrays_of(network=self.network, adam=self.adam)

    def restore(self, state: State) -> None:
        load_arrays(state, network=self.network, adam=self.adam)


def _decisions(steps: list[Step]) -> int:
    return sum(len(step.trucks) for step in steps)
