"""How long one truck takes to decide, and a whole day to play, with the methods that read whole boards."""

import time

import numpy as np
import pytest

from platoonbench import Environment, load_policy, play
from platoonbench.evaluation.locality import _chosen_rows
from platoonbench.world.simulator import Simulator

NAMES = ["lookahead-all", "board_attention-all"]


@pytest.mark.parametrize("trucks", [100, 1000])
@pytest.mark.parametrize("name", NAMES)
def test_one_truck(name, trucks, note):
    """In each minute of a day, one truck is shown its own boards alone, with no notes to spare it planning."""
    environment, policy = Environment.of(trucks=trucks, choices="all"), load_policy(name)
    day, seconds = environment.fresh_scenario(0), []
    policy.reset(day.network, environment.settings, [trucks])
    simulator = Simulator([day], environment.settings, "boards")
    while len(simulator.acting):
        seen = simulator.observe()
        actions, alone = policy.act(seen), _chosen_rows(seen, np.array([0]))
        started = time.process_time()
        action = policy.act(alone)
        seconds.append(time.process_time() - started)
        assert action[0] == actions[0]
        simulator.step(actions)
    median, slow = 1e6 * np.percentile(seconds[1:], [50, 99])
    note(f"One decision of {name}, {trucks:,} trucks: {median:.0f} microseconds, and 99% within {slow:.0f}")


@pytest.mark.parametrize(("trucks", "days"), [(100, 32), (1000, 2), (5000, 1)])
@pytest.mark.parametrize("name", NAMES)
def test_a_day(benchmark, name, trucks, days, note):
    environment, policy = Environment.of(trucks=trucks, choices="all", train_scenarios=days), load_policy(name)
    benchmark.group = "playing with whole boards"
    benchmark.pedantic(play, (policy, environment.scenarios("train"), environment.settings), rounds=2)
    note(f"A day of {name}, {trucks:,} trucks: {benchmark.stats['min'] / days:.3f} s")
