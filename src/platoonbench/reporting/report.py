"""Every table and figure of a study."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import joblib
import pandas as pd
from matplotlib.figure import Figure

from platoonbench.evaluation.arena import Arena
from platoonbench.evaluation.comparison.across import sweeps
from platoonbench.evaluation.comparison.overview import overview
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.evaluation.study import Study, grouped
from platoonbench.reporting.map import draw_network
from platoonbench.reporting.sections import Figures, all_arenas, one_arena
from platoonbench.reporting.style import render
from platoonbench.reporting.text import file_names

OTHER_FOLDERS = ("scores", "policies", "sweeps", "validation")  # in a report, so no arena's may be called so
FIGURES_FOR_A_WORKER = 12  # fewer take less time than a new process takes to import matplotlib


@dataclass
class Report:
    """A study's tables as written, and its figures, which take far longer, as yet undrawn."""

    folder: Path
    overviews: dict[Arena, pd.DataFrame]
    homes: dict[Arena, str]  # each arena's folder
    figures: Figures = field(default_factory=dict)

    def draw(self, skipped: Collection[str] = (), workers: int = 1) -> None:
        """Save each figure but the `skipped` as PNG and PDF. One that several arenas share is drawn once."""
        wanted = [stem for stem in self.figures if stem not in skipped]
        shared = grouped(wanted, lambda stem: self.figures[stem])
        tasks = [joblib.delayed(render)(draw, [self.folder / stem for stem in stems]) for draw, stems in shared.items()]
        joblib.Parallel(max(1, min(workers, len(tasks) // FIGURES_FOR_A_WORKER)))(tasks)


def write_tables(
    study: Study,
    folder: Path,
    fuel: FuelSettings,
    chosen: Mapping[Arena, pd.DataFrame] | None = None,
    in_full: Collection[str] | None = None,
) -> Report:
    """A folder for each arena, and what spans arenas beside them. `chosen` are differences that the user asked for.

    `in_full` names by identity the arenas that get every figure; by default all do. Any other gets one, or none if
    a sweep's figure shows it.
    """
    arenas = [arena for arena in study.arenas if arena.methods]
    report = Report(folder, {arena: overview(arena, fuel) for arena in arenas}, homes_of(arenas))
    swept = list(sweeps(report.overviews))
    maps: dict[str, Callable[[], Figure]] = {}
    for arena, home in report.homes.items():
        scores = report.overviews[arena]
        one_arena.write_tables(arena, scores, fuel, folder / home)
        if chosen and arena in chosen:
            one_arena.write_differences(arena, chosen[arena], folder / home / "compared")

        figures = one_arena.summary_figures(arena, scores)
        if in_full is None or arena.about["identity"] in in_full:
            figures |= one_arena.further_figures(arena, scores)
            figures["fig4-network"] = maps.setdefault(json.dumps(arena.roads), partial(_draw_map, arena))
        elif any(sweep.key in arena.about.get("changes", ()) for sweep in swept if arena in sweep.arenas):
            figures = {}
        report.figures |= {f"{home}/{stem}": draw for stem, draw in figures.items()}

    all_arenas.write_leaderboard(report.overviews, folder)
    report.figures |= all_arenas.write_scale(report.overviews, folder)
    report.figures |= all_arenas.write_sweeps(swept, folder)
    report.figures |= all_arenas.write_ablations(report.overviews, folder)
    return report


def homes_of(arenas: list[Arena]) -> dict[Arena, str]:
    return dict(zip(arenas, file_names([arena.label for arena in arenas], OTHER_FOLDERS), strict=True))


def draw_paper_results(arena: Arena, folder: Path) -> None:
    """Figs. 5 to 7 as PNG alone, for W&B."""
    for stem, draw in one_arena.paper_figures(arena).items():
        render(draw, [folder / stem], ["png"])


def _draw_map(arena: Arena) -> Figure:
    return draw_network(arena.network)
