"""Figures that set many configs side by side, with their intervals."""

import textwrap
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from platoonbench.reporting.style import DASHES, PAGE, SHARE, add_legend, colour_of, drawing

CARRIED = "s^Dv"  # markers for policies that were trained elsewhere


def _add_intervals(axes: Axes, rows: pd.DataFrame, column: str, labels: list[str]) -> None:
    for place, (_, row) in enumerate(rows.iterrows()):
        colour = colour_of(row["method"].split()[0])
        axes.plot(100 * row[[f"{column}_low", f"{column}_high"]].astype(float), (place, place), color=colour)
        axes.plot(100 * row[column], place, "o", color=colour, markersize=3.5)
    axes.set_yticks(range(len(rows)), [textwrap.fill(label, 62) for label in labels], fontsize=6.5)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(axis="x", color="#EEEEEE")


def draw_methods(overview: pd.DataFrame, stem: Path) -> None:
    """Every config on one arena. Those that earn under half of the optimum get a panel of their own."""
    parts = [rows for rows in (overview[overview["share"] >= 0.5], overview[overview["share"] < 0.5]) if len(rows)]
    with drawing(stem, PAGE, 0.5 * len(parts) + 0.21 * len(overview)) as figure:
        panels = figure.subplots(len(parts), squeeze=False, height_ratios=[len(rows) for rows in parts])[:, 0]
        for axes, rows in zip(panels, parts, strict=True):
            _add_intervals(axes, rows, "share", list(rows["method"]))
        panels[-1].set_xlabel(f"Test return{SHARE.removeprefix('Return')}, with 95% intervals")


def draw_attention(rows: pd.DataFrame, stem: Path) -> None:
    """Each reading of the attention block, against QMIX in the same setting."""
    sizes = [found for _, found in rows.groupby("trucks")]
    with drawing(stem, PAGE, 0.2 + 0.5 * len(sizes) + 0.24 * len(rows)) as figure:
        grid = figure.subplots(len(sizes), 2, sharey="row", squeeze=False, height_ratios=list(map(len, sizes)))
        for panels, found in zip(grid, sizes, strict=True):
            for axes, column, title in zip(panels, ("gain", "curve_gain"), ("test return", "curve area"), strict=True):
                axes.axvline(0, color=colour_of("qmix"), linewidth=0.8)
                _add_intervals(axes, found, column, list(found["method"]))
                axes.set_title(f"{found['trucks'].iloc[0]:,} trucks: {title}")
        for axes in grid[-1]:
            axes.set_xlabel("Gain over QMIX (points)")


def draw_scale(rows: pd.DataFrame, stem: Path) -> None:
    with drawing(stem, PAGE, 3.1) as figure:
        quality, speed = figure.subplots(1, 2)
        sources = sorted({label.split()[-1] for label in rows["method"] if " " in label})
        for label, found in rows.groupby("method", sort=False):
            name = str(label).split()[0]
            dashes, face = ("--", "white") if name != label else (DASHES.get(name, "-"), colour_of(name))
            line = {
                "color": colour_of(name),
                "linestyle": dashes,
                "marker": "o" if name == label else CARRIED[sources.index(str(label).split()[-1]) % len(CARRIED)],
                "markersize": 3,
                "markerfacecolor": face,
            }
            if name not in ("no_wait", "optimum"):
                quality.plot(found["trucks"], 100 * found["share"], label=label, **line)
                low, high = 100 * found["share_low"], 100 * found["share_high"]
                quality.vlines(found["trucks"], low, high, color=colour_of(name), linewidth=0.7)
                speed.plot(found["trucks"], found["decision_microseconds"], **line)
        sizes = sorted(set(rows["trucks"]))
        for axes, measure in ((quality, SHARE), (speed, "Time for a decision (microseconds)")):
            axes.set(xscale="log", xlabel="Trucks", ylabel=measure)
            axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
            axes.xaxis.set_minor_locator(NullLocator())
        speed.set_ylim(bottom=0)
        add_legend(figure, quality)
