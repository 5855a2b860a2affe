"""Tables for reading, as Markdown and LaTeX, and the full figures behind them as CSV."""

import math
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from platoonbench.files import write_whole
from platoonbench.reporting.text import csv_text, latex, markdown


class Column(NamedTuple):
    heading: str
    style: str = ""  # a format; none for text
    factor: float = 1


COLUMNS = {
    "method": Column("Method"),
    "reference": Column("Against"),
    "trucks": Column("Trucks", ",.0f"),
    "seeds": Column("Seeds", ".0f"),
    "return": Column("Return", ",.0f"),
    "iqm": Column("Interquartile mean, %", ".1f", 100),
    "share": Column("% of optimum", ".1f", 100),
    "worst_seed": Column("Worst seed, %", ".1f", 100),
    "train_share": Column("Train set, %", ".1f", 100),
    "curve_area": Column("Curve area, %", ".1f", 100),
    "gain": Column("Gain, points", "+.2f", 100),
    "improvement": Column("Chance to improve, %", ".0f", 100),
    "curve_gain": Column("Curve area gain, points", "+.1f", 100),
    "platoon_share": Column("km in platoons, %", ".1f", 100),
    "fuel_saved": Column("Fuel saved, %", ".2f", 100),
    "mean_delay": Column("Delay, min", ".1f"),
    "truncated": Column("Days cut short", ".0f"),
    "cpu_seconds": Column("CPU s", ",.1f"),
    "decision_microseconds": Column("Microseconds a decision", ",.2f"),
    "weights": Column("Weights", ",.0f"),
}


def readable(frame: pd.DataFrame) -> list[list[str]]:
    """The heading and the rows, with each interval in brackets after its estimate."""
    names = [name for name in frame.columns if name in COLUMNS and frame[name].notna().any()]
    names = [name for name in names if name != "truncated" or frame[name].any()]
    rows = [[COLUMNS[name].heading for name in names]]
    for _, row in frame.iterrows():
        rows.append([_cell(row, name) for name in names])
    return rows


def _cell(row: "pd.Series[float]", name: str) -> str:
    _, style, factor = COLUMNS[name]
    if not style or pd.isna(row[name]):
        return "" if style else str(row[name])
    value, low, high = (float(row.get(key, math.nan)) * factor for key in (name, f"{name}_low", f"{name}_high"))
    return f"{value:{style}}" + (
        "" if math.isnan(low) or math.isclose(low, high) else f" [{low:{style}} to {high:{style}}]"
    )


def markdown_table(frame: pd.DataFrame) -> str:
    heading, *rows = ([markdown(cell) for cell in row] for row in readable(frame))
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, ["---"] * len(heading), *rows))


def write_table(frame: pd.DataFrame, stem: Path, notes: list[str]) -> None:
    heading, *rows = (" & ".join(map(latex, row)) + r" \\" for row in readable(frame))
    lines = [*(f"% {' '.join(note.split())}" for note in notes), rf"\begin{{tabular}}{{l{'r' * heading.count(' & ')}}}"]
    lines += [r"\toprule", heading, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    write_whole(stem.with_suffix(".tex"), "\n".join(lines) + "\n")
    write_whole(stem.with_suffix(".md"), markdown_table(frame) + "".join(f"\n{markdown(note)}\n" for note in notes))
    exact = frame.round(6).astype(object).where(frame.notna(), None)
    write_whole(stem.with_suffix(".csv"), csv_text(list(frame.columns), exact.to_numpy().tolist()))
