"""A decision depends on nothing beyond the truck's own hub."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from learners import ALGOS, crowded, untrained
from worlds import SEEDS, departs_after, random_day

from platoonbench.arrays import offsets_of
from platoonbench.world.scenario import Scenario
from platoonbench.world.simulator import Simulator

KINDS = {"paper": ("aqmix", "paper"), "rich": ("iql", "rich"), "messages": ("lookahead", "paper")}


@cache
def policy_and_rules(kind):
    algo, observation = KINDS[kind]
    learner = untrained(crowded(observation=observation), ALGOS[algo], {}).learner
    rng = np.random.default_rng(0)
    weights = {name: (w + rng.normal(0, 0.3, w.shape)).astype(w.dtype) for name, w in learner.weights().items()}
    return learner.policy(weights), learner.environment.settings


def choices_of_first_truck(kind, day, waits):
    """What truck 0 would choose at its origin, and all that it is shown there, while everyone follows `waits`."""
    policy, rules = policy_and_rules(kind)
    policy.reset(day.network, rules, [len(day)])
    simulator, found = Simulator([day], rules, policy.observation), []
    while len(simulator.acting):
        seen = simulator.observe()
        departs = policy.act(seen)
        for row in np.flatnonzero(simulator.legs == 0):
            found.append((departs[row], seen.values[row].tolist(), seen.budget[row]))
            if seen.messages:
                board = seen.messages.offsets.searchsorted(seen.messages.own[row], side="right") - 1
                told = slice(*seen.messages.offsets[board : board + 2])
                found.append([part[told].tolist() for part in seen.messages[2:5]])
        simulator.step(departs_after(simulator, waits))
    return found


@pytest.mark.parametrize("kind", KINDS)
@given(seed=SEEDS)
def test_trucks_that_are_not_at_or_due_at_the_hub_change_nothing(kind, seed):
    day = random_day(seed, trucks=30)
    waits = np.random.default_rng(seed).choice([0, 1, 4], len(day.edges))
    waits[0] = 12
    # Keep the trucks that tell truck 0's origin anything before it leaves: those that start there or set off for it.
    departs = day.earliest + day.running_total(waits)
    told = np.where(np.isin(np.arange(len(waits)), day.offsets), 0, np.roll(departs, 1) + 1)
    local = (day.network.tails[day.edges] == day.network.tails[day.edges[0]]) & (told <= departs[0])
    trucks = np.unique(day.trucks[local])
    legs = np.isin(day.trucks, trucks)
    fewer = Scenario(day.network, day.starts[trucks], offsets_of(np.diff(day.offsets)[trucks]), day.edges[legs])
    assert len(fewer) < len(day)
    assert choices_of_first_truck(kind, fewer, waits[legs]) == choices_of_first_truck(kind, day, waits)
