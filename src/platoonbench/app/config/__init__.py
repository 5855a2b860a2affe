"""The typed config, and how Hydra's composed one becomes a job. Nothing here imports a heavy library."""

from platoonbench.app.config.checks import config_from, job_from
from platoonbench.app.config.presets import preset, register_schema
from platoonbench.app.config.schema import GROUPS, PLAIN_WORLD, TRAFFIC, Config, Job, WandbSettings, as_yaml, idle_keys
from platoonbench.app.config.vary import varied

__all__ = [
    "GROUPS",
    "PLAIN_WORLD",
    "TRAFFIC",
    "Config",
    "Job",
    "WandbSettings",
    "as_yaml",
    "config_from",
    "idle_keys",
    "job_from",
    "preset",
    "register_schema",
    "varied",
]
