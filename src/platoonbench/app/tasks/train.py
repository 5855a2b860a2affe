"""`task=train`: one seed of one config, from wherever it last stopped."""

from contextlib import closing, suppress
from typing import Any

import pandas as pd

from platoonbench.app import machine
from platoonbench.app.config import Job
from platoonbench.app.store.checkpoints import Checkpoints
from platoonbench.app.store.folders import CURVE, POLICY, Folder, summary_of
from platoonbench.app.store.records import environment_of, size_of, training_folder
from platoonbench.app.store.scoring import finish_with_baselines, scored_baselines
from platoonbench.app.store.tracking import RunTracker
from platoonbench.app.tasks.evaluate import evaluate_elsewhere
from platoonbench.files import DamagedFileError, read_arrays, read_json, write_json, write_whole
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.learning.training import Training

OUTCOME = "training.json"  # with the policy, all that is kept of training once it ends


def run(job: Job) -> float:
    """Returns the best mean return on validation, for sweepers that tune."""
    folder = training_folder(job)
    folder.announce(job.config)
    with folder.claimed(), closing(RunTracker(job, folder)) as tracker:
        outcome = _earlier_outcome(folder)
        training = None if outcome else new_training(job)
        baselines = scored_baselines(job)
        if training:
            outcome = _train(job, folder, training, tracker)
        assert outcome is not None
        policy, summary = job.load_policy(folder.path), summary_of(folder.path)
        identities = [baseline.record["identity"] for baseline in baselines]
        if not summary or [baseline["identity"] for baseline in summary["baselines"]] != identities:
            about = {"policy": POLICY} | {key: value for key, value in outcome.items() if key != "curve"}
            finish_with_baselines(folder, policy, job, baselines, about, {CURVE: _curve_csv(outcome["curve"])})
        tracker.finish(outcome["curve"])
    for env in job.config.transfer:
        evaluate_elsewhere(job, policy, env)
    return float(outcome["validation_return"])


def new_training(job: Job) -> Training:
    config = job.config
    machine.check_device(config)
    machine.check_memory(config, size_of(config))
    return Training(environment_of(config), config.algo, config.train, config.seed, machine.device_of(config))


def _earlier_outcome(folder: Folder) -> dict[str, Any] | None:
    with suppress(DamagedFileError):
        origin = read_arrays(folder.path / POLICY, "policy")[1]["origin"]
        if all(origin.get(key) == folder.record[key] for key in ("identity", "seed")):
            return read_json(folder.path / OUTCOME)
    return None


def _train(job: Job, folder: Folder, training: Training, tracker: RunTracker) -> dict[str, Any]:
    checkpoints, logged = Checkpoints(folder, training, job.config.checkpoint_seconds), 0
    checkpoints.resume()
    try:
        with closing(checkpoints.updates()) as updates:
            for _ in updates:
                if len(training.curve) > logged:
                    write_whole(folder.path / CURVE, _curve_csv(training.curve))
                    tracker.follow(training.curve)
                    logged = len(training.curve)
    except FloatingPointError as error:
        raise FloatingPointError(
            f"training diverged at update {training.update + 1}: {error}. Try a lower train.learning_rate."
        ) from error
    policy = TrainedPolicy.of(training)
    policy.origin = folder.record
    policy.save(folder.path / POLICY)
    outcome = {
        "validation_return": training.best_return,
        "picked_update": training.best_update,
        "measured": {"cpu_seconds": checkpoints.cpu_seconds, "weights": training.learner.weight_count()},
        "versions": machine.versions(),
        "curve": training.curve,
    }
    write_json(folder.path / OUTCOME, outcome)
    checkpoints.discard()
    return outcome


def _curve_csv(curve: list[dict[str, float]]) -> str:
    return pd.DataFrame(curve).to_csv(index=False)
