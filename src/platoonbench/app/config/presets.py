"""Composing configs: Hydra's groups, completed with the chosen learner's defaults and presets."""

import json
from collections.abc import Mapping
from dataclasses import field, make_dataclass
from functools import cache
from typing import Any

import hydra
from hydra._internal.hydra import Hydra
from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from platoonbench.app.config.learners import PARTS, with_defaults
from platoonbench.app.config.schema import Config


def register_schema() -> None:
    """The learner's parts are left open, since their keys are known only once it is chosen."""
    open_parts = [(part, Any, field(default_factory=lambda: DictConfig({}, flags={"struct": False}))) for part in PARTS]
    ConfigStore.instance().store("schema", make_dataclass("Schema", open_parts, bases=(Config,)))
    Hydra.get_sanitized_cfg = _shown  # type: ignore[method-assign, assignment]


def preset(*choices: str) -> dict[str, Any]:
    """The config that these group choices give with nothing else set."""
    values: dict[str, Any] = json.loads(_preset(choices))
    return values


def resolved(composed: DictConfig, choices: Mapping[str, Any]) -> Any:
    """Every key with its value. The learner's keys are added first, so that interpolations can name them."""
    job = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
    OmegaConf.copy_cache(composed, job)  # so that `${now:}` gives one time to all jobs
    completed = _completed({part: OmegaConf.to_container(job[part]) for part in PARTS}, choices)
    for part in PARTS:
        job[part] = completed[part]
    return plain(job)


def plain(config: DictConfig) -> Any:
    return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)


@cache
def _preset(choices: tuple[str, ...]) -> str:
    composed = hydra.compose("config", list(choices), return_hydra_config=True)
    return json.dumps(resolved(composed, composed.hydra.runtime.choices), default=str)


def _completed(values: dict[str, Any], choices: Mapping[str, Any]) -> dict[str, Any]:
    """With all of the learner's keys. An algo's config without a `_target_` is a variant of the default one."""
    if "_target_" not in values["algo"]:
        default = plain(hydra.compose("config").algo)
        presets = default["presets"] | values["algo"].get("presets", {})
        values = values | {"algo": values["algo"] | {"_target_": default["_target_"], "presets": presets}}
    return with_defaults(values, choices)


def _shown(app: Hydra, composed: DictConfig, cfg_type: str) -> DictConfig:
    """What `--help` and `--cfg` print, in place of Hydra's own choice, which lacks the learner's defaults."""
    if cfg_type == "hydra":
        return app.get_sanitized_hydra_cfg(composed)
    values: Any = OmegaConf.to_container(composed)
    values = _completed(values, composed.hydra.runtime.choices)
    return OmegaConf.create({key: value for key, value in values.items() if key != "hydra" or cfg_type == "all"})
