"""What Hydra will make of a command, worked out before anything runs."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.utils import configure_log
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from platoonbench.app.arguments import Grid, expanded
from platoonbench.app.config import GROUPS, Job, job_from
from platoonbench.errors import require

CONFIGS = "pkg://platoonbench.conf"
LOCAL_LAUNCHERS = ("JoblibLauncher", "BasicLauncher")
HYDRA_SETTINGS = ("launcher", "sweeper", "sweep", "mode")  # read once for a multirun, never for one of its jobs


@dataclass
class Batch:
    """One run or multirun of Hydra's."""

    composer: "Composer"
    config: DictConfig  # as a whole, with Hydra's own settings
    overrides: list[list[str]]  # of each job
    jobs: list[Job]

    @property
    def multirun(self) -> bool:
        return bool(self.config.hydra.mode == RunMode.MULTIRUN)

    @property
    def tuned(self) -> bool:
        """Whether a sweeper such as Optuna's chooses the jobs. Then `jobs` holds only the config that they vary."""
        return _tuned(self.config)

    def start(self, task: Callable[[DictConfig], Any]) -> list[Any]:
        """Returns what each job returned, unless the batch is tuned."""
        ready = _Composed(self.config)
        if not self.multirun:
            return [ready.run(None, task, []).return_value]
        returned = ready.multirun(None, task, [])
        return [] if self.tuned else [job.return_value for jobs in returned for job in jobs]

    def job_with(self, overrides: list[str]) -> Job:
        return _job_of(self.composer.loader.load_sweep_config(self.config, overrides))


class Composer:
    def __init__(self, options: Namespace, folder: Path | None) -> None:
        self.options, self.name = options, options.config_name or "config"
        hydra.version.setbase("1.3")
        search_path = create_config_search_path(CONFIGS)
        if folder:
            search_path.prepend("command-line", f"file://{folder}", SearchPathQuery(provider="schema"))
        self.loader = Hydra.create_main_hydra2("platoonbench", search_path).config_loader
        self.parser = OverridesParser.create(config_loader=self.loader)

    def batches(self, grid: Grid) -> list[Batch]:
        several = self.options.multirun or grid.from_sweep
        if not several:  # a config may still ask for a multirun
            words = expanded(grid.overrides, several)
            config = self._composed(words, RunMode.MULTIRUN)
            several = config.hydra.mode == RunMode.MULTIRUN
            if not (several or grid.has_seeds or _needs_multirun(config)):
                return [self._single_run(config, words)]
        require(not self.options.run, "--run starts one job here, but this command is a multirun. Drop --run.")
        return self._multiruns(expanded(grid.overrides, several))

    def _single_run(self, config: DictConfig, words: list[str]) -> Batch:
        """Composed for a multirun, a config lacks only what is swept over. Here that is refused."""
        ConfigLoaderImpl.validate_sweep_overrides_legal(self.parser.parse_overrides(words), RunMode.RUN, True)
        config.hydra.mode = RunMode.RUN
        return Batch(self, config, [list(config.hydra.overrides.task)], [_job_of(config)])

    def _multiruns(self, words: list[str]) -> list[Batch]:
        """Hydra ignores the `hydra:` part of a config that is swept over, so each such config gets its own multirun."""
        config = self._composed([*words, "hydra.mode=MULTIRUN"], RunMode.MULTIRUN)
        for place, override in enumerate(self.parser.parse_overrides(words)):
            if override.is_discrete_sweep() and self.loader.get_group_options(override.key_or_group):
                choices = [f"{override.get_key_element()}={choice}" for choice in override.sweep_string_iterator()]
                if override.key_or_group not in (*GROUPS, "task"):
                    parts = [[*words[:place], choice, *words[place + 1 :]] for choice in choices]
                    if any(self._launches_differently(part, config) for part in parts):
                        return [batch for part in parts for batch in self._multiruns(part)]

        if _tuned(config):
            return [Batch(self, config, [], [_job_of(config)])]
        swept = [f"{key}={value}" for key, value in (config.hydra.sweeper.params or {}).items()]
        parsed = self.parser.parse_overrides([*swept, *config.hydra.overrides.task])
        (overrides,) = BasicSweeper.split_arguments(parsed, None)
        batch = Batch(self, config, overrides, [])
        for typed in overrides:
            composed = self.loader.load_sweep_config(config, typed)
            require(
                composed.hydra.sweeper == config.hydra.sweeper,
                f"With {' '.join(typed)}, a config sets hydra.sweeper for one job, where Hydra would ignore it. "
                "Choose that config alone.",
            )
            batch.jobs.append(_job_of(composed))
        return [batch]

    def _launches_differently(self, words: list[str], whole: DictConfig) -> bool:
        part = self._composed([*words, "hydra.mode=MULTIRUN"], RunMode.MULTIRUN)
        ours: Any = OmegaConf.to_container(part.hydra)
        theirs: Any = OmegaConf.to_container(whole.hydra)
        return any(ours[key] != theirs[key] for key in HYDRA_SETTINGS)

    def _composed(self, words: list[str], mode: RunMode) -> DictConfig:
        config: DictConfig = self.loader.load_configuration(self.name, words, mode, from_shell=True)
        require(
            self.name == "config" or "task" in config.hydra.runtime.choices,
            f"--config-name {self.name} must begin with `defaults: [config, _self_]`. To repeat a run, use task=rerun.",
        )
        HydraConfig.instance().set_config(config)  # for `${hydra:...}`
        OmegaConf.set_readonly(config.hydra, None)
        OmegaConf.select(config, "out", throw_on_resolution_failure=False)  # fixes what `${now:}` gives, for all jobs
        return config


def show(grids: Sequence[Grid], flags: list[str]) -> None:
    """`--help`, `--cfg` and `--info` take one config, so of a multirun they show the first job's."""
    words = expanded(grids[0].overrides, several=bool({"-m", "--multirun"} & set(flags)) or grids[0].from_sweep)
    first = []
    for word, override in zip(words, OverridesParser.create().parse_overrides(words), strict=True):
        if not override.is_sweep_override():
            first.append(word)
        elif override.is_discrete_sweep() and not override.value_type.name.startswith("GLOB"):  # type: ignore[union-attr]
            first.append(f"{override.get_key_element()}={next(override.sweep_string_iterator())}")
    if first != words or len(grids) > 1:
        print("# This command has several jobs. The first is shown.", file=sys.stderr)
    sys.argv[1:] = [*first, *(flag for flag in flags if flag not in ("-m", "--multirun"))]
    hydra.main(CONFIGS, "config", version_base="1.3")(lambda _: None)()


class _Composed(Hydra):
    """Runs the very config that was checked, in place of composing it again."""

    def __init__(self, config: DictConfig) -> None:
        super().__init__("platoonbench", GlobalHydra.instance().config_loader())
        self.config = config

    def compose_config(self, *_: Any, **__: Any) -> DictConfig:
        configure_log(self.config.hydra.hydra_logging, self.config.hydra.verbose)
        return self.config


def _tuned(config: DictConfig) -> bool:
    return not config.hydra.sweeper._target_.endswith("BasicSweeper")


def _needs_multirun(config: DictConfig) -> bool:
    """Outside a multirun, Hydra would ignore these settings without a word."""
    local = config.hydra.launcher._target_.endswith(LOCAL_LAUNCHERS)
    return bool(_tuned(config) or config.hydra.sweeper.params or not local)


def _job_of(config: DictConfig) -> Job:
    settings = config.hydra
    for group in (*GROUPS, "task"):
        require(settings.runtime.choices.get(group), f"The group {group} cannot be left without a choice.")
    require(
        not settings.job.chdir or (settings.mode == RunMode.RUN and settings.run.dir == "."),
        "hydra.job.chdir=true would move `out` and every relative path with each job. Drop it, and set out=.",
    )
    HydraConfig.instance().set_config(config)
    OmegaConf.set_readonly(settings, None)
    return job_from(config, settings.runtime.choices)
