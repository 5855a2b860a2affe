"""Hub-based truck platooning as a multi-agent benchmark.

Names load on first use, so that importing the package is instant.
"""

import importlib
from typing import Any

_HOMES = {
    "AlgoSettings": "learning.settings",
    "EnvSettings": "world.settings",
    "Environment": "envs.environment",
    "TrainSettings": "learning.settings",
    "load_policy": "learning.trained",
    "parallel_env": "envs.parallel",
    "play": "world.simulator",
    "read_trips": "readers.trips",
    "score": "evaluation.scores",
    "train": "learning.trained",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
