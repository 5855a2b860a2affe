"""The network's map."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from platoonbench.arrays import Floats
from platoonbench.envs.layout import is_placed, layout
from platoonbench.reporting.style import COLUMN, lay_out, new_figure
from platoonbench.world.network import Network

MOST_LABELS = 100
SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))


def draw_roads(axes: Axes, network: Network, points: Floats, hubs: str = "#0072B2") -> None:
    roads = np.stack((points[network.tails], points[network.heads]), axis=1)
    axes.add_collection(LineCollection(list(roads), colors="#BBBBBB", linewidths=0.6, zorder=1))
    axes.scatter(points[:, 0], points[:, 1], s=min(9, 900 / len(points)), color=hubs, zorder=2, linewidths=0)
    axes.set_aspect("equal")
    axes.margins(0.08)
    axes.set_axis_off()


def draw_network(network: Network) -> Figure:
    """The paper's Fig. 4."""
    points, figure = layout(network), new_figure(COLUMN, 3.9)
    axes = figure.add_subplot()
    draw_roads(axes, network, points)
    note = "" if is_placed(network) else "\nplaced by travel time"
    axes.set_title(f"{len(network.hubs):,} hubs, {len(network.edges):,} directed edges{note}", pad=12)
    if len(points) <= MOST_LABELS:
        lay_out(figure)
        axes.apply_aspect()
        label_hubs(axes, network.names, points)
    return figure


def label_hubs(axes: Axes, names: Sequence[str], points: Floats) -> None:
    """Put each name on the first free side of its hub, crowded hubs first. One with no free side is left out."""
    taken = [Bbox.from_bounds(x - 2, y - 2, 4, 4) for x, y in axes.transData.transform(points)]
    crowding = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, :4].sum(axis=1)
    for hub in crowding.argsort():
        text = axes.annotate(
            names[hub][:24], points[hub], (0, 0), textcoords="offset points", fontsize=5.5, in_layout=False
        )
        for x, y in SIDES:
            text.set(position=(2.4 * x, 2.2 * y), ha=("center", "left", "right")[x], va=("center", "bottom", "top")[y])
            if not text.get_window_extent().count_overlaps(taken):
                taken.append(text.get_window_extent().padded(1.5, 0.3))
                break
        else:
            text.remove()
