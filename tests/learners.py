"""Short training runs that tests share."""

import pkgutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import yaml

from platoonbench.envs.environment import Environment
from platoonbench.learning.training import Training
from platoonbench.world.settings import EnvSettings

CONF = Path(__file__).parents[1] / "conf"


@cache
def preset(name):
    settings = yaml.safe_load((CONF / f"{name}.yaml").read_text())
    return settings.get(name.split("/")[0], settings)


ALGOS = {
    name: {key: value for key, value in preset(f"algo/{name}").items() if key not in ("defaults", "presets")}
    for name in ("aqmix", "qmix", "vdn", "iql", "lookahead", "board_attention")
}
PAPER = preset("train/paper") | {"updates": 1, "batch": 8}


def toy(**changes):
    return Environment(replace(EnvSettings(**preset("env/toy")), **changes))


def crowded(**changes):
    return toy(**{"last_start": 30, "train_scenarios": 6, "validation_scenarios": 3} | changes)


def untrained(environment, algo, train, seed=0, device="cpu"):
    kind = pkgutil.resolve_name(algo.get("_target_") or preset("algo/_q")["_target_"])
    return Training(environment, kind(**algo), kind.train_settings(**train), seed, device)


def trained(*arguments, **keywords):
    training = untrained(*arguments, **keywords)
    for _ in training:
        pass
    return training
