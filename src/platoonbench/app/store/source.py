"""A digest of the code that decides results, so that runs of other code are never mistaken for this code's."""

import ast
import importlib.util
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from platoonbench.errors import InputError
from platoonbench.files import digest

PACKAGE = Path(__file__).parents[2]
# These only read, store or show things. What the readers produce enters a run's identity directly.
BYSTANDERS = ("layout.py", "parallel.py", "memory.py", "trained.py", "settings.py", "__init__.py")


def world_code() -> str:
    return _digest([PACKAGE / "arrays.py", PACKAGE / "evaluation" / "scores.py", *_modules(PACKAGE / "world")])


def learning_code() -> str:
    return _digest([*_modules(PACKAGE / "learning"), *_modules(PACKAGE / "algorithms")])


def named_code(key: str, target: str) -> str:
    """The module that holds `target`, with the modules beside it, which it may import."""
    try:
        spec = importlib.util.find_spec(target.rpartition(".")[0])
    except (ImportError, ValueError):
        spec = None
    if not (spec and spec.origin):
        raise InputError(f"{key}={target} cannot be imported. Put its module in the folder given with --config-dir.")
    folder = Path(spec.origin).parent
    if target.startswith("platoonbench."):
        return _digest(_modules(folder))
    return digest(b"".join(path.name.encode() + path.read_bytes() for path in sorted(folder.glob("*.py"))))


def named_files(value: Any) -> list[str]:
    """The digests of the files that a config names, at any depth."""
    if isinstance(value, dict | list):
        return [found for item in (value.values() if isinstance(value, dict) else value) for found in named_files(item)]
    return [digest(Path(value).read_bytes())] if isinstance(value, str) and os.path.isfile(value) else []


def _modules(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.py") if path.name not in BYSTANDERS)


def _digest(paths: Iterable[Path]) -> str:
    return digest("".join(map(_meaning, paths)).encode())


@cache
def _meaning(path: Path) -> str:
    """The source without its comments, docstrings and layout."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.unparse(tree)
