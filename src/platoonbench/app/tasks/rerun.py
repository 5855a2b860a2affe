"""`task=rerun`: train a finished run again from its folder alone, and say whether it matched."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from platoonbench.algorithms.migrations import migrated_config
from platoonbench.app import machine
from platoonbench.app.config import Config, Job, config_from
from platoonbench.app.store.folders import RECORD, summary_of
from platoonbench.app.store.records import training_folder
from platoonbench.app.store.scoring import read_scores, score_policy
from platoonbench.app.tasks.train import new_training
from platoonbench.errors import InputError
from platoonbench.files import arrays_digest, read_json
from platoonbench.learning.learner import State
from platoonbench.learning.plugins import require_trusted
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.world.settings import EnvSettings

REPEATED = ("env", "algo", "train", "seed", "device", "split")


def run(job: Job) -> None:
    path = Path(str(job.config.run))
    record, summary = read_json(path / RECORD), summary_of(path)
    if not (summary and "policy" in summary):
        raise InputError(f"{path} holds no finished training run.")
    config = _stored_config(job, path, record)

    training = new_training(config)
    for _ in training:
        pass
    policy = TrainedPolicy.of(training)
    scores = score_policy(record["name"], policy, config).rows

    stored, weights = read_scores(path), job.load_policy(path).weights
    same_scores = scores["return"].tolist() == stored[stored["method"] == record["name"]]["return"].tolist()
    if not same_scores or arrays_digest(policy.weights) != arrays_digest(weights):
        causes = "; ".join(_causes(replace(job, config=config, changes={}), record, summary)) or "no cause is known"
        raise InputError(
            f"The rerun of {path} did not match: {causes}. Its scores {'are the same' if same_scores else 'differ'}, "
            f"and its weights are up to {_largest_gap(policy.weights, weights):.2g} apart."
        )
    print(f"Matched: the weights and scores of {path} came out the same, to the bit.")


def _stored_config(job: Job, path: Path, record: dict[str, Any]) -> Config:
    """With the folder's own copies of the input files."""
    stored = {key: value for key, value in migrated_config(record["config"]).items() if key in REPEATED}
    for key, original in EnvSettings(**stored["env"]).files().items():
        stored["env"][key] = str(path / "inputs" / key / Path(original).name)
    require_trusted(stored["algo"]["_target_"], path, job.trusted)
    config = config_from(stored)
    for code in config.algo.named_code().values():
        require_trusted(code, path, job.trusted)
    return config


def _largest_gap(ours: State, theirs: State) -> float:
    """Tells rounding from another run. It is infinite between networks of other shapes."""
    if {name: ours[name].shape for name in ours} != {name: theirs[name].shape for name in theirs}:
        return np.inf
    return max(float(np.abs(ours[name].astype(float) - theirs[name]).max(initial=0)) for name in ours)


def _causes(again: Job, record: dict[str, Any], summary: dict[str, Any]) -> list[str]:
    then, now = summary["versions"], machine.versions()
    causes = [f"{name} was {then.get(name)} and is {now[name]}" for name in now if then.get(name) != now[name]]
    if training_folder(again).record["identity"] != record["identity"]:
        causes.append("the code, the device or an input file differs")
    return causes
