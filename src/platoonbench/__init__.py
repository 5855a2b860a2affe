"""Hub-based truck platooning as a multi-agent benchmark.

Names load on first use, so that importing the package is instant.
"""

import importlib
from typing import Any

_HOMES = {
    "AlgoSettings": "algorithms.catalogue",
    "Algorithm": "learning.settings",
    "EnvSettings": "world.settings",
    "Environment": "envs.environment",
    "InputError": "errors",
    "Learner": "learning.learner",
    "Loop": "learning.settings",
    "TrainSettings": "algorithms.catalogue",
    "compare": "app.store.studies",
    "load_policy": "algorithms.catalogue",
    "load_study": "app.store.studies",
    "parallel_env": "envs.parallel",
    "play": "world.playing",
    "read_trips": "readers.trips",
    "score": "evaluation.scores",
    "train": "algorithms.catalogue",
    "vector_env": "envs.vector",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
