"""A digest of the code that decides results, so that runs of other code are never mistaken for this code's."""

import importlib.util
import os
import re
import site
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from platoonbench.app.store.modules import read_module
from platoonbench.errors import InputError
from platoonbench.files import digest, files_named

PACKAGE = Path(__file__).parents[2]
# Imports are followed into these. Of the others, some enter every identity and the rest only read, store or show.
OUR_METHODS = ("platoonbench.algorithms", "platoonbench.baselines")
BYSTANDERS = ("layout.py", "memory.py")  # they draw maps and estimate memory
LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
DOTTED_NAME = re.compile(r"[^\W\d]\w*(\.\w+)+")


@cache
def world_code() -> str:
    """What every score depends on. What the readers produce enters an identity directly."""
    parts = "arrays.py", "envs/environment.py", "evaluation/scores.py"
    return _digest([*(PACKAGE / part for part in parts), *_modules(PACKAGE / "world")])


@cache
def learning_code() -> str:
    """What all learners share."""
    return _digest([*_modules(PACKAGE / "learning"), *_modules(PACKAGE / "envs")])


@cache
def named_code(key: str, target: str) -> str:
    """The module that holds `target`, and all that it imports from our methods and from the user's own folders."""
    modules = _modules_along(target)
    if not modules or (target.startswith("platoonbench.") and len(modules) < 3):
        raise InputError(f"{key}={target} cannot be imported. Put its module in the folder given with --config-dir.")
    if not target.startswith("platoonbench."):
        with suppress(Exception):  # it may add folders to sys.path. Whoever builds it reports any error
            importlib.import_module(list(modules)[-1])
    return _digest(_reached_from(target, own=target.partition(".")[0]))


def named_files(value: Any) -> list[str]:
    """The digests of the files and the code that a config names, at any depth."""
    code = (_reached_from(name) for name in _strings(value) if DOTTED_NAME.fullmatch(name))
    return [*(digest(path.read_bytes()) for path in files_named(value)), *(_digest(paths) for paths in code if paths)]


def forget() -> None:
    """Read the code anew: for a process that outlives an edit."""
    for remembered in (world_code, learning_code, named_code, read_module, _modules_along):
        remembered.cache_clear()


def _reached_from(name: str, own: str = "") -> list[Path]:
    """The files that importing `name` may run, and those that they read. Of installed packages, only `own` counts."""
    found: dict[Path, None] = {}
    waiting, seen = [name], set()
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        for module, spec in _modules_along(name).items():
            if not spec.has_location or (path := Path(str(spec.origin))) in found or not _counts(module, path, own):
                continue
            found[path] = None
            source = read_module(path)
            package = module if spec.submodule_search_locations is not None else module.rpartition(".")[0]
            for imported in source.imports:
                with suppress(ImportError):  # a relative import that leads nowhere
                    waiting.append(importlib.util.resolve_name(imported, package))
            if not module.startswith("platoonbench."):
                if source.imports_by_name:
                    waiting += _names_beside(path.parent, f"{package}." if package else "")
                data = (folder / text for text in source.reads for folder in (path.parent, Path.cwd()))
                found |= dict.fromkeys(filter(os.path.isfile, data))
    return list(found)


def _counts(module: str, path: Path, own: str) -> bool:
    package = module.partition(".")[0]
    if package == "platoonbench":
        return module.startswith(OUR_METHODS) and path.name not in BYSTANDERS
    installed = "site-packages" in path.parts or any(path.is_relative_to(folder) for folder in LIBRARY_FOLDERS)
    return package == own or not installed


@cache
def _modules_along(name: str) -> dict[str, ModuleSpec]:
    """For `a.b.C`, the modules `a` and `a.b`, as far as they exist. None of the user's code is run to find them."""
    found: dict[str, ModuleSpec] = {}
    parts, folders = name.split("."), None
    for count, part in enumerate(parts, 1):
        module, spec = ".".join(parts[:count]), None
        with suppress(ImportError, ValueError):
            # An editable install keeps some of our own subpackages in other folders.
            at_the_top = count == 1 or (count == 2 and parts[0] == "platoonbench")
            spec = importlib.util.find_spec(module) if at_the_top else PathFinder.find_spec(part, folders)
        if spec is None:
            break
        found[module] = spec
        if spec.submodule_search_locations is None:
            break
        folders = list(spec.submodule_search_locations)
    return found


def _names_beside(folder: Path, prefix: str) -> Iterator[str]:
    """Only folders that hold code themselves are entered, which passes over a virtual environment or `outputs`."""
    for path in sorted(folder.iterdir()):
        if path.suffix == ".py" and path.stem.isidentifier():
            yield prefix + path.stem
        elif path.name.isidentifier() and path.is_dir() and not path.is_symlink() and any(path.glob("*.py")):
            yield from _names_beside(path, f"{prefix}{path.name}.")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value


def _modules(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.py") if path.name not in BYSTANDERS)


def _digest(paths: Iterable[Path]) -> str:
    return digest("".join(path.name + read_module(path).meaning for path in paths).encode())
