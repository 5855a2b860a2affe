"""`task=evaluate`: a saved policy or a baseline, on an environment's scenario sets."""

from dataclasses import fields, replace

from platoonbench.app.config import TRAFFIC, Job, preset, varied
from platoonbench.app.store.records import evaluation_folder
from platoonbench.app.store.scoring import score_policy, scored_baselines, write_scores
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.world.settings import EnvSettings, Rules


def run(job: Job) -> None:
    policy = job.load_policy() if job.config.policy else None
    for placed in (job, *elsewhere(job)):
        if policy:
            evaluate(placed, policy)
        else:
            scored_baselines(placed)


def evaluate(job: Job, policy: TrainedPolicy) -> None:
    policy.allow_other_rules = job.config.allow_other_rules
    scores = score_policy(policy.origin.get("name", "policy"), policy, job.config)
    baselines = scored_baselines(job)
    folder = evaluation_folder(job, policy)
    with folder.lock("record"):
        if folder.holds_other_inputs():  # other weights that claim the same config and seed
            folder = evaluation_folder(job, policy, apart=True)
        folder.announce(job.config)
    with folder.claimed():
        write_scores(folder, scores, baselines, {})


def elsewhere(job: Job) -> list[Job]:
    """Where else the job's method is to be scored, unchanged."""
    return [*(_transferred(job, env) for env in job.config.transfer), *varied(job)]


def _transferred(job: Job, env: str) -> Job:
    """The job on another preset's network and fleet, under its own rules, choices and traffic."""
    own = job.config.env
    with_the_network = ("horizon",) if own.speeds else ("horizon", "speed")
    carried = [key for key in (*(rule.name for rule in fields(Rules)), *TRAFFIC) if key not in with_the_network]
    smoke = ["train=smoke"] if job.config.train.name == "smoke" else []
    there = preset(f"env={env}", f"traffic={job.choices['traffic']}", *smoke)["env"]
    settings = EnvSettings(**there | {key: getattr(own, key) for key in carried})
    changes = {
        key: value
        for key, value in job.changes.items()
        if not key.startswith("env.") or key.removeprefix("env.") in carried
    }
    return replace(job, config=replace(job.config, env=settings), changes=changes, choices=job.choices | {"env": env})
