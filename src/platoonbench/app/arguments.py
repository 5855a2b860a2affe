"""From the command as typed to the commands that Hydra accepts."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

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


def config_folder(flags: list[str]) -> Path | None:
    """The folder given with `--config-dir`."""
    words = [word for flag in flags for word in (flag.split("=", 1) if flag.startswith("-") else [flag])]
    given = [value for flag, value in pairwise(words) if flag in ("--config-dir", "-cd")]
    if not given:
        return None
    folder = Path(given[-1]).resolve()
    require(folder.is_dir(), f"--config-dir: there is no folder {given[-1]}.")
    for group in (*GROUPS, "task", "sweep"):
        ours = Path(sweeps.__file__).parent if group == "sweep" else Path(conf.__file__).parent / group
        for path in (folder / group).glob("*.yaml"):
            taken = (ours / path.name).exists() and not path.samefile(ours / path.name)
            require(not taken, f"{path} has the name of a built-in config, so Hydra would ignore it. Rename it.")
    return folder


def register_sweeps(folder: Path | None) -> dict[str, list[str]]:
    """Make `+sweep=NAME` find the sweeps. Returns each one's `grids`, which are lines of overrides."""
    grids = {}
    for path in [*Path(sweeps.__file__).parent.glob("*.yaml"), *(folder.glob("sweep/*.yaml") if folder else ())]:
        sweep: Any = OmegaConf.load(path)
        grids[path.stem] = list(sweep.pop("grids", []))
        ConfigStore.instance().store(path.stem, sweep, group="sweep", package="_global_")
    return grids


def commands(overrides: list[str], flags: list[str], grids: dict[str, list[str]]) -> list[list[str]]:
    """One command, or a multirun for each grid of the named sweep. What the user typed overrides a grid."""
    typed = {_key(override): override for override in overrides}
    sweep = typed.get("sweep", "").partition("=")[2]
    require("," not in sweep, "Run one +sweep at a time.")
    lines = grids.get(sweep)
    several = bool(lines or {"-m", "--multirun"} & set(flags))
    found = []
    for line in lines or [""]:
        words = [_expanded(word, several) for word in (*(w for w in line.split() if _key(w) not in typed), *overrides)]
        implied = any(re.fullmatch(r"seed=.*,.*", word) for word in words) or bool(lines)
        found.append([*words, *flags, *(["--multirun"] if implied else [])])
    return found


def _key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _expanded(override: str, several: bool) -> str:
    key, _, value = override.partition("=")
    if _key(key) == "seed":
        return f"{key}={re.sub(r'([0-9]+)-([0-9]+)', _seeds, value)}"
    if key == "corridor" and not set(value) & set("'\""):
        return f"{key}=[{','.join(_quoted(hub.strip()) for hub in value.strip('[]').split(',') if hub)}]"
    if key in TEXT_KEYS and value != "null" and not value.startswith(("'", '"', "${")):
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
