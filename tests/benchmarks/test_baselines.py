"""The optimum beside the plain form of its programme, and the baselines on days of every kind."""

import time

import numpy as np
import pytest
from platoonbench.baselines.best_response import BestResponse
from platoonbench.baselines.courses import courses_of
from platoonbench.baselines.optimum import Optimum
from platoonbench.baselines.solver.graph import Times, graph_of
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from worlds import ALL_CHOICES

from platoonbench.envs.environment import Environment
from platoonbench.world.playing import follow, play
from platoonbench.world.settings import EnvSettings

DELAYED = {"delay_rate": 0.5, "late_rate": 0.3, "horizon": 2000}


def days_of(count, **settings):
    environment = Environment(EnvSettings(**ALL_CHOICES, **settings))
    return [environment.scenario("validation", number) for number in range(count)], environment.settings


def timed(call):
    started = time.process_time()
    return call(), time.process_time() - started


def plain_optimum(day, rules):
    """A binary for each arc of each truck's states, and a continuous `used` for each slot, all given to HiGHS."""
    times, trucks = Times(day.starts.copy(), np.zeros((0, 0), np.int64)), np.arange(len(day))
    graph, _ = graph_of(courses_of(day, rules), times, trucks, rules.c_w, np.full(len(day), 10**9), 10**9)
    arcs, slots, moves = np.arange(len(graph.cost)), graph.slot_numbers(), graph.fee > 0
    ends = np.concatenate((graph.source, graph.target))
    flows = sparse.csr_array((np.repeat([1.0, -1.0], len(arcs)), (ends, np.tile(arcs, 2))))
    supply = np.zeros(graph.states())
    supply[2 * trucks], supply[2 * trucks + 1] = 1, -1
    uses, used = sparse.eye_array(len(arcs), format="csr")[moves], sparse.eye_array(slots[-1] + 1, format="csr")
    rows = sparse.block_array([[flows, None], [uses, -used[slots[moves]]]])
    low, high = np.append(supply, np.full(moves.sum(), -np.inf)), np.append(supply, np.zeros(moves.sum()))
    cost = np.append(graph.cost, graph.fee[graph.slot_starts()[:-1]])
    whole = np.arange(len(cost)) < len(arcs)
    constraints = LinearConstraint(rows, low, high)
    return -milp(cost, constraints=constraints, integrality=whole, bounds=Bounds(0, 1), options={"mip_rel_gap": 0}).fun


@pytest.fixture(scope="module")
def optimum():
    method = Optimum(stored=False)
    play(method, *days_of(1))  # loads the compiled code
    return method


def test_the_optimum_beside_the_plain_form(benchmark, note, optimum):
    days, rules = days_of(3)
    plain, plain_seconds = timed(lambda: [plain_optimum(day, rules) for day in days])
    schedules, seconds = timed(lambda: benchmark.pedantic(play, (optimum, days, rules)))
    assert [schedule.total_return for schedule in schedules] == pytest.approx(plain)
    note(f"Optimum, choices=all: {seconds / 3:.2f} s a day; the plain form takes {plain_seconds / 3:.1f} s.")


@pytest.mark.parametrize(("settings", "gap"), [(DELAYED, 0.01), ({"trucks": 1000}, 0.05)], ids=["delayed", "1000"])
def test_the_optimum_on_harder_days(benchmark, note, peak_memory, optimum, settings, gap):
    (day,), rules = days_of(1, **settings)
    plan, seconds = timed(lambda: benchmark.pedantic(optimum.plan, (day, rules)))
    earned = follow([plan], [day], rules)[0].total_return
    found = 1 - earned / (plan.bound or earned)
    assert found <= gap
    memory = peak_memory(lambda: optimum.plan(day, rules))
    note(f"Optimum, choices=all, {settings}: {found:.2%} from its bound, {seconds:.1f} s, {memory / 1e6:.0f} MB.")


@pytest.mark.parametrize("settings", [{}, DELAYED, {"trucks": 1000}], ids=["certain", "delayed", "1000"])
def test_nash(benchmark, note, settings):
    days, rules = days_of(8, **settings)
    play(BestResponse(), days[:1], rules)
    _, seconds = timed(lambda: benchmark.pedantic(play, (BestResponse(), days, rules)))
    _, alone = timed(lambda: play(BestResponse(), days[:1], rules))
    note(f"Nash, choices=all, {settings}: {seconds / 8 * 1e3:.0f} ms a day, or {alone * 1e3:.0f} ms for one alone.")
