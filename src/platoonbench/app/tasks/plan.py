"""`task=plan`: a schedule for a user's own trips."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from platoonbench.app.config import Job
from platoonbench.app.store.folders import RECORD
from platoonbench.app.store.records import environment_of
from platoonbench.app.store.scoring import build_baseline
from platoonbench.app.store.tracking import log_files
from platoonbench.errors import require
from platoonbench.files import write_json, write_whole
from platoonbench.readers.trips import Timetable, read_trips
from platoonbench.reporting.plan import schedule_csv, summarise, summary_text
from platoonbench.world.playing import follow, play
from platoonbench.world.protocols import Method
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import MAX_HORIZON, Rules

CALENDAR_MINUTES = 20_000_000  # of all the days played at once


def run(job: Job) -> None:
    config, schedule_file = job.config, job.out / "schedule.csv"
    trips = Path(str(config.trips))
    require(trips.resolve() != schedule_file.resolve(), f"The plan would overwrite {trips}. Choose another out=.")
    require(not (job.out / RECORD).exists(), f"{job.out} is a run's folder. Choose another out=.")
    name, method = chosen_method(job)
    timetables = read_trips(trips, environment_of(config).network)
    schedules = play_to_the_end(method, timetables, config.env)
    unplanned = [follow([np.zeros_like(day.depart)], [day.scenario], day.rules)[0] for day in schedules]
    summary = summarise(name, schedules, unplanned, config.fuel)
    write_whole(schedule_file, schedule_csv(timetables, schedules))
    write_json(job.out / "summary.json", summary)
    print(f"{summary_text(summary)}\nThe schedule is in {schedule_file}.")
    if config.wandb.trips:
        log_files(job, [schedule_file], summary)


def chosen_method(job: Job) -> tuple[str, Method]:
    config = job.config
    if config.policy:
        policy = job.load_policy()
        return policy.origin.get("name", "policy"), policy
    return config.baseline["name"], build_baseline(config.baseline)


def play_to_the_end(method: Method, timetables: Sequence[Timetable], rules: Rules) -> list[Schedule]:
    """The horizon moves past the last trip, so that no truck is cut off."""
    scenarios = [timetable.scenario for timetable in timetables]
    slack = rules.w_bound if rules.hard_budget else rules.horizon
    rules = replace(rules, horizon=min(MAX_HORIZON, max(rules.horizon, *(day.latest_end(slack) for day in scenarios))))
    count = CALENDAR_MINUTES // rules.horizon
    schedules = [
        day for first in range(0, len(scenarios), count) for day in play(method, scenarios[first:][:count], rules)
    ]
    require(
        not any(schedule.truncated for schedule in schedules),
        "With env.hard_budget=false this method keeps some trucks waiting for ever, so it has no plan.",
    )
    return schedules
