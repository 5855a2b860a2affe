"""The typed config, and how Hydra's composed one becomes it. Nothing here imports a heavy library."""

import json
import pkgutil
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, make_dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hydra
from hydra._internal.hydra import Hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from omegaconf import MISSING, DictConfig, OmegaConf

from platoonbench import conf
from platoonbench.app.learners import PARTS, as_plain, learner_settings, with_defaults
from platoonbench.errors import require, require_between, require_one_of
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.learning.settings import DESCRIPTIONS, Algorithm, Loop
from platoonbench.world.settings import EnvSettings, Rules

if TYPE_CHECKING:
    from platoonbench.learning.trained import TrainedPolicy

GROUPS = ("env", "algo", "baseline", "train", "choices", "traffic")
PLAIN_WORLD = {"choices": "wait", "traffic": "certain"}  # the options that give the paper's model
ANY_SEED = "SEED"
BUILT_IN = Path(conf.__file__).parent / "baseline"
NEEDS = {"plan": "trips", "rerun": "run"}
ONLY_FOR = {
    "trips": ("plan", "replay"),
    "policy": ("evaluate", "plan", "replay"),
    "scenario": ("replay",),
    "run": ("rerun",),
    "scores": ("report",),
    "beside": ("report", "train", "evaluate"),
    "leave_out": ("report",),
    "compare": ("report",),
}


@dataclass
class WandbSettings:
    mode: str = "auto"  # as W&B itself is set, but offline without a key
    project: str | None = None  # by default W&B's own setting, or else "platoonbench"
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
    algo: Algorithm = field(default_factory=Algorithm)
    baseline: Any = MISSING
    train: Loop = field(default_factory=Loop)
    wandb: WandbSettings = field(default_factory=WandbSettings)
    fuel: FuelSettings = field(default_factory=FuelSettings)
    seed: int = 0
    split: str = "test"  # the set that methods are ranked on; with `validation` the test set is never touched
    device: str = "auto"
    out: str = "outputs"
    label: str | None = None  # train: names this config in reports, in place of its list of changes
    references: list[str] = field(default_factory=list)  # the baselines that are scored beside every method
    checkpoint_seconds: float = 5.0
    transfer: list[str] = field(default_factory=list)  # train: other `env` presets to score the policy on
    policy: str | None = None  # evaluate, plan, replay: a file, a run folder or a published policy's name
    allow_other_rules: bool = False  # use a policy under rules that it was not trained for
    trips: str | None = None  # plan, replay
    scenario: str | None = None  # replay: a test scenario's number, or a name in the trips file
    under_delays: str | None = None  # plan: the baseline that replaces `baseline` if the trips meet delays
    versus: str = "no_wait"  # replay without a policy: the baseline to show beside `baseline`
    corridor: list[str] = field(default_factory=list)  # replay: hubs of the time-space diagram; by default the busiest
    animation: bool = False  # replay: also write a GIF
    run: str | None = None  # rerun: a run folder
    scores: str | None = None  # report: a folder of compact scores to read in place of the runs under `out`
    publish: bool = False  # report: also copy the lowest seed's policy of each preset learner into `policies`
    report: str | None = None  # the report's folder; by default `report` under `out`
    beside: Any = None  # more runs for the report: `published`, a folder of runs or of compact scores, or a list
    leave_out: Any = None  # report: METHOD, ARENA/METHOD or `superseded`, or a list of those
    compare: Any = None  # report: [A,B,...] sets method A against each of the others
    figures: str = "all"  # `brief` draws all only for this `env`, and two for each other; or `none`

    def __post_init__(self) -> None:
        for key in ("beside", "leave_out", "compare"):  # one item needs no brackets
            given = getattr(self, key)
            setattr(self, key, [str(item) for item in (given if isinstance(given, list) else [given]) if item])
        require_one_of("figures", self.figures, "all", "brief", "none")
        require_between("seed", self.seed, 0, 2**32 - 1)
        require_one_of("split", self.split, "test", "validation")
        require_one_of("device", self.device, "auto", "cpu", "cuda")
        require_between("checkpoint_seconds", self.checkpoint_seconds, 0)
        if needed := NEEDS.get(self.task):
            require(getattr(self, needed), f"task={self.task} needs {needed}=PATH.")
        for key, tasks in ONLY_FOR.items():
            require(not getattr(self, key) or self.task in tasks, f"{key}= needs task={' or task='.join(tasks)}.")

    @property
    def scored_splits(self) -> tuple[str, str]:
        return "train", self.split


@dataclass
class Job:
    """A checked config, with the keys that were set apart from its presets."""

    config: Config
    changes: dict[str, Any]
    choices: dict[str, str] = field(default_factory=PLAIN_WORLD.copy)  # the option of each group
    trusted: list[str] = field(default_factory=list)  # the user's modules and packages, whose code files may name
    seeded_baseline: dict[str, Any] | None = None  # if the baseline's config uses the seed: what all seeds share

    @property
    def out(self) -> Path:
        return Path(self.config.out).expanduser()

    @property
    def report_folder(self) -> Path:
        return Path(self.config.report).expanduser() if self.config.report else self.out / "report"

    def load_policy(self, source: str | Path | None = None) -> "TrainedPolicy":
        """By default `policy=`. A published name gives the policy nearest to the job's choices and traffic."""
        from platoonbench.algorithms.catalogue import load_policy, published_policies

        source = source or str(self.config.policy)
        if not Path(source).exists():
            words = [str(source), *self.unusual_world.values()]
            names = ("-".join(words[:count]) for count in range(len(words), 0, -1))
            source = next((name for name in names if name in published_policies()), source)
        return load_policy(source, self.config.allow_other_rules, self.trusted)

    @property
    def unusual_world(self) -> dict[str, str]:
        """The options that depart from the paper's model, by group."""
        return {group: self.choices[group] for group in PLAIN_WORLD if self.choices[group] != PLAIN_WORLD[group]}


def register_schema() -> None:
    """The learner's parts are left open, since their keys are known only once it is chosen."""
    open_parts = [(part, Any, field(default_factory=lambda: DictConfig({}, flags={"struct": False}))) for part in PARTS]
    ConfigStore.instance().store("schema", make_dataclass("Schema", open_parts, bases=(Config,)))
    Hydra.get_sanitized_cfg = _shown  # type: ignore[method-assign, assignment]


def _shown(app: Hydra, composed: DictConfig, cfg_type: str) -> DictConfig:
    """What `--help` and `--cfg` print, in place of Hydra's own choice, which lacks the learner's defaults."""
    if cfg_type == "hydra":
        return app.get_sanitized_hydra_cfg(composed)
    values: Any = OmegaConf.to_container(composed)
    values = _completed(values, composed.hydra.runtime.choices)
    return OmegaConf.create({key: value for key, value in values.items() if key != "hydra" or cfg_type == "all"})


def config_from(values: dict[str, Any]) -> Config:
    parts = {part.name: part.type for part in fields(Config) if is_dataclass(part.type) and part.name not in PARTS}
    built = {name: _built(kind, values.get(name, {}), f"{name}.") for name, kind in parts.items()}
    built["algo"], built["train"] = learner_settings(values)
    config: Config = _built(Config, values | built, "")
    return config


def job_from(composed: DictConfig, choices: Any) -> Job:
    """`choices` are the options that Hydra chose for the groups."""
    config = config_from(_resolved(composed, choices))
    for key, path in config.env.files().items():
        require(Path(path).exists(), f"env.{key}: there is no file {path}.")
    _check_baseline(composed.baseline)
    for name in (config.env.name, config.algo.name, config.baseline["name"]):
        require(
            re.fullmatch(r"[^\W_][\w-]*", str(name)), f"A name may hold letters, digits, '-' and '_', not {name!r}."
        )
    require(
        config.algo.name not in (config.baseline["name"], *config.references),
        f"algo.name={config.algo.name} is a baseline's name. Choose another.",
    )
    if (BUILT_IN / f"{config.baseline['name']}.yaml").exists():
        taken = preset(f"baseline={config.baseline['name']}")["baseline"]["_target_"] != config.baseline["_target_"]
        require(not taken, f"baseline.name={config.baseline['name']} is a built-in baseline's. Choose another name.")
    require("optimum" in config.references, "references must list `optimum`, which shares are measured against.")
    options = {group: choices[group] for group in GROUPS}
    chosen = [f"{group}={option}" for group, option in options.items()]
    values, presets = as_plain(config), preset(*chosen)
    if seeded := _seeded_baseline(composed):
        values["baseline"] = seeded
        presets["baseline"] = _seeded_baseline(hydra.compose("config", chosen)) or presets["baseline"]
    changes = _changes(values, presets)
    for key in config.algo.unused(config.train):
        require(key not in changes, f"{key} has no effect on algo={config.algo.name} with these settings. Drop it.")
    return Job(config, changes, options, _users_code(config), seeded)


def _seeded_baseline(composed: DictConfig) -> dict[str, Any] | None:
    """A baseline whose config uses `${seed}` was trained elsewhere. Returns that config with a mark for the seed."""
    if "${" not in str(OmegaConf.to_container(composed.baseline)):
        return None
    values: Any = OmegaConf.to_container(composed)
    marked, as_given = (plain(OmegaConf.create(values | {"seed": seed}).baseline) for seed in (ANY_SEED, composed.seed))
    return marked if marked != as_given else None


def _changes(values: dict[str, Any], presets: dict[str, Any]) -> dict[str, Any]:
    changes = {
        f"{group}.{key}": value
        for group in ("env", "algo", "baseline", "train")
        for key, value in values[group].items()
        if presets[group].get(key) != value and key not in ("name", *DESCRIPTIONS)
    }
    return changes if values["train"]["name"] == Loop.name else {"train": values["train"]["name"]} | changes


def _users_code(config: Config) -> list[str]:
    """What lies in the folder given with `--config-dir`, and the package of the chosen learner."""
    sources = GlobalHydra.instance().config_loader().get_sources()
    folders = [source.path for source in sources if source.provider == "command-line"]
    names = {module.name for module in pkgutil.iter_modules(folders)} | {config.algo._target_.partition(".")[0]}
    return sorted(names - {"platoonbench"})


def preset(*choices: str) -> dict[str, Any]:
    """The config that these group choices give with nothing else set."""
    values: dict[str, Any] = json.loads(_preset(choices))
    return values


@cache
def _preset(choices: tuple[str, ...]) -> str:
    composed = hydra.compose("config", list(choices), return_hydra_config=True)
    return json.dumps(_resolved(composed, composed.hydra.runtime.choices), default=str)


def _resolved(composed: DictConfig, choices: Mapping[str, Any]) -> Any:
    """Every key with its value. The learner's keys are added first, so that interpolations can name them."""
    job = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
    OmegaConf.copy_cache(composed, job)  # so that `${now:}` gives one time to all jobs
    completed = _completed({part: OmegaConf.to_container(job[part]) for part in PARTS}, choices)
    for part in PARTS:
        job[part] = completed[part]
    return plain(job)


def _completed(values: dict[str, Any], choices: Mapping[str, Any]) -> dict[str, Any]:
    """With all of the learner's keys. An algo's config without a `_target_` is a variant of the default one."""
    if "_target_" not in values["algo"]:
        default = plain(hydra.compose("config").algo)
        presets = default["presets"] | values["algo"].get("presets", {})
        values = values | {"algo": values["algo"] | {"_target_": default["_target_"], "presets": presets}}
    return with_defaults(values, choices)


def plain(config: DictConfig) -> Any:
    return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)


def as_yaml(config: Config) -> str:
    return OmegaConf.to_yaml(OmegaConf.create(as_plain(config)))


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
