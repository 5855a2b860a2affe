"""The `algo` and `train` parts of a config. Their keys are not fixed: the chosen learner's dataclasses declare them."""

import difflib
import inspect
import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from omegaconf import OmegaConf

from platoonbench.errors import InputError, require
from platoonbench.learning.plugins import imported
from platoonbench.learning.settings import DESCRIPTIONS, Algorithm, Loop

PARTS = ("algo", "train")


class UnknownKeyError(InputError):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def with_defaults(values: dict[str, Any], choices: Mapping[str, Any]) -> dict[str, Any]:
    """Hydra's `values`, with every key of the learner. `choices` are the options chosen for the groups.

    From weakest to strongest: the dataclasses' defaults, the learner's `presets` in order, and `values`.
    """
    algo = dict(values["algo"])
    layers = [*_chosen_presets(algo.pop("presets", None) or {}, choices), {"algo": algo, "train": values["train"]}]
    completed = dict(values)
    for part, kind in _kinds(algo).items():
        completed[part] = OmegaConf.to_container(OmegaConf.structured(kind))
        for layer in layers:
            completed[part] |= layer.get(part, {})
    return completed


def learner_settings(values: dict[str, Any]) -> tuple[Algorithm, Loop]:
    """The checked dataclasses. A key that the learner does not have is refused."""
    kinds = _kinds(values["algo"])
    known = [f"{part}.{key.name}" for part, kind in kinds.items() for key in fields(kind)]
    for key in (f"{part}.{key}" for part in PARTS for key in values[part]):
        if key not in known:
            raise UnknownKeyError(key, f"algo={values['algo']['name']}: There is no key {key}.{_hint(key, known)}")
    typed = OmegaConf.merge(kinds, {part: values[part] for part in PARTS})
    built: Any = OmegaConf.to_object(typed)
    return built["algo"], built["train"]


def settings_of(algo: Algorithm, train: Loop) -> dict[str, Any]:
    """The keys that have an effect, as `algo.KEY` and `train.KEY`, with their values."""
    parts = {"algo": as_plain(algo), "train": as_plain(train)}
    flat = {f"{part}.{key}": value for part, values in parts.items() for key, value in values.items()}
    idle = [*algo.unused(train), *(f"algo.{key}" for key in DESCRIPTIONS)]
    return {key: value for key, value in flat.items() if key not in idle}


def as_plain(settings: Any) -> dict[str, Any]:
    """A dataclass as JSON would hold it. A user's may have paths and enums, which become text."""
    values: dict[str, Any] = json.loads(json.dumps(asdict(settings), default=str))
    return values


def _kinds(algo: dict[str, Any]) -> dict[str, Any]:
    kind = imported("algo._target_", algo["_target_"])
    require(
        isinstance(kind, type) and issubclass(kind, Algorithm),
        f"algo._target_={algo['_target_']} must name a learner's settings: a subclass of platoonbench.Algorithm.",
    )
    _check_declaration(kind)
    _check_declaration(kind.train_settings)
    return {"algo": kind, "train": kind.train_settings}


def _check_declaration(kind: type[Algorithm | Loop]) -> None:
    """Without the decorator or a type, Python would ignore a default without a word."""
    own, annotated = vars(kind), inspect.get_annotations(kind)
    require("__dataclass_fields__" in own or not annotated, f"{kind.__name__} needs the @dataclass decorator.")
    for key in fields(kind):
        require(key.name in annotated or key.name not in own, f"{kind.__name__}.{key.name} needs a type annotation.")


def _chosen_presets(presets: dict[str, Any], choices: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A preset is headed by options, such as `env=yrd_300 choices=speed,all`, and applies if each group has one."""
    chosen = []
    for heading, preset in presets.items():
        options = [word.partition("=")[::2] for word in heading.split()]
        require(
            all(group in choices and option for group, option in options),
            f"algo.presets: {heading!r} must be options of groups, such as 'env=yrd_300'.",
        )
        require(
            isinstance(preset, dict) and set(preset) <= set(PARTS),
            f"algo.presets: what {heading!r} sets must stand under `algo` or `train`.",
        )
        if all(choices[group] in option.split(",") for group, option in options):
            chosen.append(preset)
    return chosen


def _hint(key: str, known: list[str]) -> str:
    elsewhere = [other for other in known if other.partition(".")[2] == key.partition(".")[2]]
    near = elsewhere or difflib.get_close_matches(key, known, n=1, cutoff=0.85)
    return f" Did you mean {near[0]}?" if near else " `--cfg job` lists this learner's keys."
