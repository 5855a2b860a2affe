"""`task=evaluate`: a saved policy or a baseline, on an environment's scenario sets."""

from dataclasses import replace

from platoonbench.app.config import Job, preset
from platoonbench.app.store.records import evaluation_folder
from platoonbench.app.store.scoring import finish_with_baselines, scored_baselines
from platoonbench.learning.trained import LEARNED_UNDER, TrainedPolicy
from platoonbench.world.settings import EnvSettings


def run(job: Job) -> None:
    if job.config.policy:
        _evaluate(job, job.load_policy())
    else:
        scored_baselines(job)


def evaluate_elsewhere(job: Job, policy: TrainedPolicy, env: str) -> None:
    _evaluate(_elsewhere(job, env), policy)


def _elsewhere(job: Job, env: str) -> Job:
    """The job on another preset's scenarios, under the rules that it trained with."""
    rules = {key: getattr(job.config.env, key) for key in LEARNED_UNDER}
    smoke = ["train=smoke"] if job.config.train.name == "smoke" else []
    settings = EnvSettings(**preset(f"env={env}", *smoke)["env"] | rules)
    kept = {key: value for key, value in job.changes.items() if not key.startswith("env.") or key[4:] in rules}
    return replace(job, config=replace(job.config, env=settings), changes=kept)


def _evaluate(job: Job, policy: TrainedPolicy) -> None:
    policy.check_rules(job.config.env)
    baselines, folder = scored_baselines(job), evaluation_folder(job, policy.origin, policy.weights)
    folder.announce(job.config)
    with folder.claimed():
        finish_with_baselines(folder, policy, job, baselines, {}, {})
