"""Scoring a method into its folder. A baseline is scored once for its scenarios, in parts that jobs share."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import hydra
import numpy as np
import pandas as pd
from filelock import Timeout

from platoonbench.app.config import Job, preset
from platoonbench.app.store.folders import SCORES, SUMMARY, Folder, summary_of
from platoonbench.app.store.records import baseline_folder, environment_of
from platoonbench.envs.environment import Environment
from platoonbench.evaluation.scores import DECIMALS, SCORED_SPLITS, best_possible, decisions, score_rows, waiting_habits
from platoonbench.files import DamagedFileError, read_json, write_json
from platoonbench.world.playing import play
from platoonbench.world.protocols import Method

ALWAYS_SCORED = ("no_wait", "threshold", "optimum")
TRUCKS_IN_A_PART = 2000
SLOW_PART = 10  # seconds, after which users deserve a word
Part = dict[str, Any]


def build_baseline(baseline: dict[str, Any]) -> Method:
    method: Method = hydra.utils.instantiate(
        {key: value for key, value in baseline.items() if key not in ("name", "ignores")}
    )
    return method


def score_part(method: Method, environment: Environment, split: str, first: int = 0, count: int | None = None) -> Part:
    scenarios, started = environment.scenarios(split)[first:][:count], time.process_time()
    schedules = play(method, scenarios, environment.settings)
    return {
        "split": split,
        "seconds": time.process_time() - started,
        "rows": list(score_rows(schedules, split, first)),
        "decisions": sum(map(decisions, schedules)),
        "habits": np.sum([waiting_habits(schedule) for schedule in schedules], axis=0).tolist(),
    }


def joined(name: str, parts: list[Part]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The scores, and what else was measured. Timing and habits are of the test set, when all is compiled."""
    scores = pd.DataFrame([row for part in parts for row in part["rows"]]).astype({"bound": float})
    scores.insert(2, "method", name)
    tests = [part for part in parts if part["split"] == "test"]
    return scores, {
        "cpu_seconds": sum(part["seconds"] for part in parts),
        "decision_seconds": sum(part["seconds"] for part in tests) / sum(part["decisions"] for part in tests),
        "habits": np.sum([part["habits"] for part in tests], axis=0).tolist(),
    }


def read_scores(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / SCORES, dtype={"method": str}, keep_default_na=False, na_values={"bound": [""]})


def scored_baselines(job: Job) -> list[Folder]:
    """The chosen baseline, and those without which no method is reported."""
    chosen = job.config.baseline
    others = [preset(f"baseline={name}")["baseline"] for name in ALWAYS_SCORED if name != chosen["name"]]
    return [_scored_baseline(job, baseline) for baseline in (chosen, *others)]


def _scored_baseline(job: Job, baseline: dict[str, Any]) -> Folder:
    folder, environment = baseline_folder(job, baseline), environment_of(job.config)
    if summary_of(folder.path):
        folder.announce(job.config)
        return folder
    method, size = build_baseline(baseline), max(1, TRUCKS_IN_A_PART // environment.settings.trucks)
    places = [(split, first) for split in SCORED_SPLITS for first in range(0, environment.settings.count(split), size)]
    folder.announce(job.config)

    def part(split: str, first: int, wait: bool) -> Part:
        path = folder.path / "parts" / f"{split}-{first}.json"
        with folder.lock(path.stem).acquire(blocking=wait):
            with suppress(DamagedFileError):
                return read_json(path)
            write_json(path, found := score_part(method, environment, split, first, size))
            if found["seconds"] > SLOW_PART:
                done = len(list(path.parent.glob("*.json")))
                print(f"Scoring {baseline['name']}: {done} of {len(places)} parts done.", file=sys.stderr)
            return found

    for place in places:  # first those that no other job is scoring
        with folder.noting_failure(), suppress(Timeout):
            part(*place, wait=False)
    with folder.claimed():
        if not summary_of(folder.path):
            scores, measured = joined(baseline["name"], [part(*place, wait=True) for place in places])
            folder.finish({"measured": measured}, {SCORES: scores.to_csv(index=False)})
    return folder


def finish_with_baselines(
    folder: Folder, method: Method, job: Job, baselines: list[Folder], summary: dict[str, Any], files: dict[str, str]
) -> None:
    """Score a policy, and write its folder with the baselines' rows beside its own."""
    environment = environment_of(job.config)
    scores, measured = joined(
        folder.record["name"], [score_part(method, environment, split) for split in SCORED_SPLITS]
    )
    scores = pd.concat([scores, *(read_scores(baseline.path) for baseline in baselines)], ignore_index=True)
    for split, rows in scores.groupby("split"):
        optimum = best_possible(rows[rows["method"] == "optimum"]).mean()
        summary[str(split)] = {
            name: {
                "return": round(found["return"].mean(), DECIMALS),
                "share_of_optimum": round(found["return"].mean() / optimum, DECIMALS) if optimum else None,
                "truncated": int(found["truncated"].sum()),
            }
            for name, found in rows.groupby("method", sort=False)
        }
    summary["measured"] = measured | summary.get("measured", {})
    summary["baselines"] = [
        baseline.record | {"measured": read_json(baseline.path / SUMMARY)["measured"]} for baseline in baselines
    ]
    folder.finish(
        {"algo": folder.record["name"], "seed": folder.record["seed"]} | summary,
        files | {SCORES: scores.to_csv(index=False)},
    )
