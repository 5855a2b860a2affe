"""One played day, as the ragged rows that a learner trains on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from platoonbench.algorithms.q.credit import Transitions, credit
from platoonbench.algorithms.q.kernels.histories import distinct_rows
from platoonbench.algorithms.q.policy import inputs_of
from platoonbench.algorithms.q.settings import AlgoSettings, TrainSettings
from platoonbench.arrays import Bools, Floats, Ints, compiled, offsets_of
from platoonbench.world.protocols import DEPART, TRAVEL, WAIT
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import Rules
from platoonbench.world.simulator import Simulator
from platoonbench.world.state import segment_spans


@dataclass(eq=False)
class Episode:
    """A row is one truck acting in one minute; rows come truck by truck. A step is the rows that are mixed together."""

    waits: Ints  # by leg: with its scenario, all that is needed to rebuild the episode
    inputs: Floats  # the distinct network inputs
    symbols: Ints  # by row: its index in `inputs`
    trucks: Ints  # by row
    steps: Ints  # by row
    actions: Ints  # by row
    legal: Bools  # by row and action
    changes: Ints  # to the state, step by step: a segment's index gains a truck, and its complement loses one
    change_counts: Ints  # by step
    transitions: Transitions
    targets: Floats | None = None  # by transition, while they hold


def play_episodes(
    scenarios: Sequence[Scenario],
    rules: Rules,
    algo: AlgoSettings,
    train: TrainSettings,
    choose: Callable[[Simulator], Bools],
) -> list[Episode]:
    simulator = Simulator(scenarios, rules, rules.observation, every_minute=train.rows == "minutes")
    log: list[tuple[Any, ...]] = []
    while len(simulator.acting):
        seen, departs = simulator.observe(), choose(simulator)
        log.append((simulator.legs, simulator.minutes, seen.values, seen.last_action, seen.legal, departs))
        simulator.step(departs)
    legs, minutes, values, last_actions, legal, departs = map(np.concatenate, zip(*log, strict=True))
    actions = np.where(legal[:, TRAVEL], TRAVEL, np.where(departs | ~legal[:, WAIT], DEPART, WAIT))
    inputs, order = inputs_of(values, last_actions), legs.argsort(kind="stable")
    first_legs = offsets_of([len(scenario.edges) for scenario in scenarios])
    by_day = np.split(order, legs[order].searchsorted(first_legs[1:-1]))
    return [
        _episode(schedule, legs[rows] - first, minutes[rows], inputs[rows], actions[rows], legal[rows], algo, train)
        for schedule, rows, first in zip(simulator.schedules(), by_day, first_legs, strict=False)
    ]


def _episode(
    schedule: Schedule,
    legs: Ints,
    minutes: Ints,
    inputs: Floats,
    actions: Ints,
    legal: Bools,
    algo: AlgoSettings,
    train: TrainSettings,
) -> Episode:
    inputs, symbols = distinct_rows(inputs)
    steps, step_minutes, transitions = credit(schedule, legs, minutes, algo, train)
    symbols, trucks, steps, actions = np.array((symbols, schedule.scenario.trucks[legs], steps, actions), np.int32)
    changes = _state_changes(*segment_spans(schedule), offsets_of(np.bincount(step_minutes)))
    return Episode(schedule.waits, inputs, symbols, trucks, steps, actions, legal, *changes, transitions)


@compiled
def _state_changes(segments: Ints, firsts: Ints, ends: Ints, steps_before: Ints) -> tuple[Ints, Ints]:
    """Sort the starts and ends of stays by the first step that sees them."""
    steps, last = steps_before[-1], len(steps_before) - 1
    enters, leaves = steps_before[np.minimum(firsts, last)], steps_before[np.minimum(ends, last)]
    seen = np.flatnonzero(enters < leaves)
    counts = np.bincount(np.concatenate((enters[seen], leaves[seen])), minlength=steps + 1)
    changes, free = np.empty(2 * len(seen), np.int32), counts.cumsum() - counts
    for stay in seen:
        changes[free[enters[stay]]], changes[free[leaves[stay]]] = segments[stay], ~segments[stay]
        free[enters[stay]] += 1
        free[leaves[stay]] += 1
    return changes[: counts[:steps].sum()].copy(), counts[:steps]
