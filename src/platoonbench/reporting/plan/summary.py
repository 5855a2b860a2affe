"""A plan's totals, as data and in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from platoonbench.evaluation.scores import DECIMALS, measures
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.world.rewards import Parts
from platoonbench.world.schedule import Schedule

COSTS = {"waits": "waits", "speeds": "changes of speed", "detours": "detours"}
MOST_NAMED_DAYS = 5


def summarise(schedules: Sequence[Schedule], unplanned: Sequence[Schedule], fuel: FuelSettings) -> dict[str, Any]:
    """`unplanned` is the same days with no waiting."""
    found, without = measures(schedules), round(sum(day.total_return for day in unplanned), DECIMALS)
    saved = found["follower_share"] * fuel.saving
    parts = np.sum([day.parts for day in schedules], axis=0).round(DECIMALS)
    return {
        "scenarios": len(schedules),
        "trucks": sum(len(schedule.scenario) for schedule in schedules),
        **found,
        "parts": Parts(*parts.tolist())._asdict(),
        "no_wait_return": without,
        "gain_over_no_wait": round(found["return"] - without, DECIMALS),
        "fuel_saved_share": round(saved, DECIMALS),
        "fuel_saved_litres": round(saved * found["km"] * fuel.litres_per_100km / 100, 1),
        "assumed_saving_per_follower": fuel.saving,
        "assumed_litres_per_100km": fuel.litres_per_100km,
    }


def parts_text(parts: Parts) -> str:
    costs = [f"{cost:,.1f} for {words}" for name, words in COSTS.items() if (cost := getattr(parts, name))]
    return f"{parts.savings:,.1f} saved in platoons" + (f", less {', '.join(costs)}" if costs else "")


def summary_text(summary: dict[str, Any]) -> str:
    bound = "" if summary["bound"] is None else f"; no plan can earn more than {summary['bound']:,.1f}"
    totals = (
        "Plan for {trucks:,} trips, {km:,.0f} km in all: {method}.\n"
        "  Return       {return:,.1f}, a gain of {gain_over_no_wait:,.1f} over not waiting{bound_note}\n"
        "  Made of      {parts_note}\n"
        "  In platoons  {platoon_share:.1%} of the distance\n"
        "  Fuel saved   {fuel_saved_share:.2%}, or {fuel_saved_litres:,.0f} litres, if a follower saves "
        "{assumed_saving_per_follower:.1%} of {assumed_litres_per_100km:g} l/100 km\n"
        "  Waiting      {mean_delay:.1f} minutes on average, {longest_delay} at most"
    ).format(**summary, bound_note=bound, parts_note=parts_text(Parts(**summary["parts"])))
    return "\n".join([totals, *_notes(summary)])


def _notes(summary: dict[str, Any]) -> list[str]:
    notes = []
    if days := summary["no_wait_scenarios"]:
        more = f" and {len(days) - MOST_NAMED_DAYS:,} more" if len(days) > MOST_NAMED_DAYS else ""
        where = f" in scenario {', '.join(days[:MOST_NAMED_DAYS])}{more}" if summary["scenarios"] > 1 else ""
        notes.append(f"The method earned less than not waiting{where}, so there the schedule has no truck wait.")
    if summary["hindsight"]:
        notes.append("This plan knew every delay in advance. No dispatcher could have made it on the day.")
    elif summary["delayed"]:
        notes.append("This is the day as it was driven through its delays, with no hindsight.")
    return notes
