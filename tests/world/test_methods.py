"""A method can neither change what it is scored on, nor make an illegal choice unnoticed."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from platoonbench.baselines.threshold import Threshold
from worlds import load_case, load_wider_case

from platoonbench.errors import InputError
from platoonbench.world.network import Network
from platoonbench.world.playing import play
from platoonbench.world.protocols import Plan, Policy
from platoonbench.world.settings import Rules


class Vandal:
    def __init__(self, edit):
        self.edit = edit

    def plan(self, scenario, rules):
        exec(self.edit)


@pytest.mark.parametrize(
    "edit",
    [
        *(f"scenario.{name}[0] += 1" for name in ("starts", "offsets", "edges", "minutes", "earliest", "trucks")),
        *(f"scenario.network.{name}[0] += 1" for name in ("minutes", "tails", "heads", "km", "traffic", "towards(0)")),
        "scenario.starts = None",
        "scenario.network.minutes = None",
        "scenario.network.edges.reverse()",
        "scenario.network.hub_number['a'] = 9",
        "rules.c_w = 0",
        "rules.speeds.append(90)",
    ],
)
def test_what_a_method_is_handed_is_read_only(edit):
    case = load_case("pair")
    with pytest.raises((ValueError, AttributeError, TypeError), match=r"read-only|assign|may not set|tuple") as refusal:
        play(Vandal(edit), [case.scenario], case.rules)
    assert not isinstance(refusal.value, InputError)


class Scribbles(Threshold):
    def act(self, seen):
        departs = super().act(seen)
        for array in seen[:5]:
            array[:] = 0
        return departs


def test_writing_on_an_observation_changes_nothing():
    case = load_case("yrd_100_1")
    assert play(Scribbles(), [case.scenario], case.rules)[0].total_return == pytest.approx(
        case.answers["threshold_return"]
    )


class Always(Policy):
    def __init__(self, choice, every_minute=False):
        self.choice, self.every_minute = choice, every_minute

    def act(self, seen):
        return [self.choice] * len(seen.truck)


@pytest.mark.parametrize("choice", [0.01, 7, -1, 2, None, "wait", float("nan"), [0, 1], 2**40])
def test_an_illegal_choice_is_an_error_that_names_the_policy(choice):
    with pytest.raises(InputError, match=r"^Always (chose|must)"):
        play(Always(choice), [load_case("pair").scenario], Rules())


def test_whole_numbers_and_booleans_are_choices():
    for choice in (1, 1.0, True, np.int8(1)):
        assert not play(Always(choice), [load_case("pair").scenario], Rules())[0].waits.any()


def test_a_wait_or_a_move_past_the_budget_is_an_error():
    day, rules, _ = load_wider_case("catch_up")
    with pytest.raises(InputError, match="Always chose action 0 at minute 20 for truck 0, whose budget is spent"):
        play(Always(0), [day], rules)
    with pytest.raises(InputError, match=r"Always chose action 3 at minute 103 .* were \[0, 1, 4\]"):
        play(Always(3), [day], rules)


class Fixed:
    def __init__(self, plan):
        self.plan = lambda scenario, rules: plan


@pytest.mark.parametrize(
    ("plan", "budgets", "message"),
    [
        (Plan(np.array([15, 6, 0])), None, "truck 0 .* budget of 20"),
        (Plan(np.array([0, 0, 4])), np.array([20, 3]), "truck 1 .* budget of 3"),
        (Plan(np.array([0, 0, 1])), np.array([20, 0]), "truck 1 .* budget of 0"),
        (Plan(np.zeros(3), None, np.array([1, 1, 1]), np.array([0, 1, 3])), None, "do not end at its destination"),
        (Plan(np.zeros(3), None, np.array([1, 0, 1])), None, "an action that departs"),
        (Plan(["a"] * 3), None, "whole minutes"),
        (np.zeros(3), None, "must return a Plan"),
    ],
)
def test_an_illegal_plan_is_an_error_that_names_the_planner(plan, budgets, message):
    with pytest.raises(InputError, match=f"^Fixed .*{message}"):
        play(Fixed(plan), [replace(load_case("pair").scenario, budgets=budgets)], Rules())


def test_the_maps_traffic_on_a_long_chain():
    hubs = [f"{number:04}" for number in range(2000)]
    network = Network(edge for a, b in pairwise(hubs) for edge in ((a, b, 5), (b, a, 5)))
    sampled = np.arange(0, 2000, 16)
    uses = [
        1 + (a + 1) * (sampled > a).sum() if a < b else 1 + (2000 - a) * (sampled < a).sum()
        for a, b in zip(network.tails, network.heads, strict=True)
    ]
    assert network.traffic == pytest.approx(np.array(uses) / np.mean(uses))


@pytest.mark.parametrize(
    "change",
    [
        {"starts": [-5, 0]},
        {"starts": [0.1, 0.9]},
        {"late": [0, -1]},
        {"budgets": [3]},
        {"free": [0, 2]},
        {"edges": [0, 1, 99]},
        {"delays": [[1]]},
        {"offsets": [0, 3, 3]},
    ],
    ids=str,
)
def test_a_scenario_that_cannot_be_played_is_refused(change):
    with pytest.raises(InputError, match="A scenario"):
        replace(load_case("pair").scenario, **change)


@pytest.mark.parametrize("minutes", [0, 2.5, float("nan")])
def test_an_edge_takes_whole_minutes(minutes):
    with pytest.raises(InputError, match="whole number of minutes"):
        Network([("a", "b", minutes)])
