"""A time-space diagram: each truck's progress along one corridor."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MultipleLocator

from platoonbench.arrays import offsets_of
from platoonbench.readers.clock import clock_text
from platoonbench.reporting.style import PAGE, drawing
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule

ALONE, TOGETHER, WAITING = "#999999", "#0072B2", "#D55E00"
LONGEST_CORRIDOR = 5  # edges


def busiest_corridor(scenario: Scenario) -> list[int]:
    """The stretch of some truck's route that carries the most truck-minutes."""
    load = Counter(scenario.edges.tolist())
    routes = sorted({tuple(scenario.edges[first:end].tolist()) for first, end in pairwise(scenario.offsets)})
    stretches = (route[first : first + LONGEST_CORRIDOR] for route in routes for first in range(len(route)))
    return list(
        max(stretches, key=lambda edges: sum(load[edge] * scenario.network.edges[edge].minutes for edge in edges))
    )


def draw_time_space(schedules: Mapping[str, Schedule], corridor: Sequence[int], clock: int, stem: Path) -> None:
    with drawing(stem, PAGE, 0.6 + 2.1 * len(schedules)) as figure:
        panels = figure.subplots(len(schedules), sharex=True, squeeze=False)[:, 0]
        for axes, (label, schedule) in zip(panels, schedules.items(), strict=True):
            scenario, network = schedule.scenario, schedule.scenario.network
            along = offsets_of(network.minutes[list(corridor)])
            for edge, (start, end) in zip(corridor, pairwise(along), strict=True):
                for legs, colour in ((schedule.platoon == 1, ALONE), (schedule.platoon > 1, TOGETHER)):
                    departs = clock + np.unique(schedule.depart[legs & (scenario.edges == edge)])
                    lines = [[(minute, start), (minute + end - start, end)] for minute in departs]
                    axes.add_collection(
                        LineCollection(lines, colors=colour, linewidths=0.6 if colour == ALONE else 1.3)
                    )
                waiting = (scenario.edges == edge) & (schedule.waits > 0)
                times = clock + schedule.arrive[waiting], clock + schedule.depart[waiting]
                axes.hlines(np.full(waiting.sum(), start), *times, color=WAITING, linewidth=2.2)
            hubs = [network.tails[corridor[0]], *network.heads[list(corridor)]]
            axes.set_yticks(
                along, [f"{network.names[hub][:24]} ({at} min)" for hub, at in zip(hubs, along, strict=True)]
            )
            axes.grid(axis="y", color="#EEEEEE")
            axes.set(title=f"{label}: return {schedule.total_return:,.0f} on the whole network", axisbelow=True)
            axes.autoscale()
        tick = np.ptp(panels[-1].get_xlim()) / 9
        panels[-1].xaxis.set_major_locator(MultipleLocator(15 if tick < 15 else 60 * np.ceil(tick / 60)))
        panels[-1].xaxis.set_major_formatter(lambda minute, _: clock_text(max(0, round(minute))))
        panels[-1].set_xlabel("Clock time")
        keys = {"alone": ALONE, "in a platoon": TOGETHER, "waiting": WAITING}
        handles = [Line2D([], [], color=colour, label=name) for name, colour in keys.items()]
        figure.legend(handles=handles, loc="outside lower center", ncols=3)
