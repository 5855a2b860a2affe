"""A time-space diagram: each truck's progress along one corridor."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MultipleLocator

from platoonbench.arrays import offsets_of
from platoonbench.readers.trips import Timetable
from platoonbench.reporting.replay.kinds import ALONE, KINDS, TOGETHER, WAITING, driving_kinds
from platoonbench.reporting.replay.names import hub_names
from platoonbench.reporting.style import PAGE, drawing
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule

LONGEST_CORRIDOR = 5  # edges


def busiest_corridor(scenario: Scenario) -> list[int]:
    """The stretch of some truck's route that carries the most truck-minutes."""
    load = Counter(scenario.edges.tolist())
    routes = sorted({tuple(scenario.edges[first:end].tolist()) for first, end in pairwise(scenario.offsets)})
    stretches = (route[first : first + LONGEST_CORRIDOR] for route in routes for first in range(len(route)))
    return list(
        max(stretches, key=lambda edges: sum(load[edge] * scenario.network.edges[edge].minutes for edge in edges))
    )


def draw_time_space(
    timetable: Timetable, schedules: Mapping[str, Schedule], corridor: Sequence[int], stem: Path
) -> None:
    network, clock = timetable.scenario.network, timetable.clock
    names, along = hub_names(network), offsets_of(network.minutes[list(corridor)])
    hubs = [network.tails[corridor[0]], *network.heads[list(corridor)]]
    with drawing(stem, PAGE, 0.6 + 2.1 * len(schedules)) as figure:
        panels = figure.subplots(len(schedules), sharex=True, squeeze=False)[:, 0]
        drawn = {ALONE, TOGETHER, WAITING}
        for axes, (label, schedule) in zip(panels, schedules.items(), strict=True):
            for edge, (start, end) in zip(corridor, pairwise(along), strict=True):
                drawn |= _draw_edge(axes, schedule, edge, (start, end), clock)
            axes.set_yticks(along, [f"{names[hub][:24]} ({at} min)" for hub, at in zip(hubs, along, strict=True)])
            axes.grid(axis="y", color="#EEEEEE")
            axes.set(title=f"{label}: return {schedule.total_return:,.0f} on the whole network", axisbelow=True)
            axes.autoscale()
        tick = np.ptp(panels[-1].get_xlim()) / 9
        panels[-1].xaxis.set_major_locator(MultipleLocator(15 if tick < 15 else 60 * np.ceil(tick / 60)))
        panels[-1].xaxis.set_major_formatter(
            lambda minute, _: "\n".join(timetable.moment(max(0, round(minute)) - clock).rsplit(" ", 1))
        )
        panels[-1].set_xlabel("Clock time")
        keys = [kind for number, kind in enumerate(KINDS.values()) if number in drawn]
        handles = [Line2D([], [], color=kind.colour, label=kind.words) for kind in keys]
        figure.legend(handles=handles, loc="outside lower center", ncols=len(keys))


def _draw_edge(axes: Axes, schedule: Schedule, edge: int, span: tuple[int, int], clock: int) -> set[int]:
    """The legs on one edge, which lies at `span` along the corridor. Returns the kinds that were drawn."""
    start, end = span
    on_edge, kinds = schedule.scenario.edges == edge, driving_kinds(schedule)
    times = clock + np.stack([schedule.depart, schedule.reach], axis=1)
    for number, kind in enumerate(KINDS.values()):
        drives = np.unique(times[on_edge & (kinds == number)], axis=0)
        lines = [[(depart, start), (reach, end)] for depart, reach in drives]
        axes.add_collection(LineCollection(lines, colors=kind.colour, linewidths=0.6 if number == ALONE else 1.3))
    waiting = on_edge & (schedule.waits > 0)
    waits = clock + schedule.arrive[waiting], clock + schedule.depart[waiting]
    axes.hlines(np.full(waiting.sum(), start), *waits, color=KINDS["waiting"].colour, linewidth=2.2)
    return set(kinds[on_edge].tolist())
