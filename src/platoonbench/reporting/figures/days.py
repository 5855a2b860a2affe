"""What methods did, day by day: their returns, what those are made of, and when they wait."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from platoonbench.evaluation.arena import Arena, Method
from platoonbench.reporting.style import PAGE, add_legend, colour_of, line_of, new_figure, wrapped

PARTS = {
    "return": ("Return", "#0072B2"),
    "wait_cost": ("Cost of waits", "#E69F00"),
    "speed_cost": ("Cost of speeds", "#CC79A7"),
    "detour_cost": ("Cost of detours", "#555555"),
}
FEWEST_CASES = 5  # behind a point of the waiting figure


def draw_paired(learner: Method, baseline: Method, rule: Method | None, split: str) -> Figure:
    """The paper's Figs. 6 and 7, with each day's lead over the baseline below."""
    figure = new_figure(height=3)
    returns, gains = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    ours, theirs = learner.scores(split).mean(axis=0), baseline.scores(split).mean(axis=0)
    for method in filter(None, (baseline, rule, learner)):
        line = line_of(method) | {"linestyle": "-", "linewidth": 0.5}
        returns.plot(method.scores(split).mean(axis=0), marker=".", markersize=2.5, **line)
    ahead = ours > theirs + 1e-6
    lead = f"{learner.family_title} is ahead of {baseline.family_title} on {ahead.sum()} of {len(ours)} days"
    returns.set(ylabel="Return (a day)", title=wrapped(lead, 52))

    # Lines draw many times faster than as many bars.
    colours = [colour_of((learner if wins else baseline).name) for wins in ahead]
    gains.vlines(np.arange(len(ours)), 0, ours - theirs, colors=colours, linewidth=min(8, 150 / len(ours)))
    if rule:
        gains.plot(rule.scores(split)[0] - theirs, ".", color=colour_of(rule.name), markersize=2)
    gains.set(xlabel=f"Day of the {split} set", ylabel="Lead")
    gains.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    add_legend(figure, returns)
    return figure


def draw_profiles(arena: Arena, methods: Sequence[Method]) -> Figure:
    """For each share of a day's optimum, how many runs and days reach it."""
    optimum = arena.optimum(arena.split)[0]
    shares = [100 * (method.scores(arena.split)[:, optimum > 0] / optimum[optimum > 0]).ravel() for method in methods]
    levels = np.linspace(max(0, min(np.quantile(found, 0.02) for found in shares) - 2), 100, 300)
    figure = new_figure(height=2.2)
    axes = figure.add_subplot()
    for method, found in zip(methods, shares, strict=True):
        axes.plot(levels, 100 * (found >= levels[:, None] - 1e-6).mean(axis=1), **line_of(method))
    axes.set(xlabel=f"Return (% of {arena.yardstick})", ylabel=f"{arena.split.capitalize()} days at or above (%)")
    add_legend(figure, axes)
    return figure


def draw_parts(rows: pd.DataFrame) -> Figure:
    """Each method's savings as a bar: what it keeps, and what it pays for them."""
    figure = new_figure(PAGE, 0.6 + 0.19 * len(rows))
    axes = figure.add_subplot()
    start = np.zeros(len(rows))
    for part, (name, colour) in PARTS.items():
        if rows[part].any():
            # Every bar ends at the savings. Where the return is a loss, the costs begin left of zero.
            axes.barh(np.arange(len(rows)), rows[part].clip(lower=0), 0.7, start, color=colour, label=name)
            start = start + rows[part].to_numpy()
    axes.set_yticks(range(len(rows)), [wrapped(title, 60) for title in rows["title"]])
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Savings from platoons, split into the return and its costs (a day)")
    add_legend(figure, axes)
    return figure


def draw_habits(methods: Sequence[Method]) -> Figure:
    figure = new_figure(PAGE, 2.2)
    panels = figure.subplots(1, 2, sharey=True)
    for method in methods:
        offered, taken = method.measured("habits").sum(axis=0)
        for axes, cases, stayed in zip(panels, offered, taken, strict=True):
            enough = cases >= FEWEST_CASES
            axes.plot(1 + np.flatnonzero(enough), 100 * stayed[enough] / cases[enough], **line_of(method))
    for axes, title in zip(panels, ("Alone at the hub", "With a partner already there"), strict=True):
        axes.set(title=title, xlabel="Next partner due in (minutes, within budget)", ylim=(-4, 104))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 4, 5, 10]))
    panels[0].set_ylabel("Trucks that stay for it (%)")
    add_legend(figure, panels[0])
    return figure
