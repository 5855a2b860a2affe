"""One day under two methods, as a page that needs nothing but a browser."""

import json
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from platoonbench.envs.layout import layout
from platoonbench.readers.trips import Timetable
from platoonbench.world.schedule import Schedule

PAGE = Path(__file__).parent / "page"


def replay_page(timetable: Timetable, schedules: Mapping[str, Schedule]) -> str:
    scenario, network = timetable.scenario, timetable.scenario.network
    day = {
        "name": timetable.name,
        "clock": timetable.clock,
        "hubs": network.names,
        "points": layout(network).round(5).tolist(),
        "tails": network.tails.tolist(),
        "heads": network.heads.tolist(),
        "trucks": timetable.trucks,
        "offsets": scenario.offsets.tolist(),
        "edges": scenario.edges.tolist(),
        "minutes": scenario.minutes.tolist(),
        "methods": [_method(label, schedule) for label, schedule in schedules.items()],
    }
    style, script, page = ((PAGE / f"replay.{kind}").read_text("utf-8") for kind in ("css", "js", "html"))
    # With no "<" in it, no name can close the script element.
    data = json.dumps(day, separators=(",", ":")).replace("<", "\\u003c")
    return Template(page).substitute(style=style, script=script, data=data)


def _method(label: str, schedule: Schedule) -> dict[str, Any]:
    paid, scenario = schedule.payments(), schedule.scenario
    end = int((schedule.depart + scenario.minutes).max())
    return {
        "label": label,
        "arrive": schedule.arrive.tolist(),
        "depart": schedule.depart.tolist(),
        "platoon": schedule.platoon.tolist(),
        "earned": np.bincount(scenario.trucks[paid.leg], paid.amount, len(scenario)).round(1).tolist(),
        "running": np.bincount(paid.minute + 1, paid.amount, end + 1).cumsum().round(1).tolist(),
    }
