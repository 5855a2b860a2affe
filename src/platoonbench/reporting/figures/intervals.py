"""Figures that set many configs one under another, each with its interval."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from platoonbench.evaluation.arena import Arena
from platoonbench.reporting.style import PAGE, colour_of, new_figure, wrapped

NO_INTERVAL = "a hollow point is one seed"


def draw_methods(arena: Arena, overview: pd.DataFrame) -> Figure:
    """Every config on one arena. Those that earn under half of the optimum get a panel of their own."""
    rows = overview.assign(name=[method.name for method in arena.methods.values()])
    parts = [part for part in (rows[rows["share"] >= 0.5], rows[rows["share"] < 0.5]) if len(part)]
    labels = [[wrapped(title, 70) for title in part["title"]] for part in parts]
    heights = [len(found) * max(label.count("\n") + 1 for label in found) for found in labels]
    figure = new_figure(PAGE, 0.4 + 0.3 * len(parts) + 0.16 * sum(heights))
    panels = figure.subplots(len(parts), squeeze=False, height_ratios=heights)[:, 0]
    for axes, part, found in zip(panels, parts, labels, strict=True):
        _add_intervals(axes, part, "share")
        axes.set_yticks(range(len(part)), found)
    panels[0].set_title(wrapped(arena.title, 70))
    note = f"; {NO_INTERVAL}" if rows["seeds"].eq(1).any() else ""
    panels[-1].set_xlabel(f"{arena.split.capitalize()} return (% of {arena.yardstick}), with 95% intervals{note}")
    return figure


def draw_ablations(ablations: Sequence[tuple[str, pd.DataFrame]], split: str) -> Figure:
    """Each reading of the attention block against its control: a titled row of two panels for each setting."""
    heights = [len(rows) for _, rows in ablations]
    figure = new_figure(PAGE, 0.4 + 0.6 * len(heights) + 0.17 * sum(heights))
    grid = figure.subplots(len(heights), 2, squeeze=False, height_ratios=heights)
    for (scores, areas), (title, rows) in zip(grid, ablations, strict=True):
        for axes, column in ((scores, "gain"), (areas, "curve_gain")):
            axes.axvline(0, color="#888888", linewidth=0.8)
            _add_intervals(axes, rows, column)
        scores.set_yticks(range(len(rows)), rows["reading"])
        areas.set_yticks([])
        scores.set_title(title, loc="left")
    lone = any(rows["gain_low"].isna().any() for _, rows in ablations)
    grid[-1, 0].set_xlabel(f"Gain in {split} return (points)")
    grid[-1, 1].set_xlabel("Gain in curve area (points)")
    note = f"Against the same learner without attention, with 95% intervals{f'; {NO_INTERVAL}' if lone else ''}."
    figure.supxlabel(note, fontsize=8.5)
    return figure


def _add_intervals(axes: Axes, rows: pd.DataFrame, column: str) -> None:
    places, colours = np.arange(len(rows)), [colour_of(name) for name in rows["name"]]
    values, lows, highs = (100 * rows[f"{column}{end}"].to_numpy(float) for end in ("", "_low", "_high"))
    known = ~np.isnan(lows)
    axes.hlines(places[known], lows[known], highs[known], colors=list(np.array(colours)[known]))
    faces = np.where(known, colours, "white")
    axes.scatter(values, places, 14, list(faces), edgecolors=colours, linewidths=0.8, zorder=3)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="x", color="#EEEEEE")
    axes.set_axisbelow(True)
