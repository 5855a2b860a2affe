"""What a method achieved on each scenario."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from platoonbench.arrays import Ints
from platoonbench.envs.environment import Environment
from platoonbench.world.playing import play
from platoonbench.world.protocols import Method
from platoonbench.world.schedule import Schedule

MEASURES = ("return", "bound", "platoon_share", "follower_share", "mean_delay", "longest_delay", "truncated")
PARTS = ("savings", "wait_cost", "speed_cost", "detour_cost")  # the return is the first, less the others
DECIMALS = 6


def measures(schedules: Sequence[Schedule]) -> dict[str, Any]:
    """Totals over the days. Shares are of distance; `bound` is None unless a planner stopped short of a proof."""
    km = np.concatenate([day.scenario.network.km[day.scenario.edges] for day in schedules])
    km = np.where(np.isnan(km), np.concatenate([day.scenario.minutes for day in schedules]), km)
    sizes = np.concatenate([day.platoon for day in schedules]).clip(1)
    delays = np.concatenate([np.add.reduceat(day.waits, day.scenario.offsets[:-1]) for day in schedules])
    bounds = [max(day.total_return, day.bound or 0) for day in schedules]
    found = {
        "return": sum(day.total_return for day in schedules),
        "bound": sum(bounds) if any(day.bound is not None for day in schedules) else None,
        "platoon_share": km[sizes > 1].sum() / (km.sum() or 1),
        "follower_share": (km * (sizes - 1) / sizes).sum() / (km.sum() or 1),
        "mean_delay": delays.mean(),
        "km": km.sum(),
    }
    return {name: None if value is None else round(float(value), DECIMALS) for name, value in found.items()} | {
        "longest_delay": int(delays.max()),
        "truncated": any(day.truncated for day in schedules),
    }


def score_rows(schedules: Sequence[Schedule], split: str, first: int = 0) -> Iterator[dict[str, Any]]:
    for number, schedule in enumerate(schedules, first):
        found = measures([schedule])
        row = {"split": split, "scenario": number} | {name: found[name] for name in MEASURES}
        yield row | {name: round(part, DECIMALS) for name, part in zip(PARTS, schedule.parts, strict=True)}


def score(method: Method, environment: Environment, split: str = "test") -> pd.DataFrame:
    """A row for each scenario of the set."""
    return pd.DataFrame(score_rows(play(method, environment.scenarios(split), environment.settings), split))


def best_possible(optimum: pd.DataFrame) -> "pd.Series[float]":
    """The optimum's returns, or its proven bounds where it stopped early."""
    return optimum["bound"].astype(float).fillna(optimum["return"])


def share_of_optimum(returns: "pd.Series[float]", optimum: pd.DataFrame) -> float | None:
    """The mean return over the mean of the best possible on the same days. None where nothing can be earned."""
    best = best_possible(optimum).mean()
    return round(float(returns.mean() / best), DECIMALS) if best else None


def decisions(schedule: Schedule) -> int:
    """Minutes that trucks spent at hubs, each with a choice made or forced."""
    return int(schedule.waits.sum() + (schedule.platoon > 0).sum())


def waiting_habits(schedule: Schedule) -> Ints:
    """How often a truck arrived with the next one for its edge within its budget, and how often it stayed for it.

    The axes are (offered, taken), (alone, in company), and minutes to that next arrival, less one.
    """
    scenario, budget = schedule.scenario, schedule.rules.w_bound
    span = schedule.rules.horizon + budget + 1
    arrive, depart = scenario.edges * span + schedule.arrive, scenario.edges * span + schedule.depart
    arrivals = np.append(np.sort(arrive), np.iinfo(np.int64).max)
    arrived = arrivals.searchsorted(arrive, side="right")
    gap, company = arrivals[arrived] - arrive, arrived - np.sort(depart).searchsorted(arrive) > 1
    offered = gap <= np.minimum(budget, schedule.budget_on_arrival)  # driving fast can leave more than the budget
    cases = offered, offered & (schedule.waits >= gap)
    counts = [np.bincount(company[case] * budget + gap[case] - 1, minlength=2 * budget) for case in cases]
    return np.reshape(counts, (2, 2, budget))
