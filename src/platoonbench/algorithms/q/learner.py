"""Q-learning from replay: play new episodes, then update on a sample of the recent ones."""

import pkgutil
from typing import Any

import numpy as np
import torch
from torch import nn

from platoonbench.algorithms.q.agent import Agent
from platoonbench.algorithms.q.experience.episode import Episode, play_episodes
from platoonbench.algorithms.q.experience.exploration import Explorer, epsilon_at
from platoonbench.algorithms.q.experience.storage import replayed, stored
from platoonbench.algorithms.q.mixers import Shape
from platoonbench.algorithms.q.policy import QPolicy
from platoonbench.algorithms.q.settings import AlgoSettings, TrainSettings
from platoonbench.algorithms.q.update import QUpdate
from platoonbench.arrays import Floats
from platoonbench.errors import InputError
from platoonbench.learning.learner import Learner, State, choices_among, part_of, prefixed
from platoonbench.learning.repeatable import one_thread
from platoonbench.learning.tensors import arrays_of, load_arrays


class QLearner(Learner[AlgoSettings, TrainSettings]):
    policy_class = QPolicy

    def set_up(self, device: str) -> None:
        rules = self.environment.settings
        agent = Agent(rules, self.algo.hidden, 1 if self.algo.shared else rules.trucks)
        if self.train.agent_start == "long_memory":
            agent.start_with_long_memory()
        self.q_update = QUpdate(agent, self._mixer(), self.train, device)
        self.replay: list[Episode] = []
        self.played = 0

    def _mixer(self) -> nn.Module | None:
        if not self.algo.mixer:
            return None
        try:
            build = pkgutil.resolve_name(self.algo.mixer)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"algo.mixer={self.algo.mixer} cannot be imported: {error}.") from error
        rules, network = self.environment.settings, self.environment.network
        edges = len(network.edges)
        shape = Shape(rules.trucks, edges * rules.alpha, edges, len(network.hubs))
        mixer: nn.Module = build(shape, self.algo, self.train)
        return mixer

    def weights(self) -> dict[str, Floats]:
        return self.q_update.online.agent.policy_weights()

    def weight_count(self) -> int:
        return sum(weight.numel() for weight in self.q_update.online.parameters())

    def policy_options(self) -> dict[str, Any]:
        return {"observation": self.environment.settings.observation, "every_minute": self.train.rows == "minutes"}

    def learn(self, update: int, rng: np.random.Generator) -> dict[str, float]:
        train = self.train
        if update % train.play_every == 0:
            self._play(max(train.new_episodes * train.play_every, train.batch - len(self.replay)), update, rng)
        sample = [self.replay[index] for index in rng.choice(len(self.replay), train.batch, replace=False)]
        decay = self.cosine_decay(update) if train.cosine_decay else 1.0
        warmth = self.q_update.warm_up(update)
        with one_thread(torch):
            measured = self.q_update(sample, train.learning_rate * warmth * decay)
        if (update + 1) % train.target_every == 0:
            self.q_update.copy_to_target()
            for episode in self.replay:
                episode.targets = None
        step = update if train.epsilon_per == "update" else self.played * self.environment.settings.horizon
        return measured | {"epsilon": float(epsilon_at(step, train))}

    def _play(self, count: int, update: int, rng: np.random.Generator) -> None:
        rules, numbers = self.environment.settings, range(self.played, self.played + count)
        policy = self.policy(self.weights())
        policy.reset(self.environment.network, rules, [rules.trucks] * count)
        explorer = Explorer(policy, self.train, update, numbers, rng)
        episodes = play_episodes(list(map(self.scenario, numbers)), rules, self.algo, self.train, explorer)
        self.days += count
        self.decisions += sum(choices_among(episode.legal) for episode in episodes)
        self.replay += episodes
        del self.replay[: -self.train.buffer]
        self.played += count

    def state(self) -> State:
        """The replay is stored as its waits and actions alone, and played again on loading."""
        learned = self.q_update
        state = arrays_of(online=learned.online, target=learned.target, optimiser=learned.optimiser)
        state |= {"played": np.array([self.played]), **stored(self.replay, self.environment.settings)}
        kept = {str(index): episode.targets for index, episode in enumerate(self.replay) if episode.targets is not None}
        return state | prefixed("targets", kept)

    def restore(self, state: State) -> None:
        learned = self.q_update
        load_arrays(state, online=learned.online, target=learned.target, optimiser=learned.optimiser)

        self.played = int(state["played"][0])
        scenarios = list(map(self.scenario, range(self.played)[-self.train.buffer :]))
        self.replay = replayed(state, scenarios, self.environment.settings, self.algo, self.train)
        for index, targets in part_of("targets", state).items():
            self.replay[int(index)].targets = targets
