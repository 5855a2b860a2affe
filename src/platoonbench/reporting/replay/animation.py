"""A small looping GIF of one day."""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from platoonbench.arrays import Floats, ranges
from platoonbench.envs.layout import layout
from platoonbench.files import write_whole
from platoonbench.readers.trips import Timetable
from platoonbench.reporting.map import draw_roads
from platoonbench.reporting.replay.kinds import ALONE, KINDS, TOGETHER, WAITING, driving_kinds
from platoonbench.reporting.style import styled
from platoonbench.world.schedule import Schedule

FRAMES = 120
FRAME_MILLISECONDS = 120
SHOWN_SHARE = 0.97  # of the minutes driven; the last few trucks are not worth the wait


def write_animation(timetable: Timetable, schedules: Mapping[str, Schedule], path: Path) -> None:
    points, frames = layout(timetable.scenario.network), []
    with styled():
        figure = Figure((3.1 * len(schedules), 3.7), dpi=120)
        canvas = FigureCanvasAgg(figure)
        figure.subplots_adjust(0, 0.07, 1, 0.92, 0)
        places = figure.subplots(1, len(schedules))
        panels = [_Panel(axes, points, *named) for axes, named in zip(places, schedules.items(), strict=True)]
        _add_key(figure, panels)

        # The roads and the key are drawn once, and each frame starts from a copy of them.
        canvas.draw()
        backdrop = canvas.copy_from_bbox(figure.bbox)
        for minute in _frame_minutes(next(iter(schedules.values()))):
            canvas.restore_region(backdrop)
            for panel in panels:
                panel.draw(minute, timetable.moment(int(minute)))
            frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())[..., :3]))
    palette, image = _palette(), io.BytesIO()
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(image, "GIF", save_all=True, append_images=rest, duration=FRAME_MILLISECONDS, loop=0, optimize=True)
    write_whole(path, image.getvalue())


class _Panel:
    def __init__(self, axes: Axes, points: Floats, label: str, schedule: Schedule) -> None:
        self.axes, self.label, self.schedule = axes, label, schedule
        network, edges = schedule.scenario.network, schedule.scenario.edges
        self.tails, self.heads = points[network.tails[edges]], points[network.heads[edges]]
        self.kinds, self.paid = driving_kinds(schedule), schedule.payments()
        draw_roads(axes, network, points, hubs="#BBBBBB")
        axes.margins(0.04)
        axes.set_adjustable("datalim")  # or one straight road would leave no room for its trucks
        self.dots = [
            axes.scatter([], [], 20, kind.colour, marker=kind.marker, linewidths=0, label=kind.words)
            for kind in KINDS.values()
        ]

    def draw(self, minute: float, clock: str) -> None:
        day = self.schedule
        progress = ((minute - day.depart) / (day.reach - day.depart)).clip(0)
        places = self.tails + (self.heads - self.tails) * progress[:, None]
        kinds = np.where(minute < day.depart, WAITING, self.kinds)
        sizes = np.select([kinds == ALONE, kinds == TOGETHER], [8, 11 * day.platoon], 32)
        for kind, dots in enumerate(self.dots):
            shown = (kinds == kind) & (day.arrive <= minute) & (progress < 1)
            dots.set(offsets=places[shown], sizes=sizes[shown])
            self.axes.draw_artist(dots)
        earned = self.paid.amount[self.paid.minute < minute].sum()
        self.axes.draw_artist(self.axes.set_title(f"{self.label}, {clock}, return {earned:z,.0f}", fontsize=10))


def _add_key(figure: Figure, panels: list[_Panel]) -> None:
    occurring = np.unique(np.concatenate([[ALONE, TOGETHER, WAITING], *(panel.kinds for panel in panels)]))
    handles = [panels[0].dots[kind] for kind in occurring]
    figure.legend(
        handles=handles, loc="lower center", ncols=len(handles), fontsize=9, handletextpad=0, columnspacing=0.8
    )


def _frame_minutes(schedule: Schedule) -> Floats:
    """Evenly spread over the minutes at which some truck is under way, so that empty nights are left out."""
    busy = ranges(schedule.arrive, schedule.reach - schedule.arrive)
    minutes = np.unique(busy[busy <= np.quantile(busy, SHOWN_SHARE)])
    steps = np.linspace(0, len(minutes) - 1, FRAMES)
    return np.asarray(minutes[steps.astype(int)] + steps % 1)


def _palette() -> Image.Image:
    """Each kind's colour and its half tone, and greys for roads and words."""
    colours = np.array([to_rgb(kind.colour) for kind in KINDS.values()])
    greys = np.linspace(0, 1, 8).repeat(3).reshape(-1, 3)
    palette = Image.new("P", (1, 1))
    palette.putpalette((255 * np.concatenate([colours, (1 + colours) / 2, greys])).round().astype(np.uint8).tobytes())
    return palette
