import signal
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from platoonbench.baselines import courses
from platoonbench.baselines.no_wait import NoWait
from platoonbench.baselines.optimum import Optimum
from platoonbench.baselines.solver import branching, mip, search
from platoonbench.baselines.solver import day as solver
from worlds import ALL_CHOICES, SEEDS, WIDER_CASES, journeys_of, load_wider_case, random_wider_day

from platoonbench.envs.environment import Environment
from platoonbench.world.playing import play
from platoonbench.world.settings import EnvSettings, Rules


def brute_force(day, rules):
    def earned(journeys):
        slots = [slot for _, legs in journeys for slot in legs]
        followed = sum(minutes[slot[0]] for slot in slots) - sum(minutes[slot[0]] for slot in set(slots))
        return rules.c_u * followed - sum(cost for cost, _ in journeys)

    minutes = day.network.minutes.tolist()
    return max(map(earned, product(*(journeys_of(day, truck, rules) for truck in range(len(day))))))


def solved(day, rules, **settings):
    (schedule,) = play(Optimum(**settings), [day], rules)
    return schedule


def keep_every_arc(self):
    self.least = self.costs - 1e6


def crowded(seed, delayed=False):
    return random_wider_day(seed, 25, 70, delayed), Rules(w_bound=6, c_w=1.0, c_detour=1.0 + seed % 2, **ALL_CHOICES)


@pytest.mark.parametrize("name", WIDER_CASES)
def test_it_reproduces_the_known_optima(name):
    day, rules, answers = load_wider_case(name)
    schedule = solved(day, rules)
    assert schedule.total_return == pytest.approx(answers["optimum_return"], abs=1e-6)
    assert schedule.bound is None


@given(SEEDS)
def test_it_equals_brute_force_with_every_choice_delays_and_own_budgets(seed):
    rng = np.random.default_rng(seed)
    day = random_wider_day(seed, trucks=3, last_start=3, delayed=seed % 2)
    pair = np.tile(day.edges[: day.offsets[1]], 2)  # two trucks share a trip, so that there is something to gain
    third = day.edges[day.offsets[2] :]
    offsets = np.cumsum([0, len(pair) // 2, len(pair) // 2, len(third)])
    own = {"budgets": rng.integers(0, 4, 3), "free": rng.random(3) < 0.8}
    day = replace(day, starts=day.starts + 50, offsets=offsets, edges=np.append(pair, third), **own)
    rules = Rules(w_bound=2, c_w=1.0, c_detour=1.0, **ALL_CHOICES)
    schedule = solved(day, rules)
    assert schedule.total_return == pytest.approx(brute_force(day, rules), abs=1e-6)
    assert schedule.bound is None


@settings(max_examples=8)
@given(SEEDS)
def test_prices_never_rule_out_what_highs_finds_on_the_whole_graph(seed):
    day, rules = crowded(seed, delayed=seed % 3 == 0)
    narrowed = solved(day, rules)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search.Search, "_narrow", keep_every_arc)
        patch.setattr(branching, "LEAF_ARCS", 10**6)
        whole = solved(day, rules)
    assert narrowed.bound is whole.bound is None
    assert narrowed.total_return == pytest.approx(whole.total_return, abs=1e-6)


def test_branching_closes_a_gap_that_prices_cannot():
    environment = Environment(EnvSettings(**ALL_CHOICES))
    for number, best in ((76, 6472.955825), (35, 5482.261402)):
        day, rules = environment.scenario("validation", number), environment.settings
        stopped, schedule = solved(day, rules, nodes=2), solved(day, rules, stored=False)
        assert stopped.total_return <= best + 1e-6 < stopped.bound
        assert schedule.total_return == pytest.approx(best, abs=1e-6)  # as HiGHS alone finds, in 6 and 24 seconds
        assert schedule.bound is None


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [
        (solver, "BATCH_ARCS", 400),
        (solver, "DAY_ARCS", 300),
        (solver, "PRICING_WORK", 1),
        (solver, "BRANCHING_WORK", 1),
        (courses, "MOST_MOVES", 1),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_past_a_limit_the_bound_still_holds_and_not_waiting_is_matched(monkeypatch, module, limit, value, seed):
    day, rules = crowded(seed, delayed=seed > 1)
    best = solved(day, rules).total_return
    monkeypatch.setattr(module, limit, value)
    schedule = solved(day, rules)
    assert play(NoWait(), [day], rules)[0].total_return <= schedule.total_return <= best + 1e-6
    assert (schedule.total_return if schedule.bound is None else schedule.bound) >= best - 1e-6


def test_ctrl_c_does_not_wait_for_highs(monkeypatch):
    def interrupted_run(highs):
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        solvers.append(highs)
        run(highs)

    day, rules = random_wider_day(0, 150, 70), Rules(c_w=1.0, c_detour=2.0, **ALL_CHOICES)
    solvers, run = [], mip.run
    monkeypatch.setattr(mip, "run", interrupted_run)
    monkeypatch.setattr(search.Search, "_narrow", keep_every_arc)
    monkeypatch.setattr(search, "BRANCH_ARCS", 10**6)
    monkeypatch.setattr(branching, "LEAF_ARCS", 10**6)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            solved(day, rules)
    finally:
        signal.signal(signal.SIGALRM, previous)
    solvers[0].wait()
    assert solvers[0].getModelStatus().name == "kInterrupt"
