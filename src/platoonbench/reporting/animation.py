"""A small looping GIF of one day."""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from platoonbench.envs.layout import layout
from platoonbench.files import write_whole
from platoonbench.readers.clock import clock_text
from platoonbench.reporting.map import draw_roads
from platoonbench.reporting.style import styled
from platoonbench.reporting.time_space import ALONE, TOGETHER, WAITING
from platoonbench.world.schedule import Schedule

FRAMES = 120


def write_animation(schedules: Mapping[str, Schedule], clock: int, path: Path) -> None:
    scenario = next(iter(schedules.values())).scenario
    points, frames = layout(scenario.network), []
    tails, heads = points[scenario.network.tails[scenario.edges]], points[scenario.network.heads[scenario.edges]]
    with styled():
        figure = Figure((2.9 * len(schedules), 3.2), dpi=110)
        canvas, panels = FigureCanvasAgg(figure), figure.subplots(1, len(schedules), squeeze=False)[0]
        figure.subplots_adjust(0, 0, 1, 0.92, 0)
        for axes in panels:
            draw_roads(axes, scenario.network, points, hubs="#BBBBBB")
        dots = [axes.scatter([], [], zorder=3, linewidths=0) for axes in panels]
        paid = [schedule.payments() for schedule in schedules.values()]
        for minute in np.linspace(
            scenario.starts.min(), np.quantile(scenario.earliest + scenario.minutes, 0.97), FRAMES
        ):
            for axes, trucks, so_far, (label, day) in zip(panels, dots, paid, schedules.items(), strict=True):
                progress = ((minute - day.depart) / scenario.minutes).clip(0)
                shown, waiting = (day.arrive <= minute) & (progress < 1), minute < day.depart
                trucks.set_offsets((tails + (heads - tails) * progress[:, None])[shown])
                trucks.set_color(np.where(waiting, WAITING, np.where(day.platoon > 1, TOGETHER, ALONE))[shown].tolist())
                trucks.set_sizes((11 * np.where(waiting, 2, day.platoon))[shown])
                earned = so_far.amount[so_far.minute < minute].sum()
                axes.set_title(f"{label}, {clock_text(clock + int(minute))}, return {earned:,.0f}")
            canvas.draw()
            frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())[..., :3]))
    palette, image = frames[FRAMES // 3].quantize(32, Image.Quantize.FASTOCTREE), io.BytesIO()
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(image, "GIF", save_all=True, append_images=rest, duration=100, loop=0, optimize=True)
    write_whole(path, image.getvalue())
