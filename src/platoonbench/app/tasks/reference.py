"""`task=reference`: solve an environment's scenario sets afresh, and compare with the optima that ship."""

import math
import time

from platoonbench.app.config import Job
from platoonbench.app.store.arenas import environment_of
from platoonbench.app.store.outputs import Outputs
from platoonbench.app.store.scoring import build_baseline
from platoonbench.errors import require
from platoonbench.evaluation.reference import key_of, packed, stored_plan
from platoonbench.files import identity_of, write_whole
from platoonbench.world.playing import follow
from platoonbench.world.protocols import Planner
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import SPLITS


def run(job: Job) -> None:
    require(
        job.config.baseline.get("stored") is False, "task=reference solves for the optimum, so leave baseline= out."
    )
    name, planner = _name_of(job), build_baseline(job.config.baseline)
    assert isinstance(planner, Planner)
    outputs = Outputs(job, name, job.out / "reference", [f"{name}.npz"])
    environment, rules, plans = environment_of(job.config), job.config.env, {}
    for split in SPLITS:
        days, started = environment.scenarios(split), time.process_time()
        fresh = follow([planner.plan(day, rules) for day in days], days, rules)
        seconds, same = time.process_time() - started, 0
        for day, schedule in zip(days, fresh, strict=True):
            shipped = stored_plan(day, rules)
            if shipped and _agree(stored := follow([shipped], [day], rules)[0], schedule):
                schedule, same = stored, same + 1  # of equally good schedules, the published one stays
            plans[key_of(day, rules)] = schedule.plan
        print(f"{name} {split}: {_described(fresh)}, {seconds / len(days):.2f} CPU s a day, {same} as shipped.")
    with outputs.draft() as draft:
        write_whole(draft / f"{name}.npz", packed(plans))
    print(f"The plans are in {outputs.written[0]}.")


def _name_of(job: Job) -> str:
    presets = [job.config.env.name, *(job.choices[group] for group in ("choices", "traffic"))]
    changes = {key: value for key, value in job.changes.items() if key != "baseline.stored"}
    return "-".join([*presets, identity_of(changes)[:8]] if changes else presets)


def _agree(one: Schedule, other: Schedule) -> bool:
    pairs = (one.total_return, other.total_return), (one.bound or 0, other.bound or 0)
    return all(math.isclose(*pair, abs_tol=1e-6) for pair in pairs)


def _described(schedules: list[Schedule]) -> str:
    earned = sum(day.total_return for day in schedules) / len(schedules)
    bound = sum(day.bound or day.total_return for day in schedules) / len(schedules)
    proven = sum(day.bound is None for day in schedules)
    return f"mean return {earned:,.2f} (bound {bound:,.2f}), {proven} of {len(schedules)} days proven"
