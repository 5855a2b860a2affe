"""What makes two runs the same, and so where each one lives."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from platoonbench.app import machine
from platoonbench.app.config import Config, Job
from platoonbench.app.config.learners import settings_of
from platoonbench.app.store import source
from platoonbench.app.store.arenas import METHOD_RULES, arena_of, env_settings, environment_of, set_checksum
from platoonbench.app.store.folders import Folder
from platoonbench.files import arrays_digest, identity_of
from platoonbench.learning.memory import Size
from platoonbench.learning.plugins import path_of
from platoonbench.learning.settings import DESCRIPTIONS
from platoonbench.learning.trained import TrainedPolicy

FOR_LEARNERS = ("alpha", "observation")


@dataclass
class Entrant:
    """A method, apart from the arena that it is scored on."""

    name: str
    made_of: Any  # all that decides its results but the arena, its rules and the seed
    changes: dict[str, Any]  # what was set apart from its presets
    settings: dict[str, Any]
    about: dict[str, Any]
    seed: int | None = None
    learner: str = ""
    ignores: Collection[str] = field(default_factory=tuple)  # rules that cannot change its results


def size_of(config: Config) -> Size:
    environment = environment_of(config)
    day = environment.fresh_scenario(0)
    return Size(len(environment.network.edges), len(day.edges) / len(day), float(np.sum(day.minutes)) / len(day))


def training_folder(job: Job) -> Folder:
    """Neither the baseline nor how often a run logs or saves is part of its identity."""
    config, algo = job.config, job.config.algo
    settings = settings_of(algo, config.train)
    recipe = {key: value for key, value in settings.items() if key != "train.log_every"}
    named = {"algo._target_": algo._target_} | algo.named_code()
    code = source.learning_code(), [source.named_code(key, path) for key, path in named.items()]
    validation = set_checksum(environment_of(config), "validation")
    made_of = recipe, machine.device_of(config), validation, code, source.named_files(recipe)

    changes = {key: value for key, value in job.changes.items() if key in ("train", *recipe)}
    about = _descriptions(asdict(algo)) | ({"variant": variant} if (variant := algo.variant(config.train)) else {})
    folder = _folder(job, "runs", Entrant(algo.name, made_of, changes, settings, about, config.seed, algo._target_))
    if config.label:
        folder.record["changes"] = {"label": config.label}
    return folder


def baseline_folder(job: Job, baseline: dict[str, Any]) -> Folder:
    """The seeds of a method trained elsewhere share an identity, so each one's own files are its `inputs`."""
    chosen = baseline == job.config.baseline
    shared = job.seeded_baseline if chosen and job.seeded_baseline else baseline
    recipe = {key: value for key, value in shared.items() if key not in DESCRIPTIONS}
    made_of = recipe, source.named_code("baseline._target_", baseline["_target_"]), source.named_files(recipe)
    changes = {key: value for key, value in job.changes.items() if chosen and key.startswith("baseline.")}
    settings = {f"baseline.{key}": value for key, value in recipe.items() if key != "ignores"}
    seed = None if shared is baseline else job.config.seed
    ignores = (*FOR_LEARNERS, *baseline.get("ignores", ()))
    entrant = Entrant(baseline["name"], made_of, changes, settings, _descriptions(baseline), seed, ignores=ignores)
    folder = _folder(job, "baselines", entrant)
    folder.record["inputs"] = identity_of(source.named_files(baseline))
    return folder


def evaluation_folder(job: Job, policy: TrainedPolicy, apart: bool = False) -> Folder:
    """Seeds of one training config share an identity, so that reports pool them, unless it is to stand `apart`."""
    weights = arrays_digest(policy.weights)
    origin = policy.origin
    code = source.learning_code(), source.named_code("The policy's class", path_of(policy.policy_class))
    entrant = Entrant(
        origin.get("name", "policy"),
        made_of=(weights if apart else origin.get("identity", weights), code),
        changes=origin.get("changes", {}) | {"trained_on": origin.get("arena", {}).get("label", "unknown")},
        settings={key: value for key, value in origin.get("settings", {}).items() if not key.startswith("env.")},
        about=origin.get("about", {}),
        seed=origin.get("seed", 0),
        learner=origin.get("learner", ""),
        ignores=FOR_LEARNERS,
    )
    folder = _folder(job, "evaluations", entrant)
    folder.record["inputs"] = weights
    if job.config.task == "evaluate" and job.config.label:
        folder.record["changes"] = {"label": job.config.label}
    return folder


def _folder(job: Job, kind: str, entrant: Entrant) -> Folder:
    arena, env = arena_of(job), env_settings(job.config)
    ignored = {f"env.{rule}" for rule in entrant.ignores if rule in METHOD_RULES}
    rules = {key: env[key] for rule in METHOD_RULES if (key := f"env.{rule}") not in ignored}
    identity = identity_of(kind, arena["identity"], rules, entrant.made_of, source.world_code())
    record = {
        "arena": arena,
        "identity": identity,
        "name": entrant.name,
        "changes": {key: value for key, value in job.changes.items() if key in rules} | entrant.changes,
        "seed": entrant.seed,
        "settings": {key: value for key, value in env.items() if key not in ignored} | entrant.settings,
        "learner": entrant.learner,
        "about": entrant.about,
    }
    path = job.out / kind / job.config.env.name / f"{entrant.name}-{identity[:10]}"
    if entrant.seed is not None:
        path /= f"seed-{entrant.seed}"
    return Folder(path, record, environment_of(job.config).network.arguments())


def _descriptions(config: dict[str, Any]) -> dict[str, Any]:
    return {key: config[key] for key in DESCRIPTIONS if config.get(key)}
