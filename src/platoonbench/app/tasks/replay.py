"""`task=replay`: one day under two methods, to watch."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from platoonbench.app.config import Config, Job, preset
from platoonbench.app.store.records import environment_of
from platoonbench.app.store.scoring import build_baseline
from platoonbench.app.tasks.plan import chosen_method, play_to_the_end
from platoonbench.errors import require
from platoonbench.files import write_whole
from platoonbench.readers.table import HubNames
from platoonbench.readers.trips import Timetable, read_trips
from platoonbench.reporting.animation import write_animation
from platoonbench.reporting.replay import replay_page
from platoonbench.reporting.time_space import busiest_corridor, draw_time_space
from platoonbench.world.network import Network


def run(job: Job) -> None:
    config = job.config
    timetable = _timetable(config)
    corridor = _corridor(config.corridor, timetable.scenario.network) or busiest_corridor(timetable.scenario)
    second = config.baseline if config.policy else preset(f"baseline={config.versus}")["baseline"]
    (name, method), other = chosen_method(job), second["name"]
    methods = {name: method, f"{other} (preset)" if other == name else other: build_baseline(second)}
    schedules = {label: play_to_the_end(shown, [timetable], config.env)[0] for label, shown in methods.items()}
    write_whole(job.out / "replay.html", replay_page(timetable, schedules))
    draw_time_space(schedules, corridor, timetable.clock, job.out / "time-space")
    if config.animation:
        write_animation(schedules, timetable.clock, job.out / "replay.gif")
    returns = ", ".join(f"{label} earns {schedule.total_return:,.1f}" for label, schedule in schedules.items())
    print(f"Scenario {timetable.name}: {returns}.\nOpen {job.out / 'replay.html'}; time-space.png is beside it.")


def _timetable(config: Config) -> Timetable:
    environment = environment_of(config)
    if config.trips:
        days = read_trips(Path(config.trips), environment.network)
    else:
        names = [str(truck) for truck in range(config.env.trucks)]
        days = [Timetable(str(number), names, day) for number, day in enumerate(environment.scenarios("test"))]
    found = [day for day in days if config.scenario in (None, day.name)]
    require(found, f"There is no scenario {config.scenario}: they run from {days[0].name} to {days[-1].name}.")
    return found[0]


def _corridor(names: list[str], network: Network) -> list[int]:
    """The quickest way through the named hubs."""
    known, edges = HubNames(network.hubs, network.aliases), []
    for start, end in pairwise(known.find(name, "corridor") for name in names):
        way, _ = network.routes(*np.array([[network.hub_number[start]], [network.hub_number[end]]]))
        require(len(way), f"corridor: no route leads from {start} to {end}.")
        edges += way.tolist()
    require(len(names) != 1, "corridor needs at least two hubs.")
    return edges
