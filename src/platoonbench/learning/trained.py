"""A trained policy: its weights, the rules that they were learned under, and its file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platoonbench import policies
from platoonbench.algorithms.lookahead.policy import LookaheadPolicy
from platoonbench.algorithms.q.policy import QPolicy
from platoonbench.arrays import Bools, Floats
from platoonbench.envs.environment import Environment
from platoonbench.errors import require
from platoonbench.files import read_arrays, write_arrays
from platoonbench.learning.settings import AlgoSettings, TrainSettings
from platoonbench.learning.training import Training
from platoonbench.world.network import Network
from platoonbench.world.protocols import Observations, Policy
from platoonbench.world.settings import Rules

PUBLISHED = Path(policies.__file__).parent
LEARNED_UNDER = ("c_u", "c_w", "c_bound", "w_bound", "hard_budget", "beta", "announce")
STORED = ("rules", "observation", "every_minute", "origin")


@dataclass(eq=False)
class TrainedPolicy(Policy):
    """Runs on any network and fleet, but refuses other rules unless `allow_other_rules` is set."""

    weights: dict[str, Floats]
    rules: dict[str, Any]
    observation: str = "paper"
    every_minute: bool = False
    origin: dict[str, Any] = field(default_factory=dict)  # the run that made it
    allow_other_rules: bool = False

    @classmethod
    def of(cls, training: Training) -> "TrainedPolicy":
        """The weights that did best on validation."""
        policy = training.learner.policy(training.best)
        rules = {key: getattr(training.environment.settings, key) for key in LEARNED_UNDER}
        return cls(training.best, rules, policy.observation, policy.every_minute, {"name": training.algo.name})

    def check_rules(self, rules: Rules) -> None:
        differing = [
            f"env.{key}={str(value).lower()}" for key, value in self.rules.items() if getattr(rules, key) != value
        ]
        require(
            self.allow_other_rules or not differing,
            f"This policy was trained with {' '.join(differing)}, and may choose badly under other rules. "
            "Set the same, train a new one, or accept that with allow_other_rules=true.",
        )

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self.check_rules(rules)
        if self.observation == "messages":
            self._policy: Policy = LookaheadPolicy(self.weights)
        else:
            self._policy = QPolicy(self.weights, self.observation, self.every_minute)
        self._policy.reset(network, rules, fleet_sizes)

    def act(self, seen: Observations) -> Bools:
        return self._policy.act(seen)

    def save(self, path: str | Path) -> None:
        write_arrays(Path(path), "policy", self.weights, {name: getattr(self, name) for name in STORED})


def load_policy(source: str | Path, allow_other_rules: bool = False) -> TrainedPolicy:
    """`source` is a policy file, a run's folder, or the name of a published policy such as `lookahead`."""
    published = {path.stem: path for path in sorted(PUBLISHED.glob("*.safetensors"))}
    path = Path(source) / "policy.safetensors" if Path(source).is_dir() else Path(source)
    if not path.exists():
        require(str(source) in published, f"There is no policy file {path}. Published ones: {', '.join(published)}.")
        path = published[str(source)]
    weights, about = read_arrays(path, "policy")
    return TrainedPolicy(weights, **{name: about[name] for name in STORED}, allow_other_rules=allow_other_rules)


def train(
    environment: Environment,
    algo: AlgoSettings | None = None,
    settings: TrainSettings | None = None,
    seed: int = 0,
    device: str = "cpu",
) -> TrainedPolicy:
    """Train to the end. Iterate over a `Training` to watch the curve or to save checkpoints."""
    training = Training(environment, algo or AlgoSettings(), settings or TrainSettings(), seed, device)
    for _ in training:
        pass
    return TrainedPolicy.of(training)
