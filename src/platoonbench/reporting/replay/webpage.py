"""One day under two methods, as a page that needs nothing but a browser."""

import json
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.envs.layout import layout
from platoonbench.readers.clock import DAY
from platoonbench.readers.trips import Timetable
from platoonbench.reporting.plan.convoys import convoy_numbers
from platoonbench.reporting.plan.summary import parts_text
from platoonbench.reporting.replay.differences import differences, earnings
from platoonbench.reporting.replay.kinds import KINDS, goes_round
from platoonbench.reporting.replay.names import hub_names, trip_names
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import Rules

PAGE = Path(__file__).parent / "page"
# The scripts share one scope, and each uses those before it as it starts.
SCRIPTS = (
    *("day", "text", "state", "marks", "labels", "camera", "annotations", "map"),
    *("details", "panel", "differences", "search", "controls"),
)


def replay_page(timetable: Timetable, schedules: Mapping[str, Schedule]) -> str:
    def text(name: str) -> str:
        return (PAGE / name).read_text("utf-8")

    data = json.dumps(_day(timetable, schedules), separators=(",", ":"))
    return Template(text("replay.html")).substitute(
        style=text("replay.css"),
        licence=text("vendor/LICENSE"),
        library=text("vendor/d3-zoom.min.js"),
        script="\n".join(text(f"scripts/{name}.js") for name in SCRIPTS),
        data=data.replace("<", "\\u003c"),  # with no "<" in it, no name can close the script element
    )


def _running_return(schedule: Schedule) -> tuple[Ints, Floats]:
    """Minute 0 and the minutes at which the return so far changes, and the return at each."""
    paid = schedule.payments()
    by_minute = np.bincount(paid.minute + 1, paid.amount, 1)
    minutes = np.union1d(0, np.flatnonzero(by_minute))
    return minutes, by_minute.cumsum()[minutes]


def _day(timetable: Timetable, schedules: Mapping[str, Schedule]) -> dict[str, Any]:
    scenario, network = timetable.scenario, timetable.scenario.network
    first, second = schedules.values()
    groups, gains, partings = differences(first, second)
    end = max(first.reach.max(), second.reach.max())
    midnights = range(-timetable.clock, end + 1, DAY)
    return {
        "name": timetable.name,
        "clock": timetable.clock,
        "dates": None if timetable.first_day is None else [timetable.day(minute) for minute in midnights],
        "meaning": _meaning(first.rules),
        "colours": {name: kind.colour for name, kind in KINDS.items()},
        "speed": first.rules.speed,
        "hubs": hub_names(network),
        "points": layout(network).round(5).tolist(),
        "tails": network.tails.tolist(),
        "heads": network.heads.tolist(),
        "trucks": trip_names(timetable),
        "starts": scenario.starts.tolist(),
        "usual": {"offsets": scenario.offsets.tolist(), "edges": scenario.edges.tolist()},
        "methods": [_method(label, schedule) for label, schedule in schedules.items()],
        "groups": groups,
        "gains": np.round(gains, 1).tolist(),
        "partings": partings.tolist(),
    }


def _method(label: str, schedule: Schedule) -> dict[str, Any]:
    paid_at, running = _running_return(schedule)
    arrays = {name: getattr(schedule, name) for name in ("arrive", "depart", "reach", "speed", "detour")} | {
        "offsets": schedule.scenario.offsets,
        "edges": schedule.scenario.edges,
        "held": schedule.delay,
        "round": goes_round(schedule).astype(int),
        "convoy": convoy_numbers(schedule),
        "earned": earnings(schedule).round(1),
        "paidAt": paid_at,
        "running": running.round(1),
    }
    return {"label": label, "parts": parts_text(schedule.parts)} | {
        name: part.tolist() for name, part in arrays.items()
    }


def _meaning(rules: Rules) -> str:
    costs = "waits" if rules.moves == 1 else "waits, changes of speed and detours"
    detours = f", and a minute's detour {rules.c_detour:g}" if rules.ways > 1 else ""
    return (
        f"is what platoons have saved in fuel so far, less the cost of {costs}. "
        f"A follower saves {rules.c_u:g} a minute; a minute's wait costs {rules.c_w:g}{detours}."
    )
