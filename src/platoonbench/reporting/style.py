"""One look for all figures: a paper's column and typeface, and one colour-blind-safe colour for each method."""

import io
import re
import textwrap
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from platoonbench.evaluation.arena import Method
from platoonbench.evaluation.names import listing
from platoonbench.files import write_whole

COLUMN, PAGE = 3.5, 7.16  # inches
SPARE_COLOURS = ("#EE3377", "#44AA99", "#CC3311", "#AA4499", "#666600", "#225555")  # from Paul Tol's palettes
CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")
FORMATS = ("png", "pdf")
UNDATED: dict[str, Any] = {"png": {"Software": None}, "pdf": {"CreationDate": None}}  # so that the bytes repeat
LONGEST_NAME = 70  # characters in a legend


def colour_of(name: str) -> str:
    return str(listing(name).get("colour") or SPARE_COLOURS[zlib.crc32(name.encode()) % len(SPARE_COLOURS)])


def dashes_of(name: str, learned: bool) -> str:
    return str(listing(name).get("dashes", "-" if learned else ":"))


def line_of(method: Method) -> dict[str, Any]:
    return {"color": colour_of(method.name), "linestyle": dashes_of(method.name, method.learned), "label": method.title}


@cache
def _settings() -> Any:
    installed = set(fontManager.get_font_names())
    return {
        # STIX matches a paper's Times, and a PDF embeds it in a third of the time that DejaVu takes.
        "font.family": ["STIXGeneral", "DejaVu Sans", *(font for font in CJK_FONTS if font in installed)],
        "font.size": 8.5,
        "axes.formatter.limits": (-5, 9),
        "axes.formatter.useoffset": False,
        "axes.titlesize": 9,
        "axes.titley": 1,  # a fixed place spares measuring every tick label at each draw
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "lines.linewidth": 1.1,
        "pdf.fonttype": 42,
        "text.parse_math": False,
        "text.usetex": False,
    }


@contextmanager
def styled() -> Iterator[None]:
    with mpl.rc_context(_settings()):
        yield


def new_figure(width: float = COLUMN, height: float = 2.6) -> Figure:
    return Figure((width, height), layout="constrained")


def render(draw: Callable[[], Figure], stems: Sequence[Path], formats: Sequence[str] = FORMATS) -> None:
    """Draw a figure once, and save it in each format under each stem."""
    with styled():
        _save(draw(), stems, formats)


@contextmanager
def drawing(stem: Path, width: float = COLUMN, height: float = 2.6) -> Iterator[Figure]:
    """A new figure, saved as PNG and PDF on leaving."""
    with styled():
        figure = new_figure(width, height)
        yield figure
        _save(figure, [stem], FORMATS)


def lay_out(figure: Figure) -> None:
    """Once, and for good: left to itself, matplotlib draws the whole figure to lay it out before each save."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)


def _save(figure: Figure, stems: Sequence[Path], formats: Sequence[str]) -> None:
    lay_out(figure)
    for suffix in formats:
        image = io.BytesIO()
        figure.savefig(image, format=suffix, dpi=160, metadata=UNDATED[suffix])
        for stem in stems:
            write_whole(stem.with_name(f"{stem.name}.{suffix}"), image.getvalue())


def add_legend(figure: Figure, axes: Axes) -> None:
    """Below the plot, where it hides nothing, in as many columns as fit. The figure grows to hold it."""
    # matplotlib would leave out a user's label that starts with an underscore, as it does those that it made up.
    drawn: list[Any] = [*axes.lines, *axes.containers]
    handles = [item for item in drawn if not re.fullmatch(r"_(child|container)\d+", str(item.get_label()))]
    labels = [wrapped(item.get_label(), LONGEST_NAME if figure.get_figwidth() > COLUMN else 56) for item in handles]
    longest = max(len(line) for label in labels for line in label.splitlines())
    columns = max(1, int(figure.get_figwidth() / (0.42 + 0.052 * longest)))
    lines = sum(len(label.splitlines()) for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.17 * -(-lines // columns))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1, handlelength=2)


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, max_lines=3, placeholder="…")
