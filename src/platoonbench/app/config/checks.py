"""From a composed config to a job, with every mistake refused on the way."""

import pkgutil
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from omegaconf import DictConfig, OmegaConf

from platoonbench import conf
from platoonbench.app.config.learners import PARTS, UnknownKeyError, as_plain, learner_settings
from platoonbench.app.config.presets import plain, preset, resolved
from platoonbench.app.config.schema import GROUPS, Config, Job
from platoonbench.errors import InputError, require, require_one_of
from platoonbench.learning.settings import DESCRIPTIONS, Loop
from platoonbench.world.settings import Rules

BUILT_IN = Path(conf.__file__).parent / "baseline"
ANY_SEED = "SEED"


def job_from(composed: DictConfig, choices: Mapping[str, Any]) -> Job:
    """`choices` are the options that Hydra chose for the groups."""
    try:
        config = config_from(resolved(composed, choices))
    except UnknownKeyError as error:
        _blame_a_preset(error.key, choices)
        raise
    for key, path in config.env.files().items():
        require(Path(path).exists(), f"env.{key}: there is no file {path}.")
    _check_baseline(composed.baseline)
    options = {group: choices[group] for group in GROUPS}
    chosen = [f"{group}={option}" for group, option in options.items()]
    _check_names(config, options["baseline"], chosen)

    seeded_baseline = _seeded_baseline(composed)
    changes = _changes(config, chosen, options["train"], seeded_baseline)
    for key in config.algo.unused(config.train):
        require(key not in changes, f"{key} has no effect on algo={config.algo.name} with these settings. Drop it.")
    return Job(config, changes, options, _users_modules(), seeded_baseline)


def config_from(values: dict[str, Any]) -> Config:
    parts = {part.name: part.type for part in fields(Config) if is_dataclass(part.type) and part.name not in PARTS}
    built = {name: _built(kind, values.get(name, {}), f"{name}.") for name, kind in parts.items()}
    built["algo"], built["train"] = learner_settings(values)
    config: Config = _built(Config, values | built, "")
    return config


def _built(kind: Any, values: dict[str, Any], prefix: str) -> Any:
    if unknown := values.keys() - {part.name for part in fields(kind)}:
        raise InputError(f"There is no key {prefix}{min(unknown)}.")
    return kind(**values)


def _blame_a_preset(key: str, choices: Mapping[str, Any]) -> None:
    """The user may never have typed the key."""
    part, _, name = key.partition(".")
    algo = f"algo={choices['algo']}"
    if name not in preset(algo)[part]:
        for option in (f"{group}={choices[group]}" for group in GROUPS if group != "algo"):
            require(name not in preset(algo, option)[part], f"{option} is not for {algo}: it sets {key}.")


def _check_baseline(baseline: DictConfig) -> None:
    require("name" in baseline and "_target_" in baseline, "A baseline's config needs `name` and `_target_`.")
    for key in baseline.get("ignores", []):
        require_one_of("baseline.ignores", key, *(part.name for part in fields(Rules)))
    if is_dataclass(kind := OmegaConf.get_type(baseline)):
        _built(kind, plain(baseline), "baseline.")


def _check_names(config: Config, option: str, chosen: list[str]) -> None:
    """They become folders, and tell methods apart in `scores.csv`."""
    algo, baseline = config.algo.name, config.baseline["name"]
    for name in (config.env.name, algo, baseline):
        is_plain = re.fullmatch(r"[^\W_][\w-]*", str(name))
        require(is_plain, f"A name may hold letters, digits, '-' and '_', not {name!r}.")
    is_taken = algo in (baseline, *config.references) or (BUILT_IN / f"{algo}.yaml").exists()
    require(not is_taken, f"algo.name={algo} is a baseline's name. Choose another.")
    if (BUILT_IN / f"{baseline}.yaml").exists():
        # Composing is slow, and the preset of the chosen options is needed anyway.
        is_own = (BUILT_IN / f"{option}.yaml").exists() and preset(*chosen)["baseline"]["name"] == baseline
        built_in = preset(*chosen) if is_own else preset(f"baseline={baseline}")
        is_taken = built_in["baseline"]["_target_"] != config.baseline["_target_"]
        require(not is_taken, f"baseline.name={baseline} is a built-in baseline's. Choose another name.")
    require("optimum" in config.references, "references must list `optimum`, which shares are measured against.")


def _seeded_baseline(composed: DictConfig) -> dict[str, Any] | None:
    """A baseline whose config uses `${seed}` was trained elsewhere. Returns that config with a mark for the seed."""
    if "${" not in str(OmegaConf.to_container(composed.baseline)):
        return None
    values: Any = OmegaConf.to_container(composed)
    marked, as_given = (plain(OmegaConf.create(values | {"seed": seed}).baseline) for seed in (ANY_SEED, composed.seed))
    return marked if marked != as_given else None


def _changes(config: Config, chosen: list[str], train: str, seeded_baseline: dict[str, Any] | None) -> dict[str, Any]:
    """The keys that differ from what the options alone would give, after the training preset if that is not usual."""
    values, presets = as_plain(config), preset(*chosen)
    if seeded_baseline:
        values["baseline"] = seeded_baseline
        presets["baseline"] = _seeded_baseline(hydra.compose("config", chosen)) or presets["baseline"]
    changes = {
        f"{part}.{key}": value
        for part in ("env", "algo", "baseline", "train")
        for key, value in values[part].items()
        if presets[part].get(key) != value and key not in ("name", *DESCRIPTIONS)
    }
    recipe = train if config.train.name == Loop.name else config.train.name
    return changes if recipe == Loop.name else {"train": recipe} | changes


def _users_modules() -> list[str]:
    """Those in the folder given with `--config-dir`."""
    sources = GlobalHydra.instance().config_loader().get_sources()
    folders = [source.path for source in sources if source.provider == "command-line"]
    return [module.name for module in pkgutil.iter_modules(folders) if module.name != "platoonbench"]
