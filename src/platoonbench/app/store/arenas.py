"""An arena is a world and its scored scenario sets. Methods that share one can be compared."""

import json
from dataclasses import asdict, fields
from functools import cache
from pathlib import Path
from typing import Any

from platoonbench.app.config import PLAIN_WORLD, TRAFFIC, Config, Job, idle_keys
from platoonbench.envs.environment import Environment
from platoonbench.evaluation.names import label_of
from platoonbench.files import arrays_digest, identity_of
from platoonbench.world.scenario import checksum
from platoonbench.world.settings import INPUT_FILES, EnvSettings, Rules

PRICES = ("c_u", "c_w", "c_bound", "w_bound")
MOVES = ("speed", "speeds", "ways", "c_detour")
# Prices and moves decide what a day can earn. The other rules, such as what a truck hears, belong to each method.
METHOD_RULES = tuple(rule.name for rule in fields(Rules) if rule.name not in (*PRICES, *MOVES))
UNLABELLED = ("nodes", "time_unit", "length_unit", "speed_unit")


def environment_of(config: Config) -> Environment:
    return _environment(json.dumps(asdict(config.env)))


@cache
def _environment(settings: str) -> Environment:
    return Environment(EnvSettings(**json.loads(settings)))


def arena_of(job: Job) -> dict[str, Any]:
    """Its `identity`, its `label` and that label's parts, and its `family`: the arenas that differ only in size."""
    config, environment = job.config, environment_of(job.config)
    env, network = config.env, environment.network
    prices = [getattr(env, key) for key in PRICES]
    world = network.edges, sorted(network.zones), prices, env.last_start, _demand(environment)
    family = identity_of(*world, *_beyond_the_paper(env))
    identity = identity_of(family, *(set_checksum(environment, split) for split in config.scored_splits))

    name = f"{env.name}-smoke" if config.train.name == "smoke" else env.name
    labelled = env_settings(config).keys() - {f"env.{key}" for key in (*METHOD_RULES, *UNLABELLED, *idle_keys(env))}
    if config.split == "test":
        labelled -= {"env.validation_scenarios"}
    changes = {key: env_settings(config)[key] for key in job.changes if key in labelled}
    label = label_of(name, job.unusual_world | changes)
    about = {
        "name": name,
        **{group: job.choices[group] for group in PLAIN_WORLD},
        "changes": changes,
        "split": config.split,
    }
    return {"identity": identity, "label": label, "family": family, "trucks": env.trucks} | about


def env_settings(config: Config) -> dict[str, Any]:
    """By dotted key. Files are given by name alone, since records are shared and paths are private."""
    values = asdict(config.env)
    values |= {key: Path(str(values[key])).name for key in INPUT_FILES if values[key]}
    if config.split != "test":
        del values["test_scenarios"]
    return {f"env.{key}": value for key, value in values.items()}


@cache
def set_checksum(environment: Environment, split: str) -> str:
    return checksum(environment.scenarios(split))


def _beyond_the_paper(env: EnvSettings) -> list[Any]:
    """Nothing in the paper's model, whose arenas so keep the identities that they were first published under."""
    found: list[Any] = []
    if len(env.speeds) > 1:
        found += ["speeds", env.speed_order]
    if env.ways > 1:
        found += ["ways", env.ways, env.c_detour]
    if env.delay_rate or env.late_rate or env.silent or env.delays:
        found += ["traffic", [getattr(env, key) for key in TRAFFIC], bool(env.delays)]
    return found


@cache
def _demand(environment: Environment) -> str:
    return arrays_digest(environment.demand.arrays())
