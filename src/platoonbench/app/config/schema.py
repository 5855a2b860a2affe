"""Every key of the config that is not a learner's or a baseline's own, and the job that a checked config is."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omegaconf import MISSING, OmegaConf

from platoonbench.app.config.learners import as_plain
from platoonbench.errors import require, require_between, require_one_of
from platoonbench.evaluation.settings import FuelSettings
from platoonbench.learning.plugins import is_ours
from platoonbench.learning.settings import Algorithm, Loop
from platoonbench.world.settings import EnvSettings

if TYPE_CHECKING:
    from platoonbench.learning.trained import TrainedPolicy

TRAFFIC = ("delay_rate", "delay_mean", "late_rate", "late_mean", "silent")
GROUPS = ("env", "algo", "baseline", "train", "choices", "traffic")
PLAIN_WORLD = {"choices": "wait", "traffic": "certain"}  # the options that give the paper's model
NEEDS = {"plan": "trips", "rerun": "run"}
ONLY_FOR = {
    "trips": ("plan", "replay"),
    "vary": ("train", "evaluate"),
    "policy": ("evaluate", "plan", "replay"),
    "scenario": ("replay",),
    "corridor": ("replay",),
    "animation": ("replay",),
    "run": ("rerun",),
    "scores": ("report",),
    "beside": ("report", "train", "evaluate"),
    "leave_out": ("report",),
    "compare": ("report",),
    "publish": ("report",),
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
    label: str | None = None  # train, or evaluate a policy: names it in reports, in place of its changes
    references: list[str] = field(default_factory=list)  # the baselines that are scored beside every method
    checkpoint_seconds: float = 5.0
    transfer: list[str] = field(default_factory=list)  # train, evaluate: other `env` presets to score on
    vary: Any = None  # train, evaluate: other values of `env` keys to score at, as in {c_w: [2.2, 8.8]}
    policy: str | None = None  # evaluate, plan, replay: a file, a run folder or a published policy's name
    allow_other_rules: bool = False  # use a policy under rules that it was not trained for
    trips: str | None = None  # plan, replay
    scenario: str | None = None  # replay: a scenario's number in the set named by `split`, or a name in the trips file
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
    figures: str = "all"  # `brief` draws all only for this `env`, and one for each other; or `none`

    def __post_init__(self) -> None:
        for key in ("beside", "leave_out", "compare"):  # one item needs no brackets
            given = getattr(self, key)
            setattr(self, key, [str(item) for item in (given if isinstance(given, list) else [given]) if item])
        require(
            isinstance(self.vary or {}, dict), "vary takes keys of `env` with their values: 'vary={c_w:[2.2,8.8]}'."
        )
        self.vary = {key: given if isinstance(given, list) else [given] for key, given in (self.vary or {}).items()}
        require_one_of("figures", self.figures, "all", "brief", "none")
        require_between("seed", self.seed, 0, 2**32 - 1)
        require(len(set(self.references)) == len(self.references), "references lists a baseline twice.")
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
        from platoonbench.algorithms.catalogue import load_policy, nearest_published

        if not is_ours(self.config.algo._target_):  # the user chose this learner, so its policy's class may be loaded
            self.config.algo.learner_class()
        source = source or str(self.config.policy)
        if not Path(source).exists():
            source = nearest_published(str(source), self.choices["choices"], self.choices["traffic"])
        return load_policy(source, self.config.allow_other_rules, self.trusted)

    @property
    def unusual_world(self) -> dict[str, str]:
        """The options that depart from the paper's model, by group."""
        return {group: self.choices[group] for group in PLAIN_WORLD if self.choices[group] != PLAIN_WORLD[group]}


def idle_keys(env: EnvSettings) -> list[str]:
    """The keys of `env` that have no effect beside its others."""
    has_traffic = env.delay_rate or env.late_rate or env.silent or env.delays
    return ["c_detour"] * (env.ways == 1) + ["delay_mean", "late_mean"] * (not has_traffic)


def as_yaml(config: Config) -> str:
    return OmegaConf.to_yaml(OmegaConf.create(as_plain(config)))
