"""What `task=plan` and `task=replay` share: a user's days, the method, and playing every trip to its end."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from platoonbench.app.config import Config, Job
from platoonbench.app.store.arenas import environment_of
from platoonbench.app.store.scoring import build_baseline
from platoonbench.errors import require
from platoonbench.readers.trips import Timetable, read_trips
from platoonbench.world.playing import play
from platoonbench.world.protocols import Method
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import MAX_HORIZON, Rules
from platoonbench.world.traffic import with_traffic

CALENDAR_MINUTES = 20_000_000  # of all the days played at once


def own_days(config: Config) -> list[Timetable]:
    """The days of the trips file. Delays that it does not record are drawn, if `traffic` has any."""
    days = read_trips(Path(str(config.trips)), environment_of(config).network, config.env.delays)
    require(
        config.env.hard_budget or all(day.scenario.budgets is None for day in days),
        f"With env.hard_budget=false, trips could wait past their own limits in {config.trips}. Leave it true.",
    )
    return [
        replace(day, scenario=with_traffic(day.scenario, config.env, (config.seed, number)))
        for number, day in enumerate(days)
    ]


def chosen_method(job: Job) -> tuple[str, Method]:
    if job.config.policy:
        policy = job.load_policy()
        return policy.origin.get("name", "policy"), policy
    return job.config.baseline["name"], build_baseline(job.config.baseline)


def play_to_the_end(method: Method, scenarios: Sequence[Scenario], rules: Rules) -> list[Schedule]:
    """The horizon moves past the last trip, so that no truck is cut off."""
    slack = rules.w_bound if rules.hard_budget else rules.horizon
    end = max(day.latest_end(slack) + _delays_off_route(day, rules) for day in scenarios)
    rules = replace(rules, horizon=min(MAX_HORIZON, max(rules.horizon, end)))
    count = CALENDAR_MINUTES // rules.horizon
    schedules = [
        day for first in range(0, len(scenarios), count) for day in play(method, scenarios[first:][:count], rules)
    ]
    require(
        not any(schedule.truncated for schedule in schedules),
        "With env.hard_budget=false this method keeps some trucks waiting for ever, so it has no plan.",
    )
    return schedules


def _delays_off_route(day: Scenario, rules: Rules) -> int:
    """The most that a truck could be held up on other ways, which leave each hub once at most."""
    if day.delays is None or rules.ways == 1:
        return 0
    worst = np.zeros(len(day.network.hubs), np.int64)
    np.maximum.at(worst, day.network.tails, day.delays.max(axis=0, initial=0))
    return int(worst.sum())


def uses_hindsight(method: Method, schedules: Sequence[Schedule]) -> bool:
    return getattr(method, "hindsight", False) and not all(day.scenario.certain for day in schedules)


def title_of(name: str, method: Method, schedules: Sequence[Schedule]) -> str:
    """The method's name, unless that would claim more than these schedules bear out."""
    if name == "optimum" and any(day.bound is not None for day in schedules):
        name = "best found"
    return f"{name} in hindsight" if uses_hindsight(method, schedules) else name
