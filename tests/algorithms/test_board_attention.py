from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from learners import ALGOS, toy, trained, untrained
from worlds import ALL_CHOICES, SEEDS, RandomMoves, load_wider_case, random_wider_day

from platoonbench import Environment, load_policy, play
from platoonbench.algorithms.board_attention.credit import gains_around
from platoonbench.algorithms.board_attention.meetings import MOST_MEETINGS
from platoonbench.algorithms.board_attention.practice import Lesson, Trial
from platoonbench.algorithms.board_attention.views import ACTION, TRUCK, joined
from platoonbench.algorithms.lookahead.joint.policy import JointPolicy
from platoonbench.evaluation.locality import is_local
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.world.network import Network
from platoonbench.world.playing import follow
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules
from platoonbench.world.simulator import Simulator

RULES = Rules(**ALL_CHOICES, w_bound=8, notice=2)
ALGO = ALGOS["board_attention"]
LINE = Network([("a", "b", 90), ("b", "c", 120)])


@cache
def shaken():
    """Weights large enough that any change in what it is shown is likely to change its choice."""
    learner = untrained(toy(), ALGO, {}).learner
    return learner.policy({name: 3 * weight for name, weight in learner.weights().items()})


def steps_of(day, rules):
    """What the network makes of each minute of a day of random moves."""
    policy, simulator, mover = shaken(), Simulator([day], rules, "boards"), RandomMoves(0)
    policy.reset(day.network, rules, [len(day)])
    while len(simulator.acting):
        seen = simulator.observe()
        yield seen, *policy.judge(seen)
        simulator.step(mover.act(seen))


def mean_return(method, environment):
    days = environment.scenarios("validation")
    return np.mean([schedule.total_return for schedule in play(method, days, environment.settings)])


@pytest.mark.parametrize("rules", [RULES, Rules(w_bound=8), Rules(ways=2, c_detour=900.0)])
@given(seed=SEEDS)
def test_it_scores_each_legal_action_and_no_other(rules, seed):
    rng = np.random.default_rng(seed)
    day = replace(random_wider_day(seed, 6, delayed=True), budgets=rng.integers(0, 9, 6), free=rng.random(6) < 0.7)
    for seen, _, log_probs in steps_of(day, rules):
        assert np.isfinite(log_probs).tolist() == seen.legal.tolist()
        assert np.exp(log_probs).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_an_option_meets_only_the_trucks_that_it_could_reach_in_time():
    """The partner leaves b between 70 and 80. The truck gets there at 80, 90 or 103, or a minute later if it waits."""
    day = replace(Scenario.from_routes(LINE, ["abc", "bc"], [0, 70]), budgets=np.array([20, 10]))
    _, view, _ = next(steps_of(day, Rules(speeds=[70, 80, 90], reach=1)))
    assert view.links[:, ACTION].tolist() == [1, 3, 4, 0]
    assert view.option_of.tolist() == [2, 3]
    shared, gap = view.meetings[0, [0, 9]]
    assert (shared, gap) == pytest.approx((120 / np.average([90, 120], weights=LINE.traffic) / 2, -10 / 20))


def test_a_detour_leads_to_a_meeting_that_the_usual_way_does_not():
    day, rules, _ = load_wider_case("detour", reach=1)
    _, view, _ = next(steps_of(day, rules))
    assert view.links[:, ACTION].tolist() == [1, 0, 3, 0]
    assert view.option_of.tolist() == [2, 3]


def test_a_crowd_costs_each_option_only_a_few_meetings():
    _, view, _ = next(steps_of(Scenario.from_routes(LINE, ["abc"] * 60, [0] * 60), RULES))
    assert set(np.bincount(view.option_of)) == {MOST_MEETINGS}
    assert len(set(view.links[:, TRUCK])) == 60


def test_joined_views_are_judged_as_they_are_apart():
    _, views, apart = zip(*steps_of(random_wider_day(0), RULES), strict=True)
    together = shaken().network(joined(views), RULES.actions).detach().numpy()
    np.testing.assert_allclose(np.exp(together), np.exp(np.concatenate(apart)), atol=1e-3)


@pytest.mark.parametrize("seed", range(2))
def test_it_is_local(seed):
    assert is_local(shaken(), [random_wider_day(seed, trucks=25, delayed=True)], RULES)


def test_trials_draw_from_the_networks_chances_and_a_party_draws_alike():
    days, learner = [Scenario.from_routes(LINE, ["ab", "ab"], [0, 0])] * 2000, untrained(toy(), ALGO, {}).learner
    trial, simulator = (
        Trial(learner.policy(learner.weights()), np.random.default_rng(0)),
        Simulator(days, RULES, "boards"),
    )
    trial.reset(LINE, RULES, [2] * len(days))
    actions, chances = trial.act(simulator.observe()), np.exp(trial.pupil.judge(simulator.observe())[1][0])
    assert np.bincount(actions, minlength=RULES.actions) / len(actions) == pytest.approx(chances, abs=0.03)
    assert actions[::2].tolist() == actions[1::2].tolist()


def test_the_teacher_plans_anew_for_a_pupil_that_left_against_its_advice(monkeypatch):
    day = Scenario.from_routes(Network([("a", "b", 3), ("b", "c", 120)]), ["abc", "abc"], [0, 15])
    lesson, judge = Lesson(shaken(), drives=True), shaken().judge
    monkeypatch.setattr(shaken(), "judge", lambda seen: (judge(seen)[0], np.log([[0.1, 0.8, 0.1]] * len(seen.truck))))
    play(lesson, [day], Rules())
    assert [step.actions.tolist() for step in lesson.steps[:2]] == [[0], [1]]


def test_a_gain_goes_to_the_trucks_that_drove_together_and_to_no_other():
    day = Scenario.from_routes(LINE, ["ab", "ab", "bc", "bc"], [0, 4, 0, 50])
    met, apart = follow([np.array([4, 0, 0, 1]), np.zeros(4, int)], [day, day], Rules())
    assert gains_around(met, apart) == pytest.approx([90 * 1.7 - 4 * 4.4] * 2 + [0, -4.4])
    assert gains_around(apart, met) == pytest.approx(-gains_around(met, apart))


def test_imitation_comes_near_its_teacher():
    environment = toy(train_scenarios=2, **ALL_CHOICES)
    training = trained(environment, ALGO, {"updates": 5, "imitation": 1, "minibatch": 64, "batch": 48, "log_every": 9})
    assert training.best_return > 0.9 * mean_return(JointPolicy(), environment)


def test_the_true_return_alone_teaches_it_to_wait_for_partners():
    environment = toy(train_scenarios=2, last_start=20, w_bound=8)
    train = {"updates": 16, "imitation": 0, "improving_rate": 0.004, "batch": 32, "log_every": 99, "pick_every": 0}
    assert trained(environment, ALGO, train).best_return > 0.8 * mean_return(JointPolicy(), environment)


def test_one_that_learned_only_to_wait_earns_the_same_under_any_choices(tmp_path):
    training = trained(toy(train_scenarios=2), ALGO, {"updates": 2, "imitation": 1, "minibatch": 32})
    TrainedPolicy.of(training).save(tmp_path / "policy")
    policy = load_policy(tmp_path / "policy")
    narrow, wide = (
        mean_return(policy, Environment.of(choices=name, validation_scenarios=2)) for name in ("wait", "all")
    )
    assert narrow == wide > 1000


def test_acting_leaves_torchs_threads_and_generator_as_they_were():
    learner = untrained(toy(), ALGO, {}).learner
    torch.set_num_threads(2)
    try:
        before = torch.get_rng_state()
        play(learner.policy(learner.weights()), [random_wider_day(0, trucks=2)], RULES)
        assert (torch.get_num_threads(), torch.get_rng_state().tolist()) == (2, before.tolist())
    finally:
        torch.set_num_threads(1)
