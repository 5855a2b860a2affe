"""A plan as its users read it: a row for each leg, and a few totals."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from platoonbench.evaluation.scores import DECIMALS, measures
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.readers.clock import clock_text
from platoonbench.readers.trips import Timetable
from platoonbench.reporting.text import csv_text
from platoonbench.world.schedule import Schedule

HEADER = ("scenario", "truck", "hub", "next_hub", "arrive", "wait", "depart", "platoon")


def schedule_csv(timetables: Sequence[Timetable], schedules: Sequence[Schedule]) -> str:
    return csv_text(HEADER, (row for pair in zip(timetables, schedules, strict=True) for row in _legs(*pair)))


def _legs(timetable: Timetable, schedule: Schedule) -> Iterator[tuple[Any, ...]]:
    """Trucks that leave together share a `platoon` name, which is empty for one that drives alone."""
    scenario, together = schedule.scenario, schedule.platoon > 1
    numbers = np.zeros_like(scenario.edges)
    keys = (schedule.depart * len(scenario.network.edges) + scenario.edges)[together]
    numbers[together] = 1 + np.unique(keys, return_inverse=True)[1]
    columns = scenario.trucks, scenario.edges, timetable.clock + schedule.arrive, schedule.waits, numbers
    for truck, edge, arrive, wait, number in np.stack(columns, axis=1).tolist():
        times = clock_text(arrive), wait, clock_text(arrive + wait)
        yield (
            timetable.name,
            timetable.trucks[truck],
            *scenario.network.edges[edge][:2],
            *times,
            (number and f"P{number}") or "",
        )


def summarise(
    method: str, schedules: Sequence[Schedule], unplanned: Sequence[Schedule], fuel: FuelSettings
) -> dict[str, Any]:
    """`unplanned` is the same days with no waiting."""
    found, without = measures(schedules), measures(unplanned)["return"]
    saved = found["follower_share"] * fuel.saving
    return {
        "method": method,
        "scenarios": len(schedules),
        "trucks": sum(len(schedule.scenario) for schedule in schedules),
        **found,
        "no_wait_return": without,
        "gain_over_no_wait": round(found["return"] - without, DECIMALS),
        "fuel_saved_share": round(saved, DECIMALS),
        "fuel_saved_litres": round(saved * found["km"] * fuel.litres_per_100km / 100, 1),
        "assumed_saving_per_follower": fuel.saving,
        "assumed_litres_per_100km": fuel.litres_per_100km,
    }


def summary_text(summary: dict[str, Any]) -> str:
    bound = "" if summary["bound"] is None else f"; no plan can earn more than {summary['bound']:,.1f}"
    if summary["gain_over_no_wait"] < 0:
        bound += ".\n               That is a loss: this method does not suit these roads. Try baseline=optimum"
    return (
        "{method} planned {trucks:,} trips, {km:,.0f} km in all.\n"
        "  Return       {return:,.1f}, a gain of {gain_over_no_wait:,.1f} over not waiting{bound_note}\n"
        "  In platoons  {platoon_share:.1%} of the distance\n"
        "  Fuel saved   {fuel_saved_share:.2%}, or {fuel_saved_litres:,.0f} litres, if a follower saves "
        "{assumed_saving_per_follower:.1%} of {assumed_litres_per_100km:g} l/100 km\n"
        "  Delay        {mean_delay:.1f} minutes on average, {longest_delay} at most"
    ).format(**summary, bound_note=bound)
