"""Learning curves."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullLocator

from platoonbench.evaluation.arena import Arena, Method
from platoonbench.reporting.style import PAGE, SPARE_COLOURS, add_legend, colour_of, line_of, new_figure

AXES = {"update": "Updates", "days": "Days played", "decisions": "Decisions played"}


def draw_training(arena: Arena, learners: Sequence[Method]) -> Figure:
    """The paper's Fig. 5, for one learner or for several configs of it."""
    figure = new_figure(height=2.3)
    axes = figure.add_subplot()
    colours = [colour_of(learners[0].name), *SPARE_COLOURS * len(learners)]
    for learner, colour in zip(learners, colours, strict=False):
        _add_curve(axes, learner, 1, colour=colour)
    levels = _add_levels(axes, arena, 1)
    finals = [final for learner in learners for final in learner.curves()[1][:, -1]]
    low, top = min(0, *levels, *finals), max(1, *levels, *finals)
    axes.set_ylim(low - 0.06 * (top - low), top + 0.04 * (top - low))  # untrained networks can lose far more
    seeds = sorted({len(learner.runs) for learner in learners})
    counted = "one seed" if seeds == [1] else f"mean and range of {' or '.join(map(str, seeds))} seeds"
    axes.set(title=f"{arena.title}: {counted}" if len(arena.title) < 28 else counted.capitalize())
    axes.set_ylabel("Return on the train set (a day)")
    add_legend(figure, axes)
    return figure


def draw_learning(arena: Arena, learners: Sequence[Method]) -> Figure:
    """Every learner against its updates: whole, and near the top."""
    figure = new_figure(PAGE, 2.4)
    whole, close = figure.subplots(1, 2)
    factor = _percent(arena)
    finals = [learner.curves()[1][:, -1].mean() * factor for learner in learners]
    for axes, lowest, title in ((whole, -5, "Mean and range of seeds"), (close, min(finals) - 8, "The top, enlarged")):
        for learner in learners:
            _add_curve(axes, learner, factor)
        _add_levels(axes, arena, factor)
        axes.set(ylim=(min(lowest, 92), 101), title=title)
    whole.set_ylabel(f"Train return (% of {arena.yardstick})")
    add_legend(figure, whole)
    return figure


def draw_experience(arena: Arena, learners: Sequence[Method]) -> Figure:
    """Every learner against what it played, which unlike an update means the same for all."""
    figure = new_figure(PAGE, 2.4)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, along in zip(panels, ("days", "decisions"), strict=True):
        axes.set_xscale("log", nonpositive="mask")
        for learner in learners:
            _add_curve(axes, learner, _percent(arena), along)
        _add_levels(axes, arena, _percent(arena))
        # The usual labels of a log axis are mathtext, which is off so that users' names stay text.
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_minor_locator(NullLocator())
        first, last = axes.get_xlim()
        axes.xaxis.set_major_locator(LogLocator(subs=(1,) if last > 100 * first else (1, 2, 5)))
    panels[0].set(ylim=(-5, 101), ylabel=f"Train return (% of {arena.yardstick})")
    add_legend(figure, panels[0])
    return figure


def _percent(arena: Arena) -> float:
    return float(100 / (arena.optimum("train").mean() or 1))


def _add_curve(axes: Axes, method: Method, factor: float, along: str = "update", colour: str = "") -> None:
    """The mean over seeds, in a band from the worst seed to the best."""
    places, returns = method.curves(along)
    shown = places > 0 if axes.get_xscale() == "log" else places >= 0
    places, returns = places[shown], returns[:, shown] * factor
    line = line_of(method)
    line["color"] = colour or line["color"]
    axes.plot(places, returns.mean(axis=0), **line)
    axes.fill_between(places, returns.min(axis=0), returns.max(axis=0), color=line["color"], alpha=0.18, linewidth=0)
    axes.set_xlabel(AXES[along])


def _add_levels(axes: Axes, arena: Arena, factor: float) -> list[float]:
    """A line for each method that has no curve. Returns their heights."""
    levels = []
    for method in arena.main_methods():
        if not method.has_curve() and not method.is_minor:
            levels.append(float(method.scores("train").mean() * factor))
            axes.axhline(levels[-1], linewidth=0.8, **line_of(method))
    return levels
