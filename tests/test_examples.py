import re
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from commands import QUICK, ROOT, run

from platoonbench import Environment, EnvSettings, load_policy, play
from platoonbench.envs.alone import observe_alone
from platoonbench.world.protocols import Policy
from platoonbench.world.simulator import Simulator

EXAMPLES = ROOT / "examples"


def test_own_baseline_and_own_mixer_appear_in_the_report(tmp_path):
    run("--config-dir", EXAMPLES / "own_baseline", "task=evaluate", "baseline=patient", *QUICK, f"out={tmp_path}")
    run("--config-dir", EXAMPLES / "own_mixer", "algo=weighted", *QUICK, f"out={tmp_path}", conclude=True)
    table = pd.read_csv(tmp_path / "report/toy-smoke/comparison.csv", index_col="method")
    assert table.loc["patient", "share"] > 0.8
    assert table.loc["weighted (train=smoke)", "seeds"] == 1


@pytest.mark.parametrize("name", ["aqmix", "lookahead"])
def test_a_truck_alone_decides_as_it_does_in_the_simulator(name):
    example, environment = runpy.run_path(EXAMPLES / "one_truck.py"), Environment(EnvSettings(trucks=300))
    day, network, rules = environment.fresh_scenario(0), environment.network, environment.settings
    (schedule,) = play(load_policy(name), [day], rules)
    told = np.where(np.isin(np.arange(len(day.edges)), day.offsets), 0, np.roll(schedule.depart, 1) + 1)
    budgets = rules.w_bound - day.running_total(schedule.waits) + schedule.waits

    def route(leg):
        edges = [network.edges[edge] for edge in day.edges[leg : day.offsets[day.trucks[leg] + 1]]]
        return [edges[0].tail, *(edge.head for edge in edges)]

    def message(leg, minute):
        due = schedule.arrive[leg] - minute
        return example["Message"](day.trucks[leg], max(0, due), budgets[leg] + min(0, due), route(leg))

    assert schedule.waits[: day.offsets[40]].any()
    for number in range(40):
        truck = example["Truck"](number, route(day.offsets[number]), load_policy(name), network, rules)
        for leg in range(day.offsets[number], day.offsets[number + 1]):
            at_this_hub = (network.tails[day.edges] == network.tails[day.edges[leg]]) & (day.trucks != number)
            for minute in range(schedule.arrive[leg], schedule.depart[leg] + 1):
                heard = np.flatnonzero(at_this_hub & (told <= minute) & (minute <= schedule.depart))
                assert truck.departs(minute, [message(other, minute) for other in heard]) == (
                    minute == schedule.depart[leg]
                )


class FollowsItsColumns(Policy):
    """Any change in what it is shown is likely to change its choice."""

    sees_moves = True

    def act(self, seen):
        inputs = np.column_stack((seen.values.round(4), seen.last_action)).astype(float)
        liking = np.sin(inputs @ np.random.default_rng(0).normal(0, 50, (inputs.shape[1], seen.legal.shape[1])))
        return np.where(seen.legal, liking, -2).argmax(axis=1)


@pytest.mark.parametrize("name", [None, "lookahead-all", "board_attention-all"])
def test_a_truck_alone_picks_ways_and_speeds_as_it_does_in_the_simulator(name):
    example, environment = runpy.run_path(EXAMPLES / "one_truck.py"), Environment.of(choices="all", traffic="delayed")
    day, network, rules = environment.fresh_scenario(0), environment.network, environment.settings
    policy, alone = (load_policy(name) if name else FollowsItsColumns() for _ in range(2))
    policy.reset(network, rules, [len(day)])
    simulator, moves = Simulator([day], rules, policy.observation), set()

    def route(fleet, truck):
        edges, _ = network.routes(fleet.hub[[truck]], day.destinations[[truck]])
        return [network.hubs[hub] for hub in (fleet.hub[truck], *network.heads[edges])]

    trucks = {n: example["Truck"](n, route(simulator.fleet(), n), alone, network, rules) for n in range(40)}
    while len(simulator.acting):
        fleet, actions = simulator.fleet(), policy.act(simulator.observe())
        now = fleet.now[0]
        for number, action in zip(fleet.acting, actions, strict=True):
            if truck := trucks.get(number):
                while truck.route[0] != network.hubs[fleet.hub[number]]:  # it had no choice at the last hub
                    assert truck.departs(now, [])
                hubs = [fleet.hub[number], *network.heads[network.tails == fleet.hub[number]]]
                heard = [other for other in range(len(day)) if other != number and fleet.hub[other] in hubs]
                messages = [
                    example["Message"](
                        n, max(0, fleet.due[n] - now), fleet.budget[n], route(fleet, n), simulator.notes[n]
                    )
                    for n in heard
                ]
                assert (truck.route, truck.budget) == (route(fleet, number), fleet.budget[number])
                assert truck.departs(now, messages) == (action != 0)
                moves.add(action)
        if hasattr(policy, "note"):
            simulator.notes[fleet.acting] = policy.note(simulator.observe())
        simulator.step(actions)
    assert len(moves) > (3 if name else 5)


def test_a_truck_alone_with_no_choice_is_not_asked():
    example, environment = runpy.run_path(EXAMPLES / "one_truck.py"), Environment()
    own = example["Message"](0, 0, 0, ["shanghai", "suzhou-jiangsu"])
    assert not len(observe_alone(environment.network, environment.settings, "boards", own, [], 0).legal)


def output_of(script, *arguments):
    done = subprocess.run([sys.executable, EXAMPLES / script, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_lone_truck_waits_for_its_partner():
    assert "leaves at minute 7" in output_of("one_truck.py")


def test_torchrl_trains_on_the_pettingzoo_environment():
    pytest.importorskip("torchrl")
    earned, scored, first_loss, last_loss = map(float, re.findall(r"-?\d+\.\d+", output_of("torchrl_iql.py", "1")))
    assert earned == scored != 0
    assert last_loss < first_loss
