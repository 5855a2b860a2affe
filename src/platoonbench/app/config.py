"""The typed config, and how Hydra's composed one becomes it. Nothing here imports a heavy library."""

import json
import re
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from omegaconf import MISSING, DictConfig, OmegaConf

from platoonbench import conf
from platoonbench.errors import require, require_between, require_one_of
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.learning.settings import AlgoSettings, TrainSettings
from platoonbench.world.settings import INPUT_FILES, EnvSettings, Rules

GROUPS = ("env", "algo", "baseline", "train")
BUILT_IN = Path(conf.__file__).parent / "baseline"
NEEDS = {"plan": "trips", "rerun": "run"}
ONLY_FOR = {
    "trips": ("plan", "replay"),
    "policy": ("evaluate", "plan", "replay"),
    "scenario": ("replay",),
    "run": ("rerun",),
    "scores": ("report",),
}


@dataclass
class WandbSettings:
    mode: str = "auto"  # online if you have a key, else offline
    project: str = "platoonbench"
    entity: str | None = None
    timeout: float = 30.0  # seconds to wait for W&B, at the start and at the end
    trips: bool = False  # whether `task=plan` logs your trips

    def __post_init__(self) -> None:
        require_one_of("wandb.mode", self.mode, "auto", "online", "offline", "disabled")
        require_between("wandb.timeout", self.timeout, 1)


@dataclass
class Config:
    task: str = "train"
    env: EnvSettings = field(default_factory=EnvSettings)
    algo: AlgoSettings = field(default_factory=AlgoSettings)
    baseline: Any = MISSING
    train: TrainSettings = field(default_factory=TrainSettings)
    wandb: WandbSettings = field(default_factory=WandbSettings)
    fuel: FuelSettings = field(default_factory=FuelSettings)
    seed: int = 0
    device: str = "auto"
    out: str = "outputs"
    label: str | None = None  # train: names this config in reports, in place of its list of changes
    checkpoint_seconds: float = 5.0
    transfer: list[str] = field(default_factory=list)  # train: other `env` presets to score the policy on
    policy: str | None = None  # evaluate, plan, replay: a file, a run folder or a published policy's name
    allow_other_rules: bool = False  # use a policy under rules that it was not trained for
    trips: str | None = None  # plan, replay
    scenario: str | None = None  # replay: a test scenario's number, or a name in the trips file
    versus: str = "no_wait"  # replay without a policy: the baseline to show beside `baseline`
    corridor: list[str] = field(default_factory=list)  # replay: hubs of the time-space diagram; by default the busiest
    animation: bool = False  # replay: also write a GIF
    run: str | None = None  # rerun: a run folder
    scores: str | None = None  # report: a folder of compact scores to read in place of the runs under `out`
    publish: bool = False  # report: also copy the lowest seed's policy of each preset learner into `policies`
    report: str | None = None  # the report's folder; by default `report` under `out`

    def __post_init__(self) -> None:
        require_between("seed", self.seed, 0, 2**32 - 1)
        require_one_of("device", self.device, "auto", "cpu", "cuda")
        require_between("checkpoint_seconds", self.checkpoint_seconds, 0)
        if needed := NEEDS.get(self.task):
            require(getattr(self, needed), f"task={self.task} needs {needed}=PATH.")
        for key, tasks in ONLY_FOR.items():
            require(not getattr(self, key) or self.task in tasks, f"{key}= needs task={' or task='.join(tasks)}.")


@dataclass
class Job:
    """A checked config, with the keys that were set apart from its presets."""

    config: Config
    changes: dict[str, Any]

    @property
    def out(self) -> Path:
        return Path(self.config.out).expanduser()

    @property
    def report_folder(self) -> Path:
        return Path(self.config.report).expanduser() if self.config.report else self.out / "report"


def register_schema() -> None:
    ConfigStore.instance().store("schema", Config)


def config_from(values: dict[str, Any]) -> Config:
    parts = {part.name: part.type for part in fields(Config) if is_dataclass(part.type)}
    built = {name: _built(kind, values[name], f"{name}.") for name, kind in parts.items()}
    config: Config = _built(Config, values | built, "")
    return config


def job_from(composed: DictConfig, choices: Any) -> Job:
    """`choices` are the options that Hydra chose for the groups."""
    values = plain(OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"]))
    config = config_from(values)
    for key in INPUT_FILES:
        if path := getattr(config.env, key):
            require(Path(path).is_file(), f"env.{key}: there is no file {path}.")
    _check_baseline(composed.baseline)
    for name in (config.env.name, config.algo.name, config.baseline["name"]):
        require(
            re.fullmatch(r"[^\W_][\w-]*", str(name)), f"A name may hold letters, digits, '-' and '_', not {name!r}."
        )
    require(config.algo.name != config.baseline["name"], "algo.name and baseline.name must differ.")
    if (BUILT_IN / f"{config.baseline['name']}.yaml").exists():
        taken = preset(f"baseline={config.baseline['name']}")["baseline"]["_target_"] != config.baseline["_target_"]
        require(not taken, f"baseline.name={config.baseline['name']} is a built-in baseline's. Choose another name.")
    presets = preset(*(f"{group}={choices[group]}" for group in GROUPS))
    changes = {
        f"{group}.{key}": value
        for group in GROUPS
        for key, value in values[group].items()
        if presets[group].get(key) != value and key != "name"
    }
    return Job(config, ({} if config.train.name == "fast" else {"train": config.train.name}) | changes)


def preset(*choices: str) -> dict[str, Any]:
    """The config that these group choices give with nothing else set."""
    values: dict[str, Any] = json.loads(_composed(choices))
    return values


@cache
def _composed(choices: tuple[str, ...]) -> str:
    return json.dumps(plain(hydra.compose("config", list(choices))))


def plain(config: DictConfig) -> Any:
    return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)


def as_yaml(config: Config) -> str:
    return OmegaConf.to_yaml(OmegaConf.create(asdict(config)))


def _built(kind: Any, values: dict[str, Any], prefix: str) -> Any:
    for key in values.keys() - {part.name for part in fields(kind)}:
        require(False, f"There is no key {prefix}{key}.")
    return kind(**values)


def _check_baseline(baseline: DictConfig) -> None:
    require("name" in baseline and "_target_" in baseline, "A baseline's config needs `name` and `_target_`.")
    for key in baseline.get("ignores", []):
        require_one_of("baseline.ignores", key, *(part.name for part in fields(Rules)))
    if is_dataclass(kind := OmegaConf.get_type(baseline)):
        _built(kind, plain(baseline), "baseline.")
