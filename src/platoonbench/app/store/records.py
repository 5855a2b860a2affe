"""What makes two runs the same, and so where each one lives."""

import json
from collections.abc import Collection
from dataclasses import asdict, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from platoonbench.app import machine
from platoonbench.app.config import Config, Job
from platoonbench.app.store import source
from platoonbench.app.store.folders import Folder
from platoonbench.envs.environment import Environment
from platoonbench.evaluation.names import label_of
from platoonbench.files import arrays_digest, digest
from platoonbench.learning.memory import Size
from platoonbench.world.scenario import checksum
from platoonbench.world.settings import INPUT_FILES, EnvSettings, Rules

PRICES = ("c_u", "c_w", "c_bound", "w_bound")  # they belong to the arena; the other rules, to each method
METHOD_RULES = tuple(rule.name for rule in fields(Rules) if rule.name not in PRICES)
UNLABELLED = ("validation_scenarios", "nodes", "time_unit", "length_unit", "speed_unit")
FOR_LEARNERS = ("alpha", "observation")


def environment_of(config: Config) -> Environment:
    return _environment(json.dumps(asdict(config.env)))


@cache
def _environment(settings: str) -> Environment:
    return Environment(EnvSettings(**json.loads(settings)))


def size_of(config: Config) -> Size:
    environment = environment_of(config)
    day = environment.fresh_scenario(0)
    return Size(len(environment.network.edges), len(day.edges) / len(day), float(np.sum(day.minutes)) / len(day))


def identity_of(*parts: Any) -> str:
    return digest(json.dumps(parts, sort_keys=True).encode())


def arena_of(job: Job) -> dict[str, Any]:
    """The scenario sets and prices. Methods that share them can be compared."""
    env, environment = job.config.env, environment_of(job.config)
    prices, network = [getattr(env, key) for key in PRICES], environment.network
    family = identity_of(network.edges, sorted(network.zones), prices, env.last_start, _demand(environment))
    changes = {
        key: Path(value).name if value and key.removeprefix("env.") in INPUT_FILES else value
        for key, value in job.changes.items()
        if key.startswith("env.") and key.removeprefix("env.") not in (*METHOD_RULES, *UNLABELLED)
    }
    name = f"{env.name}-smoke" if job.config.train.name == "smoke" else env.name
    identity = identity_of(family, _checksum(environment, "train"), _checksum(environment, "test"))
    return {"identity": identity, "label": label_of(name, changes), "family": family, "trucks": env.trucks}


def training_folder(job: Job) -> Folder:
    """Neither the baseline nor how often a run logs or saves is part of its identity."""
    config = job.config
    named = {"algo._target_": config.algo._target_} | config.algo.named_code()
    code = [source.named_code(key, path) for key, path in named.items()]
    recipe = asdict(config.algo), asdict(config.train) | {"log_every": None}, machine.device_of(config)
    changes = {
        key: value
        for key, value in job.changes.items()
        if key.startswith(("algo.", "train")) and key != "train.log_every"
    }
    validation = _checksum(environment_of(config), "validation")
    parts = recipe, validation, source.learning_code(), code, source.named_files(list(recipe[:2]))
    folder = _folder(job, "runs", config.algo.name, changes, config.seed, parts, ignores=())
    if config.label:
        folder.record["changes"] = {"label": config.label}
    return folder


def baseline_folder(job: Job, baseline: dict[str, Any]) -> Folder:
    chosen = baseline == job.config.baseline
    changes = {key: value for key, value in job.changes.items() if chosen and key.startswith("baseline.")}
    parts = baseline, source.named_code("baseline._target_", baseline["_target_"]), *source.named_files(baseline)
    return _folder(
        job, "baselines", baseline["name"], changes, None, parts, (*FOR_LEARNERS, *baseline.get("ignores", ()))
    )


def evaluation_folder(job: Job, origin: dict[str, Any], weights: dict[str, Any]) -> Folder:
    """Seeds of one training config share an identity, so that the report can pool them."""
    changes = origin.get("changes", {}) | {"trained_on": origin.get("arena", {}).get("label", "unknown")}
    parts = origin.get("identity") or arrays_digest(weights), source.learning_code()
    return _folder(
        job, "evaluations", origin.get("name", "policy"), changes, origin.get("seed", 0), parts, FOR_LEARNERS
    )


def _folder(
    job: Job, kind: str, name: str, changes: dict[str, Any], seed: int | None, parts: Any, ignores: Collection[str]
) -> Folder:
    arena, env = arena_of(job), job.config.env
    rules = {key: getattr(env, key) for key in METHOD_RULES if key not in ignores}
    changes = {key: value for key, value in job.changes.items() if key in {f"env.{rule}" for rule in rules}} | changes
    identity = identity_of(kind, arena["identity"], rules, parts, source.world_code())
    path = job.out / kind / env.name / f"{name}-{identity[:10]}" / ("" if seed is None else f"seed-{seed}")
    record = {"arena": arena, "identity": identity, "name": name, "changes": changes, "seed": seed}
    return Folder(path, record, environment_of(job.config).network.arguments())


@cache
def _checksum(environment: Environment, split: str) -> str:
    return checksum(environment.scenarios(split))


@cache
def _demand(environment: Environment) -> str:
    return arrays_digest(environment.demand.arrays())
