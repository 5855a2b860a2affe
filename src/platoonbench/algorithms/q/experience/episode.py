"""One played day, as the ragged rows that a learner trains on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from platoonbench.algorithms.q.experience.credit import Transitions, credit
from platoonbench.algorithms.q.experience.neighbours import Neighbours, neighbours_of
from platoonbench.algorithms.q.inputs import inputs_of
from platoonbench.algorithms.q.kernels.histories import distinct_rows
from platoonbench.algorithms.q.settings import AlgoSettings, TrainSettings
from platoonbench.arrays import Bools, Floats, Ints, compiled, offsets_of
from platoonbench.world.protocols import DEPART, TRAVEL, WAIT, Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import Rules
from platoonbench.world.simulator import Simulator
from platoonbench.world.state import segment_spans


@dataclass(eq=False)
class Episode:
    """A row is one truck acting in one minute; rows come truck by truck. A step is the rows that are mixed together."""

    plan: Plan  # with its scenario, all that is needed to rebuild the episode
    inputs: Floats  # the distinct network inputs
    symbols: Ints  # by row: its index in `inputs`
    trucks: Ints  # by row
    steps: Ints  # by row
    actions: Ints  # by row
    legal: Bools  # by row and action
    changes: Ints  # to the state, step by step: a segment's index gains a truck, and its complement loses one
    change_counts: Ints  # by step
    transitions: Transitions
    neighbours: Neighbours | None  # only for self-attention
    targets: Floats | None = None  # by transition, while they hold


class _Rows(NamedTuple):
    trucks: Ints
    stages: Ints  # how many legs lie behind the truck
    minutes: Ints
    inputs: Floats
    actions: Ints
    legal: Bools


def play_episodes(
    scenarios: Sequence[Scenario],
    rules: Rules,
    algo: AlgoSettings,
    train: TrainSettings,
    choose: Callable[[Simulator], Bools | Ints],
) -> list[Episode]:
    """Play the days together. `choose` gives the acting trucks' actions, or whether they depart."""
    simulator = Simulator(scenarios, rules, rules.observation, every_minute=train.rows == "minutes")
    log: list[tuple[Any, ...]] = []
    while len(simulator.acting):
        seen, chosen = simulator.observe(), choose(simulator)
        log.append((seen.truck, simulator.stages, simulator.minutes, seen.values, seen.last_action, seen.legal, chosen))
        simulator.step(chosen)
    trucks, stages, minutes, values, last_actions, legal, actions = map(np.concatenate, zip(*log, strict=True))
    if actions.dtype == bool:
        actions = np.where(legal[:, TRAVEL], TRAVEL, np.where(actions | ~legal[:, WAIT], DEPART, WAIT))
    inputs, order = inputs_of(values, last_actions), trucks.argsort(kind="stable")

    first_trucks = offsets_of([len(scenario) for scenario in scenarios])
    episodes = []
    for number, rows in enumerate(np.split(order, trucks[order].searchsorted(first_trucks[1:-1]))):
        own_trucks = trucks[rows] - first_trucks[number]
        day_rows = _Rows(own_trucks, stages[rows], minutes[rows], inputs[rows], actions[rows], legal[rows])
        episodes.append(_episode(scenarios[number], simulator.schedule(number), day_rows, algo, train))
    return episodes


def _episode(announced: Scenario, schedule: Schedule, rows: _Rows, algo: AlgoSettings, train: TrainSettings) -> Episode:
    legs = schedule.scenario.offsets[rows.trucks] + rows.stages
    inputs, symbols = distinct_rows(rows.inputs)
    steps, step_minutes, transitions = credit(announced, schedule, legs, rows.minutes, algo, train)
    symbols, trucks, steps, actions = np.array((symbols, rows.trucks, steps, rows.actions), np.int32)
    changes = _state_changes(*segment_spans(schedule), offsets_of(np.bincount(step_minutes)))
    neighbours = neighbours_of(schedule, legs, rows.minutes) if algo.attention == "self" else None
    return Episode(
        schedule.plan, inputs, symbols, trucks, steps, actions, rows.legal, *changes, transitions, neighbours
    )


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
