"""Tables for reading, as Markdown and LaTeX, and the full figures behind them as CSV."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from platoonbench.evaluation.comparison.across import yardstick_of
from platoonbench.files import write_for_spreadsheets, write_whole
from platoonbench.reporting.text import csv_text, latex, markdown

Grid = list[list[str]]  # the heading, then the rows
SMALLEST_P = 0.001


class Column(NamedTuple):
    heading: str
    style: str = ""  # a format; none for text
    factor: float = 1


COLUMNS = {
    "title": Column("Method"),
    "reference_title": Column("Against"),
    "setting": Column("Setting"),
    "sees": Column("Sees"),
    "locality": Column("Locality check"),
    "trucks": Column("Trucks", ",.0f"),
    "seeds": Column("Seeds", ".0f"),
    "paired_seeds": Column("Paired seeds", ".0f"),
    "days": Column("Days", ",.0f"),
    "return": Column("Return", ",.0f"),
    "iqm": Column("Interquartile mean, %", ".1f", 100),
    "share": Column("% of {yardstick}", ".1f", 100),
    "worst_seed": Column("Worst seed, %", ".1f", 100),
    "train_share": Column("Train set, %", ".1f", 100),
    "curve_area": Column("Curve area, %", ".1f", 100),
    "gain": Column("Gain, points", "+.2f", 100),
    "gain_p_holm": Column("p", ".3f"),
    "improvement": Column("Chance to improve, %", ".0f", 100),
    "curve_gain": Column("Curve area gain", "+.2f", 100),
    "curve_gain_p_holm": Column("p", ".3f"),
    "savings": Column("Savings", ",.0f"),
    "wait_cost": Column("Cost of waits", ",.0f"),
    "speed_cost": Column("Cost of speeds", ",.0f"),
    "detour_cost": Column("Cost of detours", ",.0f"),
    "platoon_share": Column("km in platoons, %", ".1f", 100),
    "fuel_saved": Column("Fuel saved, %", ".2f", 100),
    "mean_delay": Column("Wait, min", ".1f"),
    "truncated": Column("Days cut short", ".0f"),
    "cpu_seconds": Column("CPU s", ",.1f"),
    "decision_microseconds": Column("Microseconds a decision", ",.2f"),
    "weights": Column("Weights", ",.0f"),
}
LEFT_OUT_IF_ZERO = ("truncated", "speed_cost", "detour_cost")


def readable(frame: pd.DataFrame, names: Sequence[str], intervals: bool = True) -> Grid:
    """Those of these columns that hold anything, with each interval in brackets after its estimate."""
    names = [name for name in names if (frame[name] if name in LEFT_OUT_IF_ZERO else frame[name].notna()).any()]
    heading = [COLUMNS[name].heading.format(yardstick=yardstick_of(frame)) for name in names]
    return [heading, *([cell(row, name, intervals) for name in names] for row in records(frame))]


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """As `to_dict("records")`, which for these short, wide frames takes ten times as long."""
    names = list(frame.columns)
    return [dict(zip(names, row, strict=True)) for row in frame.to_numpy(object)]


def cell(row: Mapping[str, Any], name: str, interval: bool = True) -> str:
    _, style, factor = COLUMNS[name]
    if pd.isna(row[name]) or not style:
        return "" if pd.isna(row[name]) else str(row[name])
    if name.endswith("_p_holm") and row[name] < SMALLEST_P:
        return f"<{SMALLEST_P}"
    value, low, high = (float(row.get(key, math.nan)) * factor for key in (name, f"{name}_low", f"{name}_high"))
    if not interval or math.isnan(low) or math.isclose(low, high, abs_tol=1e-9):
        return f"{value:{style}}"
    return f"{value:{style}} [{low:{style}} to {high:{style}}]"


def write_grid(grid: Grid, stem: Path, notes: Sequence[str]) -> None:
    """Columns of words are set left, and the others right."""
    words = [not any(text[:1] in "0123456789+-<" for text in column[1:] if text) for column in zip(*grid, strict=True)]
    words[0] = True

    heading, *rows = (" & ".join(map(latex, row)) + r" \\" for row in grid)
    lines = [f"% {' '.join(note.split())}" for note in notes]
    lines += [rf"\begin{{tabular}}{{{''.join('l' if left else 'r' for left in words)}}}", r"\toprule", heading]
    lines += [r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    write_whole(stem.with_name(f"{stem.name}.tex"), "\n".join(lines) + "\n")

    cells = [[markdown(text) for text in row] for row in grid]
    cells.insert(1, ["---" if left else "---:" for left in words])
    text = "".join(f"| {' | '.join(row)} |\n" for row in cells) + "".join(f"\n{markdown(note)}\n" for note in notes)
    write_whole(stem.with_name(f"{stem.name}.md"), text)


def write_csv(frame: pd.DataFrame, stem: Path) -> None:
    def exact(value: Any) -> Any:
        if pd.isna(value):
            return None
        return (round(value, 6) if abs(value) >= 1e-3 else float(f"{value:.3g}")) if isinstance(value, float) else value

    rows = [[exact(value) for value in row.values()] for row in records(frame)]
    write_for_spreadsheets(stem.with_name(f"{stem.name}.csv"), csv_text(list(frame.columns), rows))
