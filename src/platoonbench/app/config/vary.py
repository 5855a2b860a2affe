"""`vary`: the same method, unchanged, under other prices, budgets or traffic."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from omegaconf import OmegaConf

from platoonbench.app.config.presets import preset
from platoonbench.app.config.schema import GROUPS, TRAFFIC, Job, idle_keys
from platoonbench.errors import require, require_one_of

# Other keys would change the days, or the form of a policy's inputs and actions.
VARIABLE = ("c_u", "c_w", "c_detour", "w_bound", "announce", "notice", *TRAFFIC)


def varied(job: Job) -> Iterator[Job]:
    """The job at each value in `vary` but its own. A policy is asked to run there, whatever it learned under."""
    own = job.config.env
    for key, values in job.config.vary.items():
        require_one_of("Each key of vary", key, *VARIABLE)
        require(key not in idle_keys(own), f"vary: env.{key} has no effect with these choices and traffic.")
        require(
            key != "w_bound" or own.observation != "rich",
            "vary: the rich observation has a column for each minute of env.w_bound, so that cannot change.",
        )
        usual = preset(*(f"{group}={job.choices[group]}" for group in GROUPS))["env"][key]
        for value in values:
            env: Any = OmegaConf.to_object(OmegaConf.merge(own, {key: value}))
            changes = job.changes | {f"env.{key}": getattr(env, key)}
            if getattr(env, key) == usual:
                del changes[f"env.{key}"]
            if env != own:
                yield replace(
                    job, config=replace(job.config, env=env, vary={}, allow_other_rules=True), changes=changes
                )
