"""One `train=paper` QMIX update in TorchRL, with our weights and on our episodes, padded as its users pad them."""

import numpy as np
import torch
from learners import ALGOS, PAPER
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, TensorDictSequential
from torch import nn
from torchrl.modules import QMixer, QValueModule
from torchrl.objectives import HardUpdate, QMixerLoss

from platoonbench.world.playing import follow
from platoonbench.world.protocols import TRAVEL
from platoonbench.world.state import state_at

# The comparison keeps QMIX's usual sizes and optimiser, whatever `train=paper` is tuned to.
QMIX = ALGOS["qmix"] | {"hidden": 64, "mixer_width": 32}
TRAIN = PAPER | {
    "epsilon_per": "update",
    "reward_scale": 1.0,
    "optimiser": "rmsprop",
    "learning_rate": 5e-4,
    "mixer_rate": 1.0,
    "warm_up": 0,
    "cosine_decay": False,
    "gradient_norm": 10.0,
    "agent_start": "uniform",
    "start_as_sum": False,
    "state_gain": 1.0,
}


class DenseAgent(nn.Module):
    """Each truck's history is shifted to start at 0, so that the peer gets torch's fused GRU and no Python loop."""

    def __init__(self, ours):
        super().__init__()
        _, inputs, units = ours.input_weight.shape
        self.first, self.gru, self.last = nn.Linear(inputs, units), nn.GRU(units, units), nn.Linear(units, 3)
        weights = [ours.input_weight[0].T, ours.input_bias[0], ours.gate_weight[0].T, ours.memory_weight[0].T]
        _copy(self, [*weights, ours.gate_bias[0], ours.memory_bias[0], ours.value_weight[0], ours.value_bias[0]])

    def forward(self, inputs, active):
        days, minutes, trucks, _ = inputs.shape
        clock, starts = torch.arange(minutes)[None, :, None, None], active.argmax(1, keepdim=True)
        aligned = inputs.gather(1, ((clock + starts) % minutes).expand_as(inputs))
        memory, _ = self.gru(self.first(aligned.transpose(0, 1).flatten(1, 2)).relu())
        values = self.last(memory).view(minutes, days, trucks, 3).transpose(0, 1)
        return values.gather(1, ((clock - starts) % minutes).expand_as(values)) * active


def _copy(module, weights):
    with torch.no_grad():
        for theirs, ours in zip(module.parameters(), weights, strict=True):
            theirs.copy_(ours)


class Peer:
    def __init__(self, learner):
        agent, mixer = learner.q_update.online.agent, learner.q_update.online.mixer
        trucks, state, width = mixer.w1_weight.shape
        theirs = QMixer((state,), width, trucks, "cpu")
        layers = zip(mixer.state_weight.T.split(width), mixer.state_bias.split(width), strict=True)
        w1 = mixer.w1_weight.transpose(1, 2).flatten(0, 1), mixer.w1_bias.flatten()
        _copy(theirs, [*w1, *(part for layer in layers for part in layer), *mixer.b2.parameters()])
        action, values, chosen, mask = (
            ("agents", key) for key in ("action", "action_value", "chosen_action_value", "mask")
        )
        local = TensorDictSequential(
            TensorDictModule(DenseAgent(agent), [("agents", "inputs"), ("agents", "active")], [values]),
            QValueModule("categorical", values, mask, out_keys=[action, values, chosen]),
        )
        mixing = TensorDictModule(theirs, [chosen, "state"], ["chosen_action_value"])
        self.loss = QMixerLoss(local, mixing, action_space="categorical", loss_function="l2", delay_value=True)
        self.loss.make_value_estimator(gamma=learner.train.gamma)
        self.target = HardUpdate(self.loss, value_network_update_interval=learner.train.target_every)
        self.optimiser = torch.optim.RMSprop(self.loss.parameters(), learner.train.learning_rate, eps=1e-5)

    def update(self, batch):
        self.optimiser.zero_grad()
        self.loss(batch)["loss"].backward()
        nn.utils.clip_grad_norm_(self.loss.parameters(), TRAIN["gradient_norm"])
        self.optimiser.step()

    def loss_without_padding(self, batch):
        self.loss(batch)
        return batch["td_error"][batch["agents", "active"].any(2)].mean().item()


def dense_batch(learner, count):
    """The first episodes of the replay. Minute -1 is empty, so that the `next` sequence holds whole histories."""
    rules, days = learner.environment.settings, []
    shape = (rules.horizon + 1, rules.trucks)
    for number, episode in enumerate(learner.replay[:count]):
        (schedule,) = follow([episode.plan.waits], [learner.scenario(number)], rules)
        minutes = episode.steps + schedule.scenario.starts.min()
        inputs, active = np.zeros((*shape, episode.inputs.shape[1]), "f"), np.zeros((*shape, 1), "f")
        action, mask = np.full(shape, TRAVEL), np.tile(np.arange(3) == TRAVEL, (*shape, 1))
        rows = minutes + 1, episode.trucks
        inputs[rows], active[rows] = episode.inputs[episode.symbols], 1
        action[rows], mask[rows] = episode.actions, episode.legal
        agents = TensorDict({"inputs": inputs, "active": active, "action": action, "mask": mask}, shape)
        state = np.stack([state_at(schedule, minute) for minute in range(-1, rules.horizon)])
        day, paid = TensorDict({"agents": agents, "state": state}, shape[:1]), schedule.payments()
        done = np.arange(-1, rules.horizon - 1)[:, None] >= minutes.max()
        reward = np.bincount(paid.minute + 1, paid.amount, rules.horizon).astype("f")[:, None]
        following = day[1:].exclude(("agents", "action")).update({"reward": reward, "done": done, "terminated": done})
        days.append(day[:-1].set("next", following))
    return torch.stack(days).contiguous()
