"""Scoring a method into its folder. A baseline is scored once for its scenarios, in parts that jobs share."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
import numpy as np
import pandas as pd
from filelock import Timeout

from platoonbench.app.config import Config, Job, preset
from platoonbench.app.store.arenas import environment_of
from platoonbench.app.store.folders import SCORES, SUMMARY, Folder, summary_of
from platoonbench.app.store.records import baseline_folder
from platoonbench.errors import InputError
from platoonbench.evaluation.locality import is_local
from platoonbench.evaluation.scores import DECIMALS, decisions, score_rows, share_of_optimum, waiting_habits
from platoonbench.files import DamagedFileError, read_json, write_json
from platoonbench.learning.plugins import is_ours, path_of
from platoonbench.learning.repeatable import repeatable
from platoonbench.learning.settings import DESCRIPTIONS
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.world.playing import play
from platoonbench.world.protocols import Dispatcher, Method, Planner

TRUCKS_IN_A_PART = 2000
LOCALITY_DAYS = 2
SLOW_PART = 10  # seconds, after which users deserve a word
Part = dict[str, Any]  # the scores of some days of one set, as JSON


class MethodError(Exception):
    """A method's own code raised. Its traceback is shown."""


@dataclass
class Scores:
    """What one method achieved on an arena."""

    rows: pd.DataFrame  # one for each day
    measured: dict[str, Any]

    @classmethod
    def joined(cls, name: str, parts: list[Part]) -> "Scores":
        """Timing and habits are of the set that methods are ranked on, by when all is compiled."""
        rows = pd.DataFrame([row for part in parts for row in part["rows"]]).astype({"bound": float})
        rows.insert(2, "method", name)
        ranked = [part for part in parts if part["split"] != "train"]
        measured = {
            "cpu_seconds": sum(part["seconds"] for part in parts),
            "decision_seconds": sum(part["seconds"] for part in ranked) / sum(part["decisions"] for part in ranked),
            "habits": np.sum([part["habits"] for part in ranked], axis=0).tolist(),
        }
        return cls(rows, measured)


def build_baseline(baseline: dict[str, Any]) -> Method:
    arguments = {key: value for key, value in baseline.items() if key not in ("name", "ignores", *DESCRIPTIONS)}
    method: Method = hydra.utils.instantiate(arguments)
    return method


def score_policy(name: str, policy: TrainedPolicy, config: Config) -> Scores:
    with naming(f"Scoring {name}"):
        scores = Scores.joined(name, [_score_part(policy, config, split) for split in config.scored_splits])
        scores.measured |= _sight(policy, policy.policy_class, config)
    return scores


def scored_baselines(job: Job) -> list[Folder]:
    """The chosen baseline, and those that stand beside every method."""
    chosen = job.config.baseline
    references = [preset(f"baseline={option}")["baseline"] for option in job.config.references]
    others = {baseline["name"]: baseline for baseline in references if baseline["name"] != chosen["name"]}
    return [_scored_baseline(job, baseline) for baseline in (chosen, *others.values())]


def write_scores(folder: Folder, scores: Scores, baselines: list[Folder], summary: dict[str, Any]) -> None:
    """Finish a policy's folder. It holds the baselines' rows beside its own, so that it can be reported alone."""
    rows = pd.concat([scores.rows, *(read_scores(baseline.path) for baseline in baselines)], ignore_index=True)
    means = {str(split): _means(found) for split, found in rows.groupby("split")}
    measured = scores.measured | summary.get("measured", {})
    beside = [baseline.record | {"measured": read_json(baseline.path / SUMMARY)["measured"]} for baseline in baselines]
    heading = {"algo": folder.record["name"], "seed": folder.record["seed"]}
    folder.finish(heading | summary | means | {"measured": measured, "baselines": beside}, rows.to_csv(index=False))


def is_scored_beside(folder: Folder, baselines: list[Folder]) -> bool:
    """Whether the folder is finished, with just these baselines' rows."""
    summary = summary_of(folder.path)
    held = [_which(record) for record in summary["baselines"]] if summary else None
    return held == [_which(baseline.record) for baseline in baselines]


def read_scores(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / SCORES, dtype={"method": str}, keep_default_na=False, na_values={"bound": [""]})


@contextmanager
def naming(method: str) -> Iterator[None]:
    """A job runs several methods, so an error says which one it came from."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{method}: {error}") from error
    except (OSError, MemoryError):
        raise
    except Exception as error:
        raise MethodError(f"{method}: {type(error).__name__}: {error}") from error


def _which(record: dict[str, Any]) -> list[Any]:
    return [record.get(key) for key in ("identity", "seed", "inputs")]


def _means(rows: pd.DataFrame) -> dict[str, Any]:
    optimum = rows[rows["method"] == "optimum"]
    return {
        str(name): {
            "return": round(found["return"].mean(), DECIMALS),
            "share_of_optimum": share_of_optimum(found["return"], optimum),
            "truncated": int(found["truncated"].sum()),
        }
        for name, found in rows.groupby("method", sort=False)
    }


def _sight(method: Method, kind: Any, config: Config) -> dict[str, Any]:
    """What a user's method sees, and whether a policy keeps to that. Our own are held to it by the tests."""
    if is_ours(path_of(kind)):
        return {}
    if isinstance(method, Planner | Dispatcher):
        return {"sees": "hindsight" if getattr(method, "hindsight", False) else "everything"}
    days = [environment_of(config).scenario("validation", number) for number in range(LOCALITY_DAYS)]
    with repeatable(0):
        return {"sees": method.observation, "local": is_local(method, days, config.env)}


def _score_part(method: Method, config: Config, split: str, first: int = 0, count: int | None = None) -> Part:
    scenarios = environment_of(config).scenarios(split)[first:][:count]
    started = time.process_time()
    with repeatable(first):
        schedules = play(method, scenarios, config.env)
    return {
        "split": split,
        "seconds": time.process_time() - started,
        "rows": list(score_rows(schedules, split, first)),
        "decisions": sum(map(decisions, schedules)),
        "habits": np.sum([waiting_habits(schedule) for schedule in schedules], axis=0).tolist(),
    }


def _scored_baseline(job: Job, baseline: dict[str, Any]) -> Folder:
    folder, config, name = baseline_folder(job, baseline), job.config, baseline["name"]
    inputs = folder.record["inputs"]

    def is_finished() -> bool:
        summary = summary_of(folder.path)
        return summary is not None and summary.get("inputs") == inputs

    if is_finished():
        folder.announce(config)
        return folder
    with naming(f"baseline={name}"), repeatable(0):
        method = build_baseline(baseline)
    size = max(1, TRUCKS_IN_A_PART // config.env.trucks)
    places = [(split, first) for split in config.scored_splits for first in range(0, config.env.count(split), size)]
    folder.announce(config)

    def part(split: str, first: int, wait: bool) -> Part:
        path = folder.path / "parts" / inputs / f"{split}-{first}.json"
        with folder.lock(path.stem).acquire(blocking=wait):
            with suppress(DamagedFileError):
                return read_json(path)
            with naming(f"baseline={name}"):
                found = _score_part(method, config, split, first, size)
            write_json(path, found)
            if found["seconds"] > SLOW_PART:
                done = len(list(path.parent.glob("*.json")))
                print(f"Scoring {name}: {done} of {len(places)} parts done.", file=sys.stderr)
            return found

    for place in places:  # first those that no other job is scoring
        with folder.noting_failure(), suppress(Timeout):
            part(*place, wait=False)
    with folder.claimed():
        if not is_finished():
            scores = Scores.joined(name, [part(*place, wait=True) for place in places])
            with naming(f"baseline={name}"):
                scores.measured |= _sight(method, type(method), config)
            folder.finish({"measured": scores.measured, "inputs": inputs}, scores.rows.to_csv(index=False))
    return folder
