"""Figures of what learners did: their curves, their days against a baseline, and their habits."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from platoonbench.evaluation.study import Arena, Method
from platoonbench.reporting.style import PAGE, SHARE, add_legend, colour_of, drawing, line_of


def _add_curve(axes: Axes, method: Method, factor: float) -> None:
    """The mean over seeds, in a band from the worst seed to the best."""
    updates, returns = method.curves()
    axes.plot(updates, returns.mean(axis=0) * factor, **line_of(method))
    band = returns.min(axis=0) * factor, returns.max(axis=0) * factor
    axes.fill_between(updates, *band, color=colour_of(method.name), alpha=0.18, linewidth=0)
    axes.set_xlabel("Updates")


def _add_levels(axes: Axes, arena: Arena, factor: float) -> None:
    for baseline in arena.main_methods():
        if not baseline.learned and baseline.name not in ("team", "hub_plan"):
            axes.axhline(baseline.scores("train").mean() * factor, linewidth=0.8, **line_of(baseline))


def draw_training(arena: Arena, learner: Method, stem: Path) -> None:
    """The paper's Fig. 5."""
    with drawing(stem, height=2.9) as figure:
        axes = figure.add_subplot()
        _add_curve(axes, learner, 1)
        _add_levels(axes, arena, 1)
        levels = [method.scores("train").mean() for method in arena.main_methods()]
        low, top = min(0, *levels, learner.curves()[1][:, -1].min()), max(1, *levels)
        axes.set_ylim(low - 0.06 * (top - low), top + 0.04 * (top - low))  # untrained networks can lose far more
        seeds = len(learner.runs)
        axes.set_title("One seed" if seeds == 1 else f"Mean and range of {seeds} seeds")
        axes.set_ylabel("Mean return on the train set (a day)")
        add_legend(figure, axes)


def draw_learning(arena: Arena, learners: list[Method], stem: Path) -> None:
    with drawing(stem, PAGE, 2.8) as figure:
        whole, close = figure.subplots(1, 2)
        factor = 100 / (arena.optimum("train").mean() or 1)
        finals = [learner.curves()[1][:, -1].mean() * factor for learner in learners]
        for axes, lowest, title in (
            (whole, -5, "Mean and range of seeds"),
            (close, min(finals) - 8, "The top, enlarged"),
        ):
            for learner in learners:
                _add_curve(axes, learner, factor)
            _add_levels(axes, arena, factor)
            axes.set(ylim=(lowest, 101), ylabel="Train return (% of optimum)", title=title)
        add_legend(figure, whole)


def draw_paired(learner: Method, baseline: Method, split: str, stem: Path) -> None:
    """The paper's Figs. 6 and 7, with the difference below."""
    ours, theirs = learner.scores(split).mean(axis=0), baseline.scores(split)[0]
    with drawing(stem, height=3.3) as figure:
        returns, gains = figure.subplots(2, sharex=True, height_ratios=(2, 1))
        for method, scores in ((baseline, theirs), (learner, ours)):
            returns.plot(scores, ".-", color=colour_of(method.name), label=method.label, linewidth=0.5, markersize=2.5)
        ahead = ours > theirs + 1e-6
        returns.set(ylabel="Return (a day)", title=f"{learner.name} is ahead in {ahead.sum()} of {len(ours)} scenarios")
        colours = [colour_of((learner if wins else baseline).name) for wins in ahead]
        gains.bar(np.arange(len(ours)), ours - theirs, color=colours)
        gains.set(xlabel=f"Scenario of the {split} set", ylabel="Difference")
        gains.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        add_legend(figure, returns)


def draw_profiles(arena: Arena, methods: list[Method], stem: Path) -> None:
    """For each share of a day's optimum, how many runs and days reach it."""
    optimum = arena.optimum("test")[0]
    shares = [100 * (method.scores("test")[:, optimum > 0] / optimum[optimum > 0]).ravel() for method in methods]
    levels = np.linspace(max(0, min(np.quantile(found, 0.02) for found in shares) - 2), 100, 300)
    with drawing(stem, height=2.9) as figure:
        axes = figure.add_subplot()
        for method, found in zip(methods, shares, strict=True):
            axes.plot(levels, 100 * (found >= levels[:, None] - 1e-6).mean(axis=1), **line_of(method))
        axes.set(xlabel=SHARE, ylabel="Test days at or above (%)")
        add_legend(figure, axes)


def draw_habits(methods: list[Method], stem: Path) -> None:
    with drawing(stem, PAGE, 2.6) as figure:
        panels = figure.subplots(1, 2, sharey=True)
        for method in methods:
            offered, taken = method.measured("habits").sum(axis=0)
            for axes, cases, stayed in zip(panels, offered, taken, strict=True):
                enough = cases >= 5
                axes.plot(1 + np.flatnonzero(enough), 100 * stayed[enough] / cases[enough], **line_of(method))
        for axes, title in zip(panels, ("Alone at the hub", "With a partner already there"), strict=True):
            axes.set(title=title, xlabel="Next partner due in (minutes, within budget)", ylim=(-4, 104))
            axes.xaxis.get_major_locator().set_params(integer=True, steps=[1, 2, 4, 5, 10])
        panels[0].set_ylabel("Trucks that stay for it (%)")
        add_legend(figure, panels[0])
