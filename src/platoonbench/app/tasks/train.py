"""`task=train`: one seed of one config, from wherever it last stopped."""

from contextlib import closing

from platoonbench.app import machine
from platoonbench.app.config import Config, Job
from platoonbench.app.store.arenas import environment_of
from platoonbench.app.store.checkpoints import Checkpoints
from platoonbench.app.store.folders import Folder
from platoonbench.app.store.outcomes import Outcome, read_outcome, write_curve, write_outcome
from platoonbench.app.store.records import size_of, training_folder
from platoonbench.app.store.scoring import is_scored_beside, score_policy, scored_baselines, write_scores
from platoonbench.app.store.tracking import RunTracker
from platoonbench.app.tasks.evaluate import elsewhere, evaluate
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.learning.training import Training


def run(job: Job) -> float:
    """Returns the best mean return on validation, for sweepers that tune."""
    config, folder = job.config, training_folder(job)
    folder.announce(config)
    with folder.claimed(), closing(RunTracker(job, folder)) as tracker:
        outcome = read_outcome(folder) or _train(config, folder, tracker)
        policy = job.load_policy(folder.path)  # so that the scores are those of the file
        baselines = scored_baselines(job)
        if not is_scored_beside(folder, baselines):
            scores = score_policy(config.algo.name, policy, config)
            write_curve(folder, outcome.curve)
            write_scores(folder, scores, baselines, outcome.summary())
        tracker.finish(outcome.curve)
    for placed in elsewhere(job):
        evaluate(placed, policy)
    return outcome.validation_return


def new_training(config: Config) -> Training:
    machine.check_device(config)
    machine.check_memory(config, size_of(config))
    return Training(environment_of(config), config.algo, config.train, config.seed, machine.device_of(config))


def _train(config: Config, folder: Folder, tracker: RunTracker) -> Outcome:
    training = new_training(config)
    TrainedPolicy.of(training).description()  # a policy that cannot be stored is refused now, not after training
    checkpoints = Checkpoints(folder, training, config.checkpoint_seconds)
    checkpoints.resume()
    points = 0
    with closing(checkpoints.updates()) as updates:
        for _ in updates:
            if len(training.curve) > points:
                write_curve(folder, training.curve)
                tracker.follow(training.curve)
                points = len(training.curve)

    measured = {"cpu_seconds": checkpoints.cpu_seconds, "weights": training.learner.weight_count()}
    outcome = Outcome(training.best_return, training.best_update, measured, machine.versions(), training.curve)
    write_outcome(folder, TrainedPolicy.of(training), outcome)
    checkpoints.discard()
    return outcome
