import numpy as np
import pytest
from platoonbench.baselines.best_response import BestResponse
from platoonbench.baselines.no_wait import NoWait
from platoonbench.baselines.optimum import Optimum
from platoonbench.baselines.threshold import Threshold
from worlds import CASES, TRACED_CASES, departs_after, load_case

from platoonbench.world.playing import follow, play
from platoonbench.world.protocols import DEPART
from platoonbench.world.simulator import Simulator
from platoonbench.world.state import state_at

BASELINES = {"no_wait": NoWait, "threshold": Threshold, "nash": BestResponse, "optimum": Optimum}


@pytest.mark.parametrize("name", CASES)
def test_return_of_given_waits(name):
    case = load_case(name, hard_budget=False)
    (schedule,) = follow([case.waits], [case.scenario], case.rules)
    assert schedule.total_return == pytest.approx(case.answers["return"], abs=1e-6)
    assert schedule.waits.tolist() == case.waits.tolist()


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("baseline", BASELINES)
def test_baseline_return(name, baseline):
    case = load_case(name)
    (schedule,) = play(BASELINES[baseline](), [case.scenario], case.rules)
    assert schedule.total_return == pytest.approx(case.answers[f"{baseline}_return"], abs=1e-6)


@pytest.mark.parametrize("name", TRACED_CASES)
@pytest.mark.parametrize("every_minute", [False, True])
def test_observations_of_each_minute(name, every_minute):
    case = load_case(name, hard_budget=False)
    simulator, found = Simulator([case.scenario], case.rules, every_minute=every_minute), {}
    while len(simulator.acting):
        seen = simulator.observe()
        at_hub = seen.legal[:, DEPART]
        assert not seen.values[~at_hub].any()
        for truck, values in zip(seen.truck[at_hub], seen.values[at_hub], strict=True):
            found.setdefault(simulator.minutes[0], {})[str(truck)] = values.tolist()
        simulator.step(departs_after(simulator, case.waits))
    assert found == {row["minute"]: row["observations"] for row in case.answers["trace"] if row["observations"]}


@pytest.mark.parametrize("name", TRACED_CASES)
def test_state_and_rewards_of_each_minute(name):
    case = load_case(name, hard_budget=False)
    (schedule,) = follow([case.waits], [case.scenario], case.rules)
    paid, edges = schedule.payments(), case.scenario.network.edges
    assert paid.minute.max(initial=0) <= case.answers["trace"][-1]["minute"]
    for row in case.answers["trace"]:
        counts = state_at(schedule, row["minute"]).reshape(len(edges), -1)
        state = [[*edges[edge][:2], part + 1, counts[edge, part]] for edge, part in np.argwhere(counts)]
        assert state == sorted(row["state"])
        now = paid.minute == row["minute"]
        rewards = np.bincount(case.scenario.trucks[paid.leg[now]], paid.amount[now], len(case.scenario))
        assert rewards == pytest.approx(row["rewards"], abs=1e-6)
