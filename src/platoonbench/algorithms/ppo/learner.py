"""PPO with one actor and one critic for all trucks. IPPO and MAPPO differ only in what the critic sees.

A row is one truck's decision. Its reward is all that the truck earns until its next one, minutes or hours later.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from platoonbench.algorithms.ppo.networks import Actor, perceptron
from platoonbench.algorithms.ppo.policy import OWN_INPUTS, ActorPolicy, inputs_of
from platoonbench.algorithms.ppo.settings import PPOSettings, PPOTraining
from platoonbench.arrays import Bools, Floats, Ints, compiled
from platoonbench.envs.vector import Step, VectorEnv
from platoonbench.learning.learner import Learner, State
from platoonbench.learning.tensors import arrays_of, load_arrays


class Rollout(NamedTuple):
    """Rows come truck by truck, each truck's in order."""

    inputs: Floats
    critic_inputs: Floats
    legal: Bools
    actions: Ints
    rewards: Floats
    discounts: Floats  # to the truck's next row, or 0 at its last


class PPO(Learner[PPOSettings, PPOTraining]):
    policy_class = ActorPolicy

    def set_up(self, device: str) -> None:
        self.envs = VectorEnv(self.environment, self.train.batch, repeat=False)
        of_state = 2 * self.envs.rules.alpha + 2 if self.algo.critic == "central" else 0
        self.actor = Actor(self.envs, self.algo.hidden, self.train.wait_bias)
        self.critic = perceptron(OWN_INPUTS + self.envs.width + of_state, self.algo.hidden, 1, gain=1.0)
        self.adam = torch.optim.Adam([*self.actor.parameters(), *self.critic.parameters()], eps=1e-5, fused=True)

    def learn(self, update: int, rng: np.random.Generator) -> dict[str, float]:
        train, remaining = self.train, 1 - update / self.train.updates
        self.adam.param_groups[0]["lr"] = train.learning_rate * remaining
        rollout = self._play(update, rng)
        inputs, critic_inputs, legal, actions = map(torch.from_numpy, rollout[:4])
        with torch.no_grad():
            old_log_probs, _ = self._judge(inputs, legal, actions)
            values = self.critic(critic_inputs)[:, 0]
        advantages = torch.from_numpy(gae(rollout.rewards, rollout.discounts, values.numpy(), train.gae_lambda))
        returns = advantages + values
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

        for _ in range(train.epochs):
            for rows in torch.from_numpy(rng.permutation(len(actions))).chunk(train.minibatches):
                log_probs, entropy = self._judge(inputs[rows], legal[rows], actions[rows])
                ratio = (log_probs - old_log_probs[rows]).exp()
                clipped = ratio.clamp(1 - train.clip, 1 + train.clip)
                policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
                value_loss = (self.critic(critic_inputs[rows])[:, 0] - returns[rows]).square().mean()
                loss = policy_loss + value_loss / 2 - train.entropy * remaining * entropy

                self.adam.zero_grad()
                loss.backward()
                for network in (self.actor, self.critic):
                    nn.utils.clip_grad_norm_(network.parameters(), train.gradient_norm, foreach=True)
                self.adam.step()
        return {"value_loss": value_loss.item(), "entropy": entropy.item()}

    def _judge(self, inputs: torch.Tensor, legal: torch.Tensor, actions: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The log-probabilities of the actions, and the policy's mean entropy."""
        log_probs = self.actor(inputs).masked_fill(~legal, -1e4).T.log_softmax(0)  # by action, which is faster
        return log_probs.gather(0, actions[None])[0], -(log_probs.exp() * log_probs).sum(0).mean()

    def _play(self, update: int, rng: np.random.Generator) -> Rollout:
        """Whole days, so that no state of the environment outlives an update."""
        envs, train, policy = self.envs, self.train, ActorPolicy(self.weights(), self.envs.observation)
        step = envs.reset(scenarios=[self.scenario(update * envs.days + day) for day in range(envs.days)])
        earned, log = np.zeros((envs.days, envs.trucks)), []
        while len(step.day):
            seen, inputs = step.seen, inputs_of(step.seen)
            logits = np.where(seen.legal, policy.logits(inputs), -np.inf)
            noise = rng.gumbel(size=logits.shape)
            if train.draw == "queue":
                noise = noise[np.unique(step.day * len(envs.network.edges) + step.edge, return_inverse=True)[1]]
            actions = (logits + noise).argmax(axis=1)  # a draw from their softmax
            critic_inputs = np.hstack((inputs, self._of_state(step))) if self.algo.critic == "central" else inputs
            log.append((seen.truck, step.clock, earned.take(seen.truck), inputs, critic_inputs, seen.legal, actions))
            step = envs.step(actions)
            earned += getattr(step.rewards, self.algo.reward).reshape(envs.days, -1)

        columns = [np.concatenate(column) for column in zip(*log, strict=True)]
        order = columns[0].argsort(kind="stable")
        trucks, clocks, earned_before, inputs, critic_inputs, legal, actions = (column[order] for column in columns)
        goes_on = np.append(trucks[1:] == trucks[:-1], False)
        rewards = np.where(goes_on, np.roll(earned_before, -1), earned.take(trucks)) - earned_before
        discounts = goes_on * train.gamma ** np.abs(np.roll(clocks, -1) - clocks)
        self.days, self.decisions = self.days + envs.days, self.decisions + len(actions)
        return Rollout(inputs, critic_inputs, legal, actions, rewards * train.reward_scale, discounts)

    def _of_state(self, step: Step) -> Floats:
        """MAPPO's pruned, agent-specific state: the segments of the truck's edge and of all, its length, the clock."""
        envs = self.envs
        state = envs.state().reshape(envs.days, -1, envs.rules.alpha)
        fleet = np.ones(state.shape[1], np.float32) @ state * (envs.rules.alpha / envs.trucks)
        parts = state[step.day, step.edge], fleet[step.day], envs.network.minutes[step.edge] / 100, step.clock / 400
        return np.asarray(np.log1p(np.column_stack(parts), dtype=np.float32))

    def weights(self) -> State:
        return arrays_of(layers=self.actor.layers) | {"by_move": self.actor.by_move().numpy(force=True)}

    def weight_count(self) -> int:
        return sum(weight.numel() for weight in self.adam.param_groups[0]["params"])

    def policy_options(self) -> dict[str, Any]:
        return {"observation": self.envs.observation}

    def state(self) -> State:
        return arrays_of(actor=self.actor, critic=self.critic, adam=self.adam)

    def restore(self, state: State) -> None:
        load_arrays(state, actor=self.actor, critic=self.critic, adam=self.adam)


@compiled
def gae(rewards: Floats, discounts: Floats, values: Floats, gae_lambda: float) -> Floats:
    """Generalised advantage estimates."""
    advantages, next_value, next_advantage = np.empty_like(values), 0.0, 0.0
    for row in range(len(values) - 1, -1, -1):
        error = rewards[row] + discounts[row] * next_value - values[row]
        advantages[row] = error + discounts[row] * gae_lambda * next_advantage
        next_value, next_advantage = values[row], advantages[row]
    return advantages
