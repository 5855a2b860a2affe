"""A fast learner's weights and episodes in the plain form of `algorithms/aqmix.py`, to compare the two."""

import numpy as np
import torch
from learners import ALGOS, crowded, trained
from torch import nn

from platoonbench.algorithms import aqmix
from platoonbench.algorithms.q.experience.pay import payments
from platoonbench.world.rewards import equal_share
from platoonbench.world.simulator import Simulator


def learner_of(algo="aqmix", train=None, env=None, **changes):
    return shaken(trained(crowded(**(env or {})), ALGOS[algo] | changes, {"updates": 1} | (train or {})).learner)


def shaken(learner):
    """Its two networks now differ, and are away from the near-constant start, where errors would hide."""
    generator = torch.Generator().manual_seed(0)
    with torch.no_grad():
        for weight in (*learner.q_update.online.parameters(), *learner.q_update.target.parameters()):
            weight += 0.1 * torch.randn(weight.shape, generator=generator)
            weight.mul_(256).round_().div_(256)  # sums are then exact, so both forms fall on one side of a kink
    for episode in learner.replay:
        episode.targets = None
    return learner


def gradients(output, inputs):
    direction = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
    return torch.autograd.grad(
        (output * direction).sum(), inputs, retain_graph=True, allow_unused=True, materialize_grads=True
    )


def assert_same(found, expected, inputs):
    """In value, and in the gradient of each input."""
    pairs = [(found, expected), *zip(gradients(found, inputs), gradients(expected, inputs), strict=True)]
    for ours, theirs in pairs:
        scale = theirs.abs().max().item() if theirs.numel() else 0
        torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-4 * scale + 1e-6)


def plain_day(learner, number):
    """The replay's episode of that number, played again. Only its actions are taken from the fast path."""
    rules, train, episode = learner.environment.settings, learner.train, learner.replay[number]
    to_come = [iter(episode.actions[episode.trucks == truck]) for truck in range(rules.trucks)]
    simulator = Simulator([learner.scenario(number)], rules, rules.observation, train.rows == "minutes")
    steps, minutes = [], []
    while len(simulator.acting):
        seen, actions = simulator.observe(), np.array([next(to_come[truck]) for truck in simulator.acting])
        inputs = np.hstack((seen.values, np.eye(3, dtype="f")[seen.last_action]))
        by_row = inputs, np.ones(len(actions), bool), seen.legal, actions.astype(np.int64)
        by_truck = [np.zeros((rules.trucks, *part.shape[1:]), part.dtype) for part in by_row]
        for dense, part in zip(by_truck, by_row, strict=True):
            dense[simulator.acting] = part
        steps.append((*by_truck, simulator.state()[0]))
        minutes.append(simulator.minutes[0])
        simulator.step(actions)

    (schedule,) = simulator.schedules()
    paid = _paid_by_minute(learner.scenario(number), schedule, train) * train.reward_scale
    ends = [*minutes[1:], rules.horizon]
    rewards = [paid[now:end] @ train.gamma ** np.arange(end - now) for now, end in zip(minutes, ends, strict=True)]
    by_step = *map(np.stack, zip(*steps, strict=True)), np.float32(rewards), np.subtract(ends, minutes)
    return aqmix.Day(*map(torch.from_numpy, by_step), schedule.truncated)


def _paid_by_minute(scenario, schedule, train):
    """The paper's rewards come from the world itself. test_credit.py has known answers for the earlier payments."""
    paid = schedule.payments() if train.pay == "minute" else payments(scenario, schedule, train, equal_share)
    return np.bincount(paid.minute, paid.amount, schedule.rules.horizon)


def plain_networks(networks, learner):
    """The plain weights are views of the fast ones, so gradients of both land in the same place."""
    agents = [plain_agent(networks.agent, number) for number in range(len(networks.agent.input_bias))]
    trucks = learner.environment.settings.trucks
    return aqmix.AQMIX(agents * (trucks // len(agents)), plain_mixer(networks.mixer, learner.algo, learner.train))


def plain_agent(fast, number):
    _, inputs, units = fast.input_weight.shape
    agent = aqmix.Agent(inputs, units, fast.value_bias.shape[1])
    layers = [fast.input_weight[number].T, fast.input_bias[number]]
    layers += [fast.gate_weight[number].T, fast.memory_weight[number].T, fast.gate_bias[number]]
    return tied(agent, [*layers, fast.memory_bias[number], fast.value_weight[number], fast.value_bias[number]])


def plain_mixer(fast, algo, train):
    if algo.name == "vdn":
        return Sum()
    trucks, state, width = len(fast.w1_bias), len(fast.state_weight), algo.mixer_width
    mixer = aqmix.Mixer(state, trucks, width, None, train.hyper_width)
    to_w1, to_w2, to_b1, to_b2 = zip(
        fast.state_weight.T.split(fast.widths), fast.state_bias.split(fast.widths), strict=True
    )
    w1 = fast.w1_weight.mT.flatten(0, 1), fast.w1_bias.flatten()
    tied(mixer.f11, [*to_w1, *w1] if train.hyper_width else w1)
    tied(mixer.f12, to_b1)
    tied(mixer.f13, [*to_w2, *fast.w2.parameters()] if train.hyper_width else to_w2)
    tied(mixer.f14, [*to_b2, *fast.b2.parameters()])

    block = fast.attention
    if algo.attention == "truck":
        mixer.attention = tied(aqmix.TruckAttention(trucks), [block.weight, block.bias])
    elif algo.attention == "flat":
        linear = tied(nn.Linear(trucks * width, trucks * width), [block.weight, block.bias])
        mixer.attention = nn.Sequential(nn.Flatten(), linear, nn.Unflatten(1, (trucks, width)))
    elif algo.attention == "se":
        excite = tied(nn.Linear(block.weight.shape[1], trucks), [block.weight, block.bias])
        squeeze = nn.AdaptiveAvgPool1d(1), nn.Flatten(), block.squeeze
        mixer.attention = nn.Sequential(*squeeze, nn.ReLU(), excite, nn.Sigmoid(), nn.Unflatten(1, (trucks, 1)))
    elif algo.attention == "segment":
        mixer.f11.register_forward_pre_hook(lambda _, given: given[0] * fast.segment_gates.sigmoid().T)
    return mixer


class Sum(nn.Module):
    def forward(self, q, states):
        return q.sum(1)


def tied(module, weights):
    for (path, own), weight in zip(list(module.named_parameters()), weights, strict=True):
        assert own.shape == weight.shape, path
        parent, _, name = path.rpartition(".")
        del module.get_submodule(parent)._parameters[name]
        setattr(module.get_submodule(parent), name, weight.clone(memory_format=torch.contiguous_format))
    return module
