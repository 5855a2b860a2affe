"""One look for all figures: a paper's column, and one colour-blind-safe colour for each method."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from platoonbench.evaluation.study import Method
from platoonbench.files import write_whole

COLUMN, PAGE = 3.5, 7.16  # inches
# From the palettes of Okabe and Ito, and of Paul Tol.
COLOURS = {
    "aqmix": "#882255",
    "qmix": "#0072B2",
    "vdn": "#56B4E9",
    "iql": "#CC79A7",
    "lookahead": "#009E73",
    "no_wait": "#888888",
    "threshold": "#E69F00",
    "hub_plan": "#117733",
    "nash": "#D55E00",
    "team": "#999933",
    "optimum": "#000000",
}
SPARE_COLOURS = ("#332288", "#44AA99", "#DDCC77", "#AA4499")
DASHES = {"no_wait": "--", "threshold": ":", "hub_plan": ":", "nash": "-.", "team": ":", "optimum": "-"}
CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")
SHARE = "Return (% of optimum)"


def colour_of(name: str) -> str:
    return COLOURS.get(name) or SPARE_COLOURS[zlib.crc32(name.encode()) % len(SPARE_COLOURS)]


def line_of(method: Method) -> dict[str, Any]:
    return {"color": colour_of(method.name), "linestyle": DASHES.get(method.name, "-"), "label": method.label}


@contextmanager
def styled() -> Iterator[None]:
    installed = set(fontManager.get_font_names())
    settings: Any = {
        "font.family": ["DejaVu Sans", *(font for font in CJK_FONTS if font in installed)],
        "font.size": 7.5,
        "axes.formatter.limits": (-5, 9),
        "axes.formatter.useoffset": False,
        "axes.titlesize": 8,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "lines.linewidth": 1.1,
        "pdf.fonttype": 42,
        "text.parse_math": False,
    }
    with mpl.rc_context(settings):
        yield


@contextmanager
def drawing(stem: Path, width: float = COLUMN, height: float = 2.6) -> Iterator[Figure]:
    """A new figure, saved as PNG and PDF on leaving."""
    with styled():
        figure = Figure((width, height), layout="constrained")
        yield figure
        for suffix, metadata in (("png", {"Software": None}), ("pdf", {"CreationDate": None})):
            image = io.BytesIO()
            figure.savefig(image, format=suffix, dpi=200, metadata=metadata)
            figure.set_layout_engine("none")  # laid out once is enough
            write_whole(stem.with_name(f"{stem.name}.{suffix}"), image.getvalue())


def add_legend(figure: Figure, axes: Axes) -> None:
    """Below the plot, where it hides nothing, in as many columns as fit."""
    handles, labels = axes.get_legend_handles_labels()
    columns = max(1, int(figure.get_figwidth() / (0.5 + 0.06 * max(map(len, labels)))))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1, handlelength=1.8)
