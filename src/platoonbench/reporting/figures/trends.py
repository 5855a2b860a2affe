"""Every method against one quantity: the fleet's size, or a swept key."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from platoonbench.evaluation.comparison.across import Sweep, yardstick_of
from platoonbench.evaluation.names import CHOICES, ROLES, heading_of
from platoonbench.reporting.style import PAGE, add_legend, colour_of, dashes_of, new_figure, wrapped

MARKERS = "os^Dv<>"  # for the configs of one method
MOST_TICKS = 8


def draw_scale(rows: pd.DataFrame) -> Figure:
    figure = new_figure(PAGE, 2.6)
    quality, speed = figure.subplots(1, 2)
    rows = rows[~rows["name"].isin((ROLES["floor"], ROLES["yardstick"]))].sort_values("place", kind="stable")
    for points, line in _lines(rows):
        _add_line(quality, points["trucks"], points, "share", 100, line)
        speed.plot(points["trucks"], points["decision_microseconds"], **line)
    quality.set_ylabel(f"Return (% of {yardstick_of(rows)})")
    speed.set(ylabel="Time for a decision (microseconds)", ylim=(0, None))
    for axes in (quality, speed):
        _set_values(axes, "Trucks", sorted(set(rows["trucks"])))
    add_legend(figure, quality)
    return figure


def draw_sweep(sweep: Sweep) -> Figure:
    """Returns and shares. A method that the key does not touch is a level line."""
    figure = new_figure(PAGE, 2.6)
    returns, shares = figure.subplots(1, 2)
    rows = sweep.rows
    if sweep.key == "choices":
        rows = rows.assign(value=rows["value"].map(CHOICES.index))
    # A method with one point shows no trend, and is left to the table. The rule is shown wherever a learner is.
    lone = rows["value"].notna() & ~rows.duplicated("title", keep=False)
    for points, line in _lines(rows[~lone | rows["name"].isin((ROLES["rule"], ROLES["yardstick"]))]):
        # Shares leave out the two methods that only mark the ends of the range.
        ends = points["name"].iloc[0] in (ROLES["floor"], ROLES["yardstick"])
        if sweep.key == "choices":  # nothing lies between two choices, so a line must not cross one that was not run
            points = points.set_index("value", drop=False).reindex(sorted(set(rows["value"])))
        for axes, column, factor in ((returns, "return", 1), (shares, "share", 100))[: 1 if ends else 2]:
            if points["value"].isna().all():
                axes.axhline(factor * points[column].iloc[0], **line | {"marker": None, "linewidth": 0.8})
            else:
                _add_line(axes, points["value"], points, column, factor, line)
    returns.set_ylabel("Return (a day)")
    shares.set_ylabel(f"Return (% of {yardstick_of(rows)})")
    values = sorted(set(rows["value"].dropna()))
    for axes in (returns, shares):
        if sweep.key == "choices":
            axes.set_xticks(values, [wrapped(sweep.heading_of(CHOICES[place]), 14) for place in values])
        else:
            _set_values(axes, heading_of(sweep.key), values)
    figure.suptitle(wrapped(sweep.title, 120), fontsize=9)
    add_legend(figure, returns)
    return figure


def _lines(rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Each config's rows and style. A method's first config is filled, and its others hollow and dashed."""
    seen: Counter[str] = Counter()
    for title, points in rows.groupby("title", sort=False):
        name = points["name"].iloc[0]
        first, marker = not seen[name], MARKERS[seen[name] % len(MARKERS)]
        seen[name] += 1
        yield (
            points,
            {
                "label": title,
                "color": colour_of(name),
                "linestyle": dashes_of(name, bool(points["seeds"].notna().any())) if first else "--",
                "marker": marker,
                "markersize": 3,
                "markerfacecolor": colour_of(name) if first else "white",
            },
        )


def _add_line(
    axes: Axes, places: "pd.Series[Any]", points: pd.DataFrame, column: str, factor: float, line: dict[str, Any]
) -> None:
    axes.plot(places, factor * points[column], **line)
    if column == "share":  # intervals of a return show mostly how days differ, which all methods share
        axes.vlines(places, factor * points["share_low"], factor * points["share_high"], line["color"], linewidth=0.7)


def _set_values(axes: Axes, heading: str, values: list[float]) -> None:
    """A tick at each value, on a log scale where they span a factor of ten."""
    if values[0] > 0 and values[-1] >= 10 * values[0]:
        axes.set_xscale("log")
    ticks = values[:: 1 + (len(values) - 1) // MOST_TICKS]
    axes.set_xticks(ticks, [f"{value:,.6g}" for value in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(heading)
