"""Speeds, ways and delays, against a separate implementation's answers and the definitions."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from commands import ROOT
from hypothesis import given
from platoonbench.baselines.no_wait import NoWait
from platoonbench.baselines.threshold import Threshold
from worlds import ALL_CHOICES, SEEDS, WIDER_CASES, RandomMoves, load_wider_case, plan_of, random_wider_day

from platoonbench.envs.environment import Environment
from platoonbench.errors import InputError
from platoonbench.world.choices import NOT_OFFERED, choices_of
from platoonbench.world.network import NO_EDGE, Network
from platoonbench.world.playing import follow, play
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import EnvSettings, Rules
from platoonbench.world.simulator import Simulator
from platoonbench.world.state import state_at

RULES = Rules(**ALL_CHOICES, w_bound=6, beta=3, notice=2)
PATIENT = runpy.run_path(ROOT / "examples/own_baseline/patient.py")["Patient"](buckets=2)


@pytest.mark.parametrize("name", WIDER_CASES)
def test_returns_of_known_journeys(name):
    day, rules, case = load_wider_case(name)
    for journeys, expected in (("journeys", "return"), ("optimum_journeys", "optimum_return")):
        (schedule,) = follow([plan_of(case[journeys], day, rules)], [day], rules)
        assert schedule.total_return == pytest.approx(case[expected], abs=1e-5)
        edges = [day.network.edges[edge][:2] for edge in schedule.scenario.edges]
        driven = [[*edge, wait, speed] for edge, wait, speed in zip(edges, schedule.waits, schedule.speed, strict=True)]
        assert driven == [leg for journey in case[journeys] for leg in journey]
    assert play(NoWait(), [day], rules)[0].total_return == pytest.approx(case["no_wait_return"], abs=1e-6)


@pytest.mark.parametrize("name", WIDER_CASES)
def test_known_first_options(name):
    day, rules, case = load_wider_case(name)
    choices = choices_of(day.network, rules, day.destinations)
    for origin, destination, expected in zip(day.origins, day.destinations, case["first_options"], strict=True):
        found = {}
        for edge, detour in zip(choices.ways[destination, origin], choices.detours[destination, origin], strict=True):
            for speed, minutes, cost in zip(
                rules.speed_order, choices.minutes[edge], choices.speed_costs[edge], strict=True
            ):
                if edge != NO_EDGE and minutes != NOT_OFFERED:
                    used = detour + minutes - day.network.minutes[edge]
                    found[day.network.edges[edge].head, speed] = used, cost + rules.c_detour * detour
        assert found.keys() == {(hub, speed) for hub, speed, _, _ in expected}
        assert list(dict.fromkeys(hub for hub, _ in found)) == list(dict.fromkeys(hub for hub, *_ in expected))
        for hub, speed, used, cost in expected:
            assert found[hub, speed] == pytest.approx((used, cost), abs=1e-6)


@given(SEEDS)
def test_a_day_of_random_moves_keeps_every_rule(seed):
    day = random_wider_day(seed, trucks=20, delayed=True)
    day = replace(day, budgets=np.random.default_rng(seed).integers(0, 9, 20), free=np.arange(20) % 4 > 0)
    (schedule,) = play(RandomMoves(seed), [day], RULES)
    driven, network, platoons, cost = schedule.scenario, day.network, {}, 0.0
    for truck in range(len(day)):
        hub, minute, used = day.origins[truck], day.starts[truck] + day.late[truck], 0
        legs = range(driven.offsets[truck], driven.offsets[truck + 1])
        for leg in legs:
            edge, usual = driven.edges[leg], network.minutes[driven.edges[leg]]
            assert (network.tails[edge], schedule.arrive[leg]) == (hub, minute)
            minutes = -(-usual * 80 // int(schedule.speed[leg]))
            used += schedule.waits[leg]
            assert used <= min(6, day.budgets[truck])
            used += minutes - usual + schedule.detour[leg]
            assert used <= min(6, day.budgets[truck])
            cost += 4.4 * (schedule.waits[leg] + usual * (minutes / usual - 1 + ((usual / minutes) ** 2 - 1) / 2))
            minute += schedule.waits[leg]
            platoons.setdefault((edge, minute, schedule.speed[leg]), []).append(usual)
            hub, minute = network.heads[edge], minute + minutes + day.delays[minute // 60, edge]
        assert hub == day.destinations[truck]
        detour = driven.minutes[legs].sum() - day.minutes[day.trucks == truck].sum()
        assert detour == schedule.detour[legs].sum()
        assert day.free[truck] or driven.edges[legs].tolist() == day.edges[day.trucks == truck].tolist()
        cost += 21.4 * detour
    expected = 1.7 * sum(sum(members[1:]) for members in platoons.values()) - cost
    assert schedule.total_return == pytest.approx(expected)
    assert schedule.payments().amount.sum() == pytest.approx(expected)
    assert schedule.parts_by_leg().sum(axis=1) == pytest.approx(schedule.parts)
    assert follow([schedule.plan], [day], RULES)[0].total_return == schedule.total_return


@given(SEEDS)
def test_the_state_as_it_stands_equals_that_of_the_finished_day(seed):
    day, policy, states = random_wider_day(seed, delayed=True), RandomMoves(seed), {}
    simulator = Simulator([day], RULES, every_minute=True)
    while len(simulator.acting):
        states[simulator.minutes[0]] = simulator.state()[0]
        assert states[simulator.minutes[0]].sum() == len(simulator.acting)
        simulator.step(policy.act(simulator.observe()))
    for minute, state in states.items():
        assert state.tolist() == state_at(simulator.schedule(0), minute).tolist()


@given(SEEDS)
def test_a_policy_of_booleans_plays_the_same_under_any_choices(seed):
    day = random_wider_day(seed, trucks=20, delayed=True)
    plain = replace(RULES, speeds=[], ways=1, reach=0)
    for policy in (Threshold(), PATIENT):
        assert play(policy, [day], RULES)[0].depart.tolist() == play(policy, [day], plain)[0].depart.tolist()


@given(SEEDS)
def test_a_day_loaded_into_anothers_place_plays_as_it_does_alone(seed):
    environment = Environment(EnvSettings(network="toy", trucks=3, last_start=10, delay_rate=0.5, **ALL_CHOICES))
    days, rules, policy = [environment.fresh_scenario(seed + n) for n in range(5)], environment.settings, Threshold()
    policy.reset(environment.network, rules, [3, 3])
    simulator, waiting, found = Simulator(days[:2], rules), days[2:], {}
    while len(simulator.acting):
        simulator.step(policy.act(simulator.observe()))
        for number in np.flatnonzero(simulator.clocks == rules.horizon):
            found[simulator.scenarios[number]] = simulator.schedule(number).reach.tolist()
            if waiting:
                simulator.load({number: waiting.pop()})
    assert found == {day: play(policy, [day], rules)[0].reach.tolist() for day in days}


def test_the_moves_columns_of_a_known_day():
    day, rules, _ = load_wider_case("catch_up", reach=1)  # 90 minutes to b, where a partner for 120 starts at 110
    values = Simulator([day], rules).observe().values[0]
    budget, here, roads, usual, slow, fast = np.split(values[6:], [1, 7, 10, 16, 22])
    assert (budget.tolist(), here.tolist()) == ([1], [0] * 6)
    assert roads == pytest.approx([0.9, 0, 0])
    assert usual == pytest.approx([0, 0, 0, 0, 0, 1.2])  # it would wait 20 minutes
    assert slow == pytest.approx([10.373532 / 170, 0, 0, 0, 1.2, 0])  # 7 minutes, just what is left of its budget
    assert fast == pytest.approx([8.59375 / 170, 0, 0, 0, 0, 0])


@pytest.mark.parametrize(("budget", "slow"), [(20, [0, 0, 0.6, 0, 0]), (5, [0] * 5)])
def test_trucks_that_stand_together_see_the_same_meetings(budget, slow):
    # The third starts at x, 40 minutes from b: it could be there at minute 96, 100 or 106, and they at 80, 90 or 103.
    network = Network([("a", "b", 90), ("a", "x", 70), ("x", "b", 40), ("b", "c", 120)])
    day = replace(Scenario.from_routes(network, ["abc", "ab", "xbc"], [0, 0, 60]), budgets=np.array([20, budget, 20]))
    values = Simulator([day], Rules(speeds=[70, 80, 90], reach=1)).observe().values
    assert values[:, 13:16].ravel() == pytest.approx([0.9, 0.9, 0] * 2)
    for row in values:
        assert row[17:22] == pytest.approx([0, 0, 0, 0.6 if budget > 5 else 0, 0])
        assert row[23:28] == pytest.approx(slow)


def test_a_speed_that_changes_no_minute_is_not_offered():
    day = Scenario.from_routes(Network([("a", "b", 8)]), ["ab"], [0])
    assert Simulator([day], Rules(speeds=[70, 80, 90])).observe().legal.tolist() == [[True, True, False, True, False]]


def test_delays_follow_their_distribution_and_leave_the_trips_alone():
    certain, delayed = Environment(), Environment(EnvSettings(delay_rate=0.5, late_rate=0.3, silent=0.2))
    days = delayed.scenarios("train")
    for day, plain in zip(days, certain.scenarios("train"), strict=True):
        assert (day.starts.tolist(), day.edges.tolist()) == (plain.starts.tolist(), plain.edges.tolist())
    late, delays = np.concatenate([day.late for day in days]), np.concatenate([day.delays for day in days])
    assert [(late > 0).mean(), (delays > 0).mean()] == pytest.approx([0.3, 0.5], abs=0.015)
    assert late[late > 0].mean() == pytest.approx(1 / (1 - np.exp(-1 / 10)), rel=0.05)  # of a ceiling
    assert delays.mean(axis=0) == pytest.approx(0.5 / (1 - np.exp(-10 / certain.network.minutes)), rel=0.15)
    assert np.mean([day.silent for day in days]) == pytest.approx(0.2, abs=0.015)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"speeds": [70, 90]}, "leaves out the usual speed"),
        ({"speeds": [80, 80]}, "twice"),
        ({"speeds": [8, 80]}, "Each of env.speeds"),
        ({"speeds": [70, 80], "hard_budget": False}, "env.hard_budget"),
        ({"ways": 2, "hard_budget": False}, "env.hard_budget"),
        ({"ways": 0}, "env.ways"),
        ({"reach": 2}, "env.reach"),
        ({"delay_rate": 50}, "env.delay_rate"),
        ({"silent": -1}, "env.silent"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        EnvSettings(**settings)
