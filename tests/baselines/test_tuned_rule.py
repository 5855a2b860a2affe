import runpy
from dataclasses import replace

import pytest
from commands import ROOT
from platoonbench.baselines.tuned_rule import TunedRule
from worlds import random_day

from platoonbench.envs.environment import Environment
from platoonbench.errors import InputError
from platoonbench.world.playing import play
from platoonbench.world.settings import EnvSettings, Rules

Patient = runpy.run_path(str(ROOT / "examples/own_baseline/patient.py"))["Patient"]


def returns(method, days, rules):
    return [schedule.total_return for schedule in play(method, days, rules)]


@pytest.mark.parametrize("buckets", [0, 2, 5])
def test_it_is_the_examples_rule_and_never_overspends(buckets):
    days, rules = [random_day(seed, trucks=30, last_start=90) for seed in range(5)], Rules()
    expected = returns(Patient(buckets), days, rules)
    assert returns(TunedRule(buckets), days, rules) == expected
    assert returns(TunedRule(buckets), days, replace(rules, hard_budget=False)) == expected


def test_it_picks_what_earns_most_on_validation():
    picks = []
    for c_w in (0.0, 15.0):
        environment = Environment(EnvSettings(network="toy", trucks=12, last_start=120, c_w=c_w))
        settings, rule = environment.settings, TunedRule()
        earned = [sum(returns(Patient(buckets), environment.scenarios("validation"), settings)) for buckets in range(6)]
        play(rule, [environment.fresh_scenario(0)], settings)
        assert rule.buckets == earned.index(max(earned))
        picks.append(rule.buckets)
    assert picks[0] > picks[1]


def test_it_tunes_on_any_network_under_plain_rules():
    day = random_day(0)
    assert returns(rule := TunedRule(), [day], Rules()) == returns(Patient(rule.buckets), [day], Rules())


def test_more_buckets_than_the_observation_has_are_refused():
    with pytest.raises(InputError, match=r"baseline\.buckets must be between 0 and 5"):
        play(TunedRule(6), [random_day(0)], Rules())
