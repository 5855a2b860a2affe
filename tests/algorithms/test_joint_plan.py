"""`lookahead` with speeds and ways."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from learners import ALGOS, toy, untrained
from platoonbench.baselines.optimum import Optimum
from worlds import ALL_CHOICES, SEEDS, load_wider_case, random_wider_day

from platoonbench import Environment, InputError, play
from platoonbench.algorithms.lookahead.joint import values
from platoonbench.algorithms.lookahead.joint.notes import MOST_ACTIONS, note_of, promise_of
from platoonbench.algorithms.lookahead.joint.policy import JointPolicy
from platoonbench.algorithms.lookahead.policy import LookaheadPolicy
from platoonbench.algorithms.lookahead.untrained import HubPlan
from platoonbench.evaluation.locality import is_local
from platoonbench.world.network import Network
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import MAX_HORIZON, Rules

RULES = Rules(**ALL_CHOICES, w_bound=8, notice=2)


def taught(**weights):
    terms = np.zeros((1, values.WEIGHTS))
    for name, weight in weights.items():
        terms[0, getattr(values, name)] = weight
    return JointPolicy({"terms": terms})


def shaken(seed, size=1.0):
    return JointPolicy({"terms": np.random.default_rng(seed).normal(0, size, (1, values.WEIGHTS))})


def earned(method, days, rules):
    return [schedule.total_return for schedule in play(method, days, rules)]


@pytest.mark.parametrize("name", ["slow_down", "detour", "two_speeds"])
def test_it_finds_the_optimum_where_it_hears_every_truck(name):
    day, rules, case = load_wider_case(name, reach=1)
    assert earned(JointPolicy(), [day], rules) == pytest.approx([case["optimum_return"]])


def test_it_drives_slowly_and_waits_for_the_rest_at_the_next_hub():
    day, rules, case = load_wider_case("catch_up", reach=1)
    (schedule,) = play(JointPolicy(), [day], rules)
    assert schedule.total_return == pytest.approx(case["optimum_return"])
    assert schedule.waits.tolist() == [0, 7, 0]


def test_it_does_nothing_for_a_truck_that_it_cannot_hear():
    day, rules, _ = load_wider_case("detour", reach=0)
    assert earned(JointPolicy(), [day], rules) == [0]


def test_two_trucks_change_speed_at_once_to_meet():
    """Either alone would be too late or too early for the other's budget."""
    network = Network([("a", "c", 100), ("b", "c", 100), ("c", "d", 200), ("a", "b", 300), ("b", "a", 300)])
    day = Scenario.from_routes(network, ["acd", "bcd"], [0, 30])
    (schedule,) = play(JointPolicy(), [day], Rules(speeds=[70, 80, 90], reach=1))
    assert schedule.speed.tolist() == [70, 80, 90, 80]
    assert schedule.platoon.tolist() == [1, 2, 1, 2]


def test_it_hears_a_partner_at_the_end_of_an_unusually_long_road():
    short = [(f"x{number}", f"x{number + 1}", 30) for number in range(12)]
    day = Scenario.from_routes(Network([("a", "c", 300), ("c", "d", 300), *short]), ["acd", "cd"], [0, 255])
    assert play(JointPolicy(), [day], Rules(speeds=[70, 80, 90], reach=1))[0].platoon.tolist() == [1, 2, 2]


def test_it_gives_up_on_a_partner_as_soon_as_its_delay_is_known():
    network = Network([("a", "b", 200)])
    day = replace(Scenario.from_routes(network, ["ab", "ab"], [0, 15]), late=np.array([0, 30]))
    (schedule,) = play(JointPolicy(), [day], Rules(speeds=[70, 80], notice=5))
    assert schedule.waits.tolist() == [10, 0]


def test_small_crowded_days_come_near_the_optimum():
    days = [random_wider_day(seed) for seed in range(12)]
    rules = replace(RULES, c_w=1.0, c_detour=2.0)
    ours, best = (sum(earned(method, [day], rules)[0] for day in days) for method in (JointPolicy(), Optimum()))
    assert ours > 0.9 * best


def test_a_stake_in_budget_makes_a_lone_truck_hurry():
    day = Scenario.from_routes(Network([("a", "b", 90), ("b", "c", 120)]), ["abc"], [0])
    speeds = [play(policy, [day], RULES)[0].speed.tolist() for policy in (taught(), taught(STAKE=5))]
    assert speeds == [[80, 80], [90, 80]]


def test_a_dearer_detour_is_not_taken():
    day, rules, _ = load_wider_case("detour", reach=1)
    terms = np.zeros((1, values.WEIGHTS))
    terms[0, values.OWN_PRICES + 2] = 4
    assert earned(JointPolicy({"terms": terms}), [day], rules) == [0]


@pytest.mark.parametrize("size", [1, 1e6])
@given(seed=SEEDS)
def test_any_weights_give_legal_choices_that_no_other_day_changes(size, seed):
    days = [random_wider_day(seed, trucks=trucks, delayed=True) for trucks in (30, 20)]
    rng = np.random.default_rng(seed)
    days[0] = replace(days[0], budgets=rng.integers(0, 9, 30), free=rng.random(30) < 0.7, silent=rng.random(30) < 0.2)
    policy = shaken(seed, size)
    assert earned(policy, days, RULES) == [earned(policy, [day], RULES)[0] for day in days]


@pytest.mark.parametrize("seed", range(3))
def test_it_is_local(seed):
    assert is_local(shaken(seed), [random_wider_day(seed, trucks=30, delayed=True)], RULES)


def test_a_crowd_that_starts_together_leaves_together():
    day = Scenario.from_routes(Network([("a", "b", 90), ("b", "c", 120)]), ["abc"] * 300, [0] * 300)
    assert earned(JointPolicy(), [day], RULES) == pytest.approx([299 * 210 * 1.7])


def test_a_note_holds_any_minute_and_action():
    for promise in ((0, 1, False), (2 * MAX_HORIZON, MOST_ACTIONS - 1, True)):
        assert promise_of(note_of(*promise)) == promise


def test_weights_that_are_not_finite_are_refused():
    with pytest.raises(InputError, match="not all finite"):
        taught(STAKE=np.nan)


@pytest.mark.parametrize(("choices", "plan"), [("wait", LookaheadPolicy), ("speed", JointPolicy)])
def test_the_untrained_baseline_is_the_plan_that_the_learner_starts_from(choices, plan):
    environment = Environment.of(choices=choices)
    learner, days = untrained(environment, ALGOS["lookahead"], {}).learner, [environment.fresh_scenario(0)]
    assert learner.policy_class is plan
    assert earned(HubPlan(), days, environment.settings) == earned(
        learner.policy(learner.weights()), days, environment.settings
    )


def test_training_mends_a_bad_start():
    train = {"updates": 40, "search_rate": 0.15, "log_every": 40}
    training = untrained(toy(train_scenarios=20, **ALL_CHOICES), ALGOS["lookahead"], train)
    training.learner.terms[0, values.OWN_PRICES] = 3.5  # waiting seems six times as dear as it is
    list(training)
    assert training.curve[-1]["return"] > 1.1 * training.curve[0]["return"]
