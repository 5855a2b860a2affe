"""Letting a method of any kind play days to their end."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import numpy as np

from platoonbench.arrays import Ints, offsets_of
from platoonbench.errors import InputError, require
from platoonbench.world.choices import DEPART
from platoonbench.world.protocols import Dispatcher, Method, Plan, Planner, Policy
from platoonbench.world.scenario import Scenario, are_whole
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import Rules
from platoonbench.world.simulator import IllegalChoiceError, Simulator


def play(method: Method, scenarios: Sequence[Scenario], rules: Rules) -> list[Schedule]:
    """Each day as it went. Errors call the method by its `name`, or else by its class's."""
    rules, name = rules.read_only(), getattr(method, "name", type(method).__name__)
    with blaming(name):
        dispatches = isinstance(method, Dispatcher) and not all(scenario.certain for scenario in scenarios)
        if isinstance(method, Planner) and not dispatches:
            hindsight = getattr(method, "hindsight", False)
            plans = [method.plan(day if hindsight else day.as_announced(), rules) for day in scenarios]
            return _follow(plans, scenarios, rules)
        if isinstance(method, Dispatcher):
            return _dispatch(method, scenarios, rules)
        require(
            hasattr(method, "act") and hasattr(method, "observation"),
            f"{name} must subclass Policy or have a `plan` method.",
        )
        return _act(cast(Policy, method), scenarios, rules)


def follow(plans: Sequence[Plan | Ints], scenarios: Sequence[Scenario], rules: Rules) -> list[Schedule]:
    """Play the given plans, or waits by leg."""
    with blaming("The plan"):
        return _follow([plan if isinstance(plan, Plan) else Plan(plan) for plan in plans], scenarios, rules)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """An illegal choice becomes an error that says who made it."""
    try:
        yield
    except IllegalChoiceError as error:
        raise InputError(f"{name} {error}") from None


def joined_plans(plans: Sequence[Plan], scenarios: Sequence[Scenario]) -> Plan:
    """One plan for the trucks of all the days, with its actions and offsets."""
    return _joined(map(_checked, plans, scenarios))


def _act(policy: Policy, scenarios: Sequence[Scenario], rules: Rules) -> list[Schedule]:
    policy.reset(scenarios[0].network, rules, [len(scenario) for scenario in scenarios])
    simulator = Simulator(
        scenarios, rules, policy.observation, policy.every_minute, getattr(policy, "sees_moves", False)
    )
    note = getattr(policy, "note", None)
    while len(simulator.acting):
        seen = simulator.observe()
        choices = policy.act(seen)
        if note and seen.boards:
            simulator.notes[simulator.acting] = note(seen)
        simulator.step(choices)
    return simulator.schedules()


def _dispatch(dispatcher: Dispatcher, scenarios: Sequence[Scenario], rules: Rules) -> list[Schedule]:
    dispatcher.begin([scenario.as_announced() for scenario in scenarios], rules)
    simulator = Simulator(scenarios, rules, moves=False)
    while len(simulator.acting):
        simulator.step(dispatcher.dispatch(simulator.fleet()))
    return simulator.schedules()


def _follow(plans: Sequence[Plan], scenarios: Sequence[Scenario], rules: Rules) -> list[Schedule]:
    checked = [_checked(plan, scenario) for plan, scenario in zip(plans, scenarios, strict=True)]
    simulator, joined, schedules = Simulator(scenarios, rules, moves=False), _joined(checked), []
    while len(simulator.acting):
        simulator.step(simulator.actions_of(joined))
    for number, plan in enumerate(plans):
        schedules.append(simulator.schedule(number, plan.bound))
        _refuse_unless_followed(*checked[number], schedules[-1])
    return schedules


def _joined(checked: Iterable[tuple[Ints, Ints, Ints]]) -> Plan:
    waits, actions, sizes = map(np.concatenate, zip(*checked, strict=True))
    return Plan(waits, None, actions, offsets_of(sizes))


def _checked(plan: Plan, scenario: Scenario) -> tuple[Ints, Ints, Ints]:
    """The plan's waits and actions by leg, and each truck's number of legs."""
    if not isinstance(plan, Plan):
        raise IllegalChoiceError(f"must return a Plan, not {type(plan).__name__}.")
    sizes = np.diff(scenario.offsets if plan.offsets is None else plan.offsets)
    if len(sizes) != len(scenario) or sizes.min() < 1:
        raise IllegalChoiceError("must give offsets that leave each truck at least one leg.")
    waits = _whole_numbers(plan.waits, sizes.sum(), "a wait of 0 or more whole minutes")
    if plan.actions is None:
        return waits, np.full(len(waits), DEPART), sizes
    return waits, _whole_numbers(plan.actions, len(waits), "an action that departs", least=DEPART), sizes


def _whole_numbers(given: Ints, legs: int, what: str, least: int = 0) -> Ints:
    values = np.asarray(given)
    if not (values.shape == (legs,) and are_whole(values, least, 2**31)):
        raise IllegalChoiceError(f"must give each leg {what}.")
    return values.astype(np.int64, copy=False)


def _refuse_unless_followed(waits: Ints, actions: Ints, sizes: Ints, schedule: Schedule) -> None:
    """A truck with no choice is not asked, so a plan's last illegal choices show only here."""
    scenario = schedule.scenario
    if (misfits := np.diff(scenario.offsets) != sizes).any():
        if schedule.truncated:
            return
        raise IllegalChoiceError(f"gave truck {misfits.argmax()} legs that do not end at its destination.")
    differs = (schedule.platoon > 0) & ((schedule.waits != waits) | (schedule.action != actions))
    if differs.any():
        truck = scenario.trucks[differs.argmax()]
        limit = scenario.limits(schedule.rules)[truck]
        raise IllegalChoiceError(f"gave truck {truck} a wait or a move beyond its budget of {limit} minutes.")
