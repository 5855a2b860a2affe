"""`task=plan`: a schedule for a user's own trips."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from platoonbench.app.config import Job, preset
from platoonbench.app.store.folders import RECORD
from platoonbench.app.store.outputs import Outputs
from platoonbench.app.store.scoring import build_baseline
from platoonbench.app.store.tracking import log_files
from platoonbench.app.tasks.days import chosen_method, own_days, play_to_the_end, title_of, uses_hindsight
from platoonbench.errors import require
from platoonbench.files import write_for_spreadsheets, write_json
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.reporting.plan.summary import summarise, summary_text
from platoonbench.reporting.plan.tables import TABLES, plan_tables
from platoonbench.world.playing import follow
from platoonbench.world.protocols import Method, Planner
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule

SUMMARY = "summary.json"
MANY_TRIPS = 500
ROUNDING = 1e-6


def run(job: Job) -> None:
    config = job.config
    require(not (job.out / RECORD).exists(), f"{job.out} is a run's folder. Choose another out=.")
    outputs = Outputs(job, "plan", job.out, [*TABLES, SUMMARY])
    timetables = own_days(config)
    scenarios = [timetable.scenario for timetable in timetables]
    name, method = _planner(job, scenarios)

    trips = sum(map(len, scenarios))
    if isinstance(method, Planner) and trips > MANY_TRIPS:
        print(f"Planning {trips:,} trips can take minutes. A trained policy= takes seconds.", file=sys.stderr)
    played = play_to_the_end(method, scenarios, config.env)
    unplanned = [follow([np.zeros_like(day.edges)], [day], played[0].rules)[0] for day in scenarios]
    schedules = [_no_worse(planned, plain) for planned, plain in zip(played, unplanned, strict=True)]

    replaced = [day.name for day, kept, made in zip(timetables, schedules, played, strict=True) if kept is not made]
    summary = {
        "method": title_of(name, method, played),
        **summarise(schedules, unplanned, config.fuel),
        "no_wait_scenarios": replaced,
        "delayed": not all(day.certain for day in scenarios),
        "hindsight": uses_hindsight(method, played),
    }
    with outputs.draft() as draft:
        for table, text in plan_tables(timetables, schedules).items():
            write_for_spreadsheets(draft / table, text)
        write_json(draft / SUMMARY, summary)
    print(f"{summary_text(summary)}\nIn {job.out}: {', '.join(TABLES)} and {SUMMARY}.")
    if config.wandb.trips:
        log_files(job, outputs.written, summary, root=outputs.folder)


def _planner(job: Job, scenarios: Sequence[Scenario]) -> tuple[str, Method]:
    config = job.config
    tuned = any(key.startswith("baseline.") for key in job.changes)  # which is as good as naming it
    if config.under_delays and not (config.policy or tuned or all(day.certain for day in scenarios)):
        baseline = preset(f"baseline={config.under_delays}")["baseline"]
        return baseline["name"], build_baseline(baseline)
    name, method = chosen_method(job)
    if isinstance(method, TrainedPolicy):
        require(
            method.fits(scenarios[0].network),
            f"policy={config.policy} was trained on another network. Its observation does not show a road's length, "
            "so what it learned there does not carry over. Train it on this network, or leave out policy= to get "
            "the best plan.",
        )
    return name, method


def _no_worse(planned: Schedule, unplanned: Schedule) -> Schedule:
    loses = planned.total_return < unplanned.total_return - ROUNDING
    return replace(unplanned, bound=planned.bound) if loses else planned
