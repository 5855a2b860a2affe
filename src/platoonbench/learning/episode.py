"""One played day, as the ragged rows that a learner trains on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, compiled, offsets_of
from platoonbench.learning.histories import distinct_rows
from platoonbench.learning.q_policy import inputs_of
from platoonbench.learning.settings import AlgoSettings, TrainSettings
from platoonbench.world.protocols import DEPART, TRAVEL, WAIT
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import Rules
from platoonbench.world.simulator import Simulator
from platoonbench.world.state import segment_spans


@dataclass(eq=False)
class Episode:
    """A row is one truck acting in one minute; rows come truck by truck. A step is a minute with a row.

    A transition is what gets a target: a step when a mixer joins the trucks' values, and otherwise a row.
    """

    waits: Ints  # by leg: with its scenario, all that is needed to rebuild the episode
    inputs: Floats  # the distinct network inputs
    symbols: Ints  # by row: its index in `inputs`
    trucks: Ints  # by row
    steps: Ints  # by row
    actions: Ints  # by row
    legal: Bools  # by row and action
    changes: Ints  # to the state, step by step: a segment's index gains a truck, and its complement loses one
    change_counts: Ints  # by step
    rewards: Floats  # by transition: scaled, and discounted to its minute
    discounts: Floats  # by transition: to the next one, or 0 at the end
    cut_off: Bools  # by transition: the horizon hides what follows, so it is only bootstrapped from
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
        log.append((seen.truck, simulator.minutes, seen.values, seen.last_action, seen.legal, departs))
        simulator.step(departs)
    trucks, minutes, values, last_actions, legal, departs = map(np.concatenate, zip(*log, strict=True))
    actions = np.where(legal[:, TRAVEL], TRAVEL, np.where(departs | ~legal[:, WAIT], DEPART, WAIT))
    inputs, order = inputs_of(values, last_actions), trucks.argsort(kind="stable")
    first_trucks = offsets_of([len(scenario) for scenario in scenarios])
    by_day = np.split(order, trucks[order].searchsorted(first_trucks[1:-1]))
    return [
        _episode(schedule, trucks[rows] - first, minutes[rows], inputs[rows], actions[rows], legal[rows], algo, train)
        for schedule, rows, first in zip(simulator.schedules(), by_day, first_trucks, strict=False)
    ]


def _episode(
    schedule: Schedule,
    trucks: Ints,
    minutes: Ints,
    inputs: Floats,
    actions: Ints,
    legal: Bools,
    algo: AlgoSettings,
    train: TrainSettings,
) -> Episode:
    inputs, symbols = distinct_rows(inputs)
    has_row = np.bincount(minutes) > 0
    step_minutes, steps_before = np.flatnonzero(has_row), offsets_of(has_row)
    changes, change_counts = _state_changes(*segment_spans(schedule), steps_before)
    owners, times = (np.zeros_like(step_minutes), step_minutes) if algo.mixer else (trucks, minutes)
    ends = np.append(owners[1:] != owners[:-1], True)
    unfinished = (schedule.platoon == 0) | (schedule.driven < schedule.scenario.minutes)
    hidden = schedule.truncated if algo.reward == "team" else np.isin(owners, schedule.scenario.trucks[unfinished])
    return Episode(
        schedule.waits,
        inputs,
        symbols.astype(np.int32),
        trucks.astype(np.int32),
        steps_before[minutes].astype(np.int32),
        actions.astype(np.int8),
        legal,
        changes,
        change_counts,
        rewards=(_rewards(schedule, owners, times, ends, algo, train) * train.reward_scale).astype(np.float32),
        discounts=np.where(ends, 0, train.gamma ** np.abs(np.diff(times, append=0))).astype(np.float32),
        cut_off=ends & hidden,
    )


def _rewards(
    schedule: Schedule, owners: Ints, times: Ints, ends: Bools, algo: AlgoSettings, train: TrainSettings
) -> Floats:
    """What is paid from each transition's minute until its owner's next one."""
    paid = schedule.payments(train.pay == "departure", contribution=algo.reward == "contribution")
    horizon = schedule.rules.horizon
    if algo.reward == "team":
        by_minute = np.bincount(paid.minute, paid.amount, horizon).astype(float)
        return _discounted_sums(by_minute, times, np.where(ends, horizon, np.roll(times, -1)), train.gamma)
    latest = np.searchsorted(owners * horizon + times, paid.truck * horizon + paid.minute, side="right") - 1
    return np.bincount(latest, paid.amount * train.gamma ** (paid.minute - times[latest]), len(times))


@compiled
def _discounted_sums(by_minute: Floats, firsts: Ints, ends: Ints, gamma: float) -> Floats:
    onward = np.zeros(len(by_minute) + 1)
    for minute in range(len(by_minute) - 1, -1, -1):
        onward[minute] = by_minute[minute] + gamma * onward[minute + 1]
    return onward[firsts] - gamma ** (ends - firsts).astype(np.float64) * onward[ends]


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
