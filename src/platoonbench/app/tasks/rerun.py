"""`task=rerun`: train a finished run again from its folder alone, and say whether it matched."""

from pathlib import Path

from platoonbench.algorithms.migrations import migrated_config
from platoonbench.app import machine
from platoonbench.app.config import Job, config_from
from platoonbench.app.store.folders import RECORD, summary_of
from platoonbench.app.store.records import training_folder
from platoonbench.app.store.scoring import read_scores
from platoonbench.app.tasks.train import new_training
from platoonbench.errors import InputError, require
from platoonbench.evaluation.scores import SCORED_SPLITS, score
from platoonbench.files import arrays_digest, read_json
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.world.settings import INPUT_FILES


def run(job: Job) -> None:
    path = Path(str(job.config.run))
    record, summary = read_json(path / RECORD), summary_of(path)
    require(summary and "policy" in summary, f"{path} holds no finished training run.")
    assert summary is not None
    for key in INPUT_FILES:
        original = record["config"]["env"].get(key)
        if original and not (key == "hubs" and original.isdecimal()):
            record["config"]["env"][key] = str(path / "inputs" / key / Path(original).name)
    again = Job(config_from(migrated_config(record["config"])), {})
    training = new_training(again)
    for _ in training:
        pass

    policy, stored = TrainedPolicy.of(training), read_scores(path)
    returns = [value for split in SCORED_SPLITS for value in score(policy, training.environment, split)["return"]]
    same = {
        "weights": arrays_digest(policy.weights) == arrays_digest(job.load_policy(path).weights),
        "scores": returns == stored[stored["method"] == record["name"]]["return"].tolist(),
    }
    if all(same.values()):
        print(f"Matched: the weights and scores of {path} came out the same, to the bit.")
        return
    then, now = summary["versions"], machine.versions()
    causes = [f"{name} was {then.get(name)} and is {now[name]}" for name in now if then.get(name) != now[name]]
    if training_folder(again).record["identity"] != record["identity"]:
        causes.append("the code, the device or an input file differs")
    differing = " and ".join(name for name, equal in same.items() if not equal)
    raise InputError(f"The {differing} of {path} did not match: {'; '.join(causes) or 'no cause is known'}.")
