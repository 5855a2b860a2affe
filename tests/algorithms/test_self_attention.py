"""`algo.attention=self` against dense attention over a fleet that the simulator describes."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from learners import ALGOS, PAPER, crowded, untrained
from plain import assert_same, learner_of, plain_day, plain_mixer
from worlds import ALL_CHOICES

from platoonbench.algorithms.q.attention import POSITION_SCALES, SELF_ATTENTION_GAIN
from platoonbench.algorithms.q.settings import TrainSettings
from platoonbench.world.network import NO_EDGE
from platoonbench.world.playing import follow
from platoonbench.world.simulator import Simulator

DAYS = 2
DELAYED = {"delay_rate": 0.5, "delay_mean": 0.3, "late_rate": 0.3, "horizon": 700}


def fleet_by_step(learner, number):
    """By step and truck: whether it is under way, its hub, road, minutes to go, onward edge and destination."""
    rules, day, plan = learner.environment.settings, learner.scenario(number), learner.replay[number].plan
    (driven,) = follow([plan], [day], rules)
    firsts, ends = driven.scenario.offsets[:-1], driven.scenario.offsets[1:]
    simulator, steps = Simulator([day], rules, every_minute=learner.train.rows == "minutes"), []
    while len(simulator.acting):
        fleet = simulator.fleet()
        now, legs = fleet.now[0], firsts + fleet.legs
        due = np.maximum(fleet.due - now, 0)
        under_way = (driven.arrive[firsts] <= now) & (now < driven.reach[ends - 1])
        roads = np.where(due > 0, driven.scenario.edges[legs - 1], NO_EDGE)
        onward = np.where(legs < ends, driven.usual.take(legs, mode="clip"), NO_EDGE)
        steps.append((under_way, fleet.hub, roads, due, onward, day.destinations))
        simulator.step(simulator.actions_of(plan))
    return np.array(steps)


def plain_gates(block, fleet):
    under_way, hubs, roads, due, onward, destinations = torch.from_numpy(fleet).unbind(1)
    nearness = (-due[..., None] / torch.tensor(POSITION_SCALES)).exp()
    tokens = block.roads[roads] + block.onward[onward] + block.destinations[destinations] + nearness @ block.position
    tokens, query, key, output = (SELF_ATTENTION_GAIN * part for part in (tokens, block.query, block.key, block.output))
    heeded = (hubs[:, :, None] == hubs[:, None]) & (under_way[:, None] == 1) | torch.eye(hubs.shape[1], dtype=bool)
    heard = torch.nn.functional.scaled_dot_product_attention(tokens @ query, tokens @ key, tokens, heeded)
    return 2 * (torch.cat((tokens, heard), 2) @ output).sigmoid()


@pytest.mark.parametrize("env", [{}, ALL_CHOICES | DELAYED], ids=["waits", "wider"])
@pytest.mark.parametrize("train", [{}, PAPER], ids=["fast", "paper"])
def test_it_equals_dense_attention_and_is_monotonic(train, env):
    learner = learner_of(attention="self", train=train, env=env, hidden=16, mixer_width=8)
    mixer = learner.q_update.online.mixer
    with torch.no_grad():
        for weight in mixer.attention.parameters():
            weight /= 2  # so that the softmax is neither flat nor saturated
    plain = plain_mixer(mixer, learner.algo, learner.train)
    gates = plain_gates(mixer.attention, np.concatenate([fleet_by_step(learner, day) for day in range(DAYS)]))
    plain.attention = lambda w1: gates
    states = torch.cat([plain_day(learner, day).states for day in range(DAYS)])

    steps = learner.q_update.batch(learner.replay[:DAYS]).steps
    values = torch.randn(len(steps.steps), generator=torch.Generator().manual_seed(2), requires_grad=True)
    q = torch.zeros(gates.shape[:2]).index_put((steps.row_steps, steps.row_trucks), values)
    assert_same(mixer(values, steps), plain(q, states), [values, *mixer.parameters()])
    assert torch.autograd.grad(mixer(values, steps).sum(), values)[0].min() >= 0
    assert len(steps.neighbours.rows) > 2 * len(values), "the trucks hardly meet"


def test_its_weights_do_not_depend_on_the_fleets_size():
    small, large = (
        untrained(crowded(trucks=trucks), ALGOS["aqmix"] | {"attention": "self"}, {}).learner.q_update.online.mixer
        for trucks in (5, 50)
    )
    large.attention.load_state_dict(small.attention.state_dict())
    assert all(map(torch.equal, small.attention.parameters(), large.attention.parameters()))


def test_the_example_draws_it(tmp_path, capsys):
    example = runpy.run_path(Path(__file__).parents[2] / "examples/self_attention.py")
    example["main"](crowded(), TrainSettings(updates=2), tmp_path / "figure")
    assert (tmp_path / "figure.png").stat().st_size > 10_000
    assert re.search(r"Same onward edge: [01]\.\d\d", capsys.readouterr().out)
