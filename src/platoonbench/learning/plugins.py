"""Classes by their import paths. A path that only a file names is never imported without the user's say."""

import pkgutil
import sys
from collections.abc import Collection
from typing import Any

from platoonbench.errors import InputError, require

OUR_LEARNERS = "platoonbench.algorithms."


def path_of(kind: Any) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def is_ours(path: str) -> bool:
    return path.startswith("platoonbench.")


def imported(key: str, path: str) -> Any:
    """What `path` names. `key` is the setting that holds it."""
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"{key}={path} cannot be imported ({error}). Put its module in the folder given with --config-dir."
        ) from error


def require_trusted(path: str, source: object, trusted: Collection[str]) -> None:
    """Refuse a `path` from the file `source` unless it is ours, already imported, or in a `trusted` package."""
    package, (module, _, name) = path.partition(".")[0], path.rpartition(".")
    loaded = module in sys.modules and name in vars(sys.modules[module])
    require(
        path.startswith(OUR_LEARNERS) or loaded or package in trusted,
        f"{source} needs the code {path}, and a file alone may not run code. If you trust that code, "
        f"add the --config-dir that holds it; in Python, import {module} first.",
    )
