"""`task=replay`: one day under two methods, to watch."""

from itertools import pairwise

import numpy as np

from platoonbench.app.config import Config, Job, preset
from platoonbench.app.store.arenas import environment_of
from platoonbench.app.store.outputs import Outputs
from platoonbench.app.store.scoring import build_baseline
from platoonbench.app.tasks.days import chosen_method, own_days, play_to_the_end, title_of
from platoonbench.errors import require
from platoonbench.files import write_whole
from platoonbench.readers.names import HubNames
from platoonbench.readers.trips import Timetable
from platoonbench.reporting.replay.animation import write_animation
from platoonbench.reporting.replay.time_space import busiest_corridor, draw_time_space
from platoonbench.reporting.replay.webpage import replay_page
from platoonbench.world.network import Network
from platoonbench.world.schedule import Schedule

PAGE, DIAGRAM, ANIMATION = "replay.html", "time-space", "replay.gif"


def run(job: Job) -> None:
    config = job.config
    names = [PAGE, f"{DIAGRAM}.png", f"{DIAGRAM}.pdf", *([ANIMATION] if config.animation else [])]
    outputs = Outputs(job, "replay", job.out, names)
    timetable = _timetable(config)
    corridor = _corridor(config.corridor, timetable.scenario.network) or busiest_corridor(timetable.scenario)
    schedules = _both_schedules(job, timetable)
    with outputs.draft() as draft:
        write_whole(draft / PAGE, replay_page(timetable, schedules))
        draw_time_space(timetable, schedules, corridor, draft / DIAGRAM)
        if config.animation:
            write_animation(timetable, schedules, draft / ANIMATION)
    returns = ", ".join(f"{label} earns {schedule.total_return:,.1f}" for label, schedule in schedules.items())
    print(f"Scenario {timetable.name}: {returns}.\nOpen {job.out / PAGE}; {DIAGRAM}.png is beside it.")


def _both_schedules(job: Job, timetable: Timetable) -> dict[str, Schedule]:
    config = job.config
    second = config.baseline if config.policy else preset(f"baseline={config.versus}")["baseline"]
    schedules: dict[str, Schedule] = {}
    for name, method in (chosen_method(job), (second["name"], build_baseline(second))):
        played = play_to_the_end(method, [timetable.scenario], config.env)
        title = title_of(name, method, played)
        schedules[f"{title} (preset)" if title in schedules else title] = played[0]
    return schedules


def _timetable(config: Config) -> Timetable:
    if config.trips:
        days = own_days(config)
    else:
        names = [str(truck) for truck in range(config.env.trucks)]
        scenarios = environment_of(config).scenarios(config.split)
        days = [Timetable(str(number), names, day) for number, day in enumerate(scenarios)]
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
