"""The default learner and the published policies, for use from Python."""

from collections.abc import Collection
from pathlib import Path

from platoonbench import policies
from platoonbench.algorithms.migrations import migrated_policy
from platoonbench.algorithms.q.settings import AlgoSettings, TrainSettings
from platoonbench.envs.environment import Environment
from platoonbench.errors import require
from platoonbench.files import read_arrays
from platoonbench.learning.settings import Algorithm, Loop
from platoonbench.learning.trained import TrainedPolicy
from platoonbench.learning.training import Training

__all__ = ["AlgoSettings", "TrainSettings", "load_policy", "nearest_published", "published_policies", "train"]

PUBLISHED = Path(policies.__file__).parent


def train(
    environment: Environment,
    algo: Algorithm | None = None,
    settings: Loop | None = None,
    seed: int = 0,
    device: str = "cpu",
) -> TrainedPolicy:
    """Train to the end. Iterate over a `Training` to watch the curve or to save checkpoints."""
    algo = algo or AlgoSettings()
    training = Training(environment, algo, settings or algo.train_settings(), seed, device)
    for _ in training:
        pass
    return TrainedPolicy.of(training)


def published_policies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PUBLISHED.glob("*.safetensors"))}


def nearest_published(name: str, choices: str, traffic: str) -> str:
    """The published policy of this learner that suits these options best, such as `lookahead-all-delayed`.

    Its choices matter more than its traffic. One for `all` serves fewer choices too, if its weights allow.
    """
    published = published_policies()
    for trained_with in (choices, "all") if choices != "wait" else ():
        for found in (f"{name}-{trained_with}-{traffic}", f"{name}-{trained_with}"):
            if found in published and (trained_with == choices or load_policy(found).any_moves):
                return found
    return f"{name}-{traffic}" if f"{name}-{traffic}" in published else name


def load_policy(source: str | Path, allow_other_rules: bool = False, trusted: Collection[str] = ()) -> TrainedPolicy:
    """`source` is a policy file, a run's folder, or the name of a published policy such as `lookahead`.

    The policy of a user's learner needs its class: import that first, or name its package in `trusted`.
    """
    published = published_policies()
    path = Path(source) / "policy.safetensors" if Path(source).is_dir() else Path(source)
    if not path.exists():
        require(str(source) in published, f"There is no policy file {path}. Published ones: {', '.join(published)}.")
        path = published[str(source)]
    weights, about = read_arrays(path, "policy")
    policy = TrainedPolicy.stored(path, weights, migrated_policy(path, about), trusted)
    policy.allow_other_rules = allow_other_rules
    return policy
