"""From the command as typed to the overrides that Hydra accepts."""

import re
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra._internal.utils import get_args_parser
from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from platoonbench import conf, sweeps
from platoonbench.app.config import GROUPS
from platoonbench.errors import require
from platoonbench.world.settings import INPUT_FILES

FLAGS_WITH_VALUES = (
    "--cfg",
    "-c",
    "--package",
    "-p",
    "--config-path",
    "-cp",
    "--config-name",
    "-cn",
    "--config-dir",
    "-cd",
    "--experimental-rerun",
)
TEXT_KEYS = (
    "out",
    "policy",
    "trips",
    "run",
    "scores",
    "report",
    "scenario",
    "label",
    *(f"env.{key}" for key in INPUT_FILES),
)
MOST_SEEDS = 10_000


@dataclass
class Grid:
    """The overrides of a command, or of one line of a named sweep."""

    overrides: list[str]
    from_sweep: bool = False

    @property
    def has_seeds(self) -> bool:
        return any(re.fullmatch(r"\+*seed=.*[0-9][,-].*", word) for word in self.overrides)


def split_arguments(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Overrides and flags. Hydra wants all the overrides together."""
    overrides: list[str] = []
    flags: list[str] = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        is_flag = (
            argument.startswith("-")
            or before in FLAGS_WITH_VALUES
            or (before in ("--info", "-i") and "=" not in argument)
        )
        (flags if is_flag else overrides).append(argument)
    return overrides, flags


def options_of(flags: list[str]) -> Namespace:
    """Hydra's flags, as Hydra reads them."""
    options = get_args_parser().parse_args(flags)
    require(not options.config_path, "--config-path would hide the built-in configs. Add yours with --config-dir.")
    require(not options.experimental_rerun, "In place of --experimental-rerun, use task=rerun run=FOLDER.")
    require(not options.resolve or options.cfg or options.help, "--resolve needs --cfg or --help.")
    chosen = (options.run, options.cfg, options.info, options.shell_completion)
    require(sum(map(bool, chosen)) <= 1, "Give only one of --run, --cfg, --info and --shell-completion.")
    return options


def only_shows(options: Namespace) -> bool:
    return any((options.help, options.hydra_help, options.cfg, options.info, options.shell_completion))


def config_folder(options: Namespace) -> Path | None:
    """The folder given with `--config-dir`."""
    if not options.config_dir:
        return None
    folder = Path(options.config_dir).resolve()
    require(folder.is_dir(), f"--config-dir: there is no folder {options.config_dir}.")
    for group in (*GROUPS, "task", "sweep"):
        ours = Path(sweeps.__file__).parent if group == "sweep" else Path(conf.__file__).parent / group
        for path in (folder / group).glob("*.yaml"):
            taken = (ours / path.name).exists() and not path.samefile(ours / path.name)
            require(not taken, f"{path} has the name of a built-in config, so Hydra would ignore it. Rename it.")
    return folder


def register_sweeps(folder: Path | None) -> dict[str, list[str]]:
    """Make `+sweep=NAME` find the sweeps. Returns each one's `grids`, which are lines of overrides."""
    lines_of = {}
    for path in [*Path(sweeps.__file__).parent.glob("*.yaml"), *(folder.glob("sweep/*.yaml") if folder else ())]:
        sweep: Any = OmegaConf.load(path)
        lines_of[path.stem] = list(sweep.pop("grids", []))
        # Under its own name, Hydra would read a user's file again, `grids` and all.
        ConfigStore.instance().store(f"_{path.stem}", sweep, group="sweep", package="_global_")
    return lines_of


def grids(overrides: list[str], lines_of: dict[str, list[str]]) -> list[Grid]:
    """One grid, or each of the named sweep's. What the user typed overrides a sweep's line."""
    typed = {_key(override): override for override in overrides}
    sweep = typed.get("sweep", "").partition("=")[2]
    named = sum(_key(override) == "sweep" for override in overrides)
    require(named <= 1 and not set(sweep) & set(",[("), "Run one +sweep at a time.")
    require(not named or sweep in lines_of, f"Could not find 'sweep/{sweep}'. There are {', '.join(sorted(lines_of))}.")
    overrides = [f"+sweep=_{sweep}" if _key(override) == "sweep" else override for override in overrides]
    lines = lines_of.get(sweep)
    return [
        Grid([*(word for word in line.split() if _key(word) not in typed), *overrides], from_sweep=bool(lines))
        for line in lines or [""]
    ]


def expanded(overrides: list[str], several: bool) -> list[str]:
    """In Hydra's grammar. With `several`, a comma in a text separates the values of a multirun."""
    return [_expanded(override, several) for override in overrides]


def _key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _expanded(override: str, several: bool) -> str:
    key, _, value = override.partition("=")
    if _key(key) == "seed":
        return f"{key}={re.sub(r'([0-9]+)-([0-9]+)', _seeds, value)}"
    if key.lstrip("+") == "corridor" and not set(value) & set("'\""):
        return f"{key}=[{','.join(_quoted(hub.strip()) for hub in value.strip('[]').split(',') if hub)}]"
    if key.lstrip("+") in TEXT_KEYS and value != "null" and not value.startswith(("'", '"', "${")):
        # Hydra's grammar refuses most file names that are not plain ASCII, unless they are quoted.
        parts = value.split(",") if several and not Path(value).exists() else [value]
        return f"{key}={','.join(map(_quoted, parts))}"
    return override


def _quoted(text: str) -> str:
    text = str(Path(text).expanduser()) if text.startswith("~/") else text
    return "'" + re.sub(r"(\\*)('|$)", lambda found: found[1] * 2 + found[2].replace("'", "\\'"), text) + "'"


def _seeds(span: re.Match[str]) -> str:
    first, last = int(span[1]), int(span[2])
    require(0 <= last - first < MOST_SEEDS, f"seed={span[0]} must rise, and span at most {MOST_SEEDS:,} seeds.")
    return ",".join(map(str, range(first, last + 1)))
