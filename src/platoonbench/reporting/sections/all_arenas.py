"""What spans arenas: the leaderboard, fleet sizes, sweeps and the attention ablation."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from platoonbench.evaluation.comparison.ablation import Ablation, ablations
from platoonbench.evaluation.comparison.across import Overviews, Sweep, leaderboard, scale, yardstick_of
from platoonbench.evaluation.comparison.differences import adjusted, differences
from platoonbench.evaluation.names import ROLES, capitalised, heading_of
from platoonbench.reporting.figures import intervals, trends
from platoonbench.reporting.sections import INTERVALS, TESTS, YARDSTICKS, Figures
from platoonbench.reporting.tables import Grid, cell, readable, records, write_csv, write_grid
from platoonbench.reporting.text import file_names

SHARE = ["share", "share_low", "share_high"]
COSTS = ["cpu_seconds", "decision_microseconds"]
CARRIED = "§"
MOST_INTERVALS = 5  # columns of a sweep's table, before it leaves them to the CSV file


def write_leaderboard(overviews: Overviews, folder: Path) -> None:
    rows = leaderboard(overviews)
    if rows.empty:
        return
    settings = ["arena", "trucks", "choices", "traffic", "days", "yardstick"]
    methods = ["method", "title", "sees", "locality", "carried", "seeds", "return", *SHARE, *COSTS]
    write_csv(rows[[*settings, *methods]], folder / "leaderboard")
    split = next(iter(overviews)).split
    notes = [
        f"Mean return on the {split} days, as a percentage of the yardstick. A number in parentheses counts the "
        "seeds, where they are not the row's.",
        "CPU seconds are of training one seed, or of scoring a baseline. Local means a truck's own hub, and with "
        "speeds or routes also those one edge ahead.",
        *[f"{CARRIED} Trained with another fleet size, and carried over."] * bool(rows["carried"].any()),
        *_yardstick_notes(rows),
    ]
    write_grid(_leaderboard_grid(rows), folder / "leaderboard", notes)
    details = ("setting", "title", "seeds", "days", "share", *COSTS)
    rows = rows.assign(title=rows["title"].mask(rows["carried"], rows["title"] + CARRIED))
    write_grid(readable(rows, details), folder / "leaderboard-details", [INTERVALS, *notes])


def _leaderboard_grid(rows: pd.DataFrame) -> Grid:
    """A column for each arena, headed by what it is, and a row for each method."""
    arenas = records(rows.drop_duplicates("arena"))
    grid = [["Method", "Sees", "Seeds", "CPU s", *(f"{arena['trucks']:,} trucks" for arena in arenas)]]
    for key in ("choices", "traffic", "days", "yardstick"):
        grid.append([capitalised(key), "", "", "", *(str(arena[key]) for arena in arenas)])
    methods = rows[rows["name"] != ROLES["yardstick"]].sort_values(["place", "title"])
    for title, found in methods.groupby("title", sort=False):
        seeds = found["seeds"].mode()[-1:]  # the usual number; a cell with another says so
        shares = {
            row["arena"]: cell(row, "share", interval=False)
            + CARRIED * row["carried"]
            + ("" if pd.isna(row["seeds"]) or row["seeds"] in seeds.to_numpy() else f" ({row['seeds']})")
            for row in records(found)
        }
        checked = "checked local" if found["locality"].eq("passed").all() else None
        sees = ", ".join(filter(None, (*found["sees"].dropna().unique()[:1], checked)))
        about = [str(title), capitalised(sees), _span(seeds), _span(found["cpu_seconds"])]
        grid.append([*about, *(shares.get(arena["arena"], "") for arena in arenas)])
    return grid


def _span(values: "pd.Series[float]") -> str:
    """`3 to 10`."""
    ends = [f"{end:,.0f}" if end >= 1 else f"{end:.1g}" for end in values.dropna().agg(["min", "max"]).dropna()]
    return " to ".join(dict.fromkeys(ends))


def write_scale(overviews: Overviews, folder: Path) -> Figures:
    rows = scale(overviews)
    if rows.empty:
        return {}
    write_csv(rows[["trucks", "method", "seeds", *SHARE, *COSTS, "title", "days", "yardstick"]], folder / "scale")
    notes = [INTERVALS, "Each size trains with its own preset's updates and batch.", *_yardstick_notes(rows)]
    write_grid(readable(rows, ("trucks", "title", "seeds", "days", "share", *COSTS)), folder / "scale", notes)
    return {"scale": partial(trends.draw_scale, rows)}


def write_sweeps(sweeps: Sequence[Sweep], folder: Path) -> Figures:
    figures: Figures = {}
    for sweep, name in zip(sweeps, file_names([f"{sweep.label} {sweep.key}" for sweep in sweeps]), strict=True):
        columns = ["value", "method", "title", "seeds", "return", "return_low", "return_high", *SHARE, "yardstick"]
        write_csv(sweep.rows[columns].rename(columns={"value": sweep.key}), folder / "sweeps" / name)
        notes = [
            f"{sweep.title}: mean return on the {sweep.arenas[0].split} days, as a percentage of the "
            f"{yardstick_of(sweep.rows)}. {INTERVALS}",
            *_yardstick_notes(sweep.rows),
        ]
        write_grid(_sweep_grid(sweep), folder / "sweeps" / name, notes)
        figures[f"sweeps/{name}"] = partial(trends.draw_sweep, sweep)
    return figures


def _sweep_grid(sweep: Sweep) -> Grid:
    """A column for each value. A method that the key does not touch has one score under all."""
    values = sweep.values
    grid = [[heading_of(sweep.key), "Seeds", *map(sweep.heading_of, values)]]
    for title, found in sweep.rows.groupby("title", sort=False):
        shares: dict[object, str] = {}
        for row in records(found):
            text = cell(row, "share", interval=len(values) <= MOST_INTERVALS)
            shares |= dict.fromkeys(values if pd.isna(row["value"]) else [row["value"]], text)
        grid.append([str(title), _span(found["seeds"]), *(shares.get(value, "") for value in values)])
    return grid


def write_ablations(overviews: Overviews, folder: Path) -> Figures:
    found = [ablation for arena in overviews for ablation in ablations(arena)]
    if not found:
        return {}
    tables = [_ablation_rows(ablation) for ablation in found]
    rows = adjusted(pd.concat(tables, ignore_index=True))
    levels = [_levels(ablation, overviews[ablation.arena]) for ablation in found]
    write_csv(rows.drop(columns=["name", "reading", "reference_name", "of_control"]), folder / "attention")
    shown = ("setting", "title", "reference_title", "paired_seeds", "gain", "gain_p_holm")
    in_short = rows.assign(title=rows["reading"], reference_title=rows["reference_name"])
    notes = [f"{INTERVALS} {TESTS}", *(f"{one.title}: {level}." for one, level in zip(found, levels, strict=True))]
    write_grid(readable(in_short, (*shown, "curve_gain", "curve_gain_p_holm")), folder / "attention", notes)
    panels = [
        (f"{ablation.title}\n{level}", table[table["of_control"]])
        for ablation, level, table in zip(found, levels, tables, strict=True)
    ]
    # Beside intervals, a lone seed's point would look like a finding.
    panels = [(title, table) for title, table in panels if table["gain_low"].notna().any()] or panels
    return {"attention": partial(intervals.draw_ablations, panels, found[0].arena.split)}


def _ablation_rows(ablation: Ablation) -> pd.DataFrame:
    pairs = ablation.pairs()
    rows = differences(ablation.arena, pairs).assign(
        setting=ablation.title,
        name=[method.name for method, _ in pairs],
        reading=[ablation.name_of(method) for method, _ in pairs],
        reference_name=[ablation.name_of(reference) for _, reference in pairs],
        of_control=[reference is ablation.control for _, reference in pairs],
    )
    rows.insert(0, "trucks", ablation.arena.about["trucks"])
    return rows


def _levels(ablation: Ablation, overview: pd.DataFrame) -> str:
    """Where the control and the tuned rule stand, which gains alone do not show."""
    arena = ablation.arena
    shares = dict(zip(overview["method"], 100 * overview["share"], strict=True))
    text = f"{ablation.name_of(ablation.control)} earns {shares[ablation.control.label]:.1f}% of the {arena.yardstick}"
    rule = arena.main(ROLES["rule"])
    return text + (f"; {rule.title} {shares[rule.label]:.1f}%" if rule else "")


def _yardstick_notes(rows: pd.DataFrame) -> list[str]:
    return [note for yardstick, note in YARDSTICKS.items() if rows["yardstick"].eq(yardstick).any()]
