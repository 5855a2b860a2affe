"""A trained policy: its weights, the rules that they were learned under, and its file."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from platoonbench.errors import require
from platoonbench.files import digest, write_arrays
from platoonbench.learning.learner import State
from platoonbench.learning.plugins import imported, path_of, require_trusted
from platoonbench.learning.training import Training
from platoonbench.world.network import Network
from platoonbench.world.protocols import Observations, Policy
from platoonbench.world.settings import Rules

LEARNED_UNDER = ("c_u", "c_w", "c_bound", "w_bound", "hard_budget", "beta", "announce")
STORED = ("options", "rules", "network", "origin")


@dataclass(eq=False)
class TrainedPolicy(Policy):
    """Runs on any network and fleet, but refuses other rules unless `allow_other_rules` is set."""

    policy_class: Callable[..., Policy]
    weights: State
    options: dict[str, Any]  # the class's other arguments
    rules: dict[str, Any]
    network: str | None = None  # a digest of the roads that it learned on
    origin: dict[str, Any] = field(default_factory=dict)  # the run that made it
    allow_other_rules: bool = False

    def __post_init__(self) -> None:
        self._policy = self.policy_class(self.weights, **self.options)
        self.observation, self.every_minute = self._policy.observation, self._policy.every_minute

    @classmethod
    def of(cls, training: Training) -> "TrainedPolicy":
        """The weights that did best on validation."""
        learner, env = training.learner, training.environment.settings
        rules = {key: getattr(env, key) for key in LEARNED_UNDER}
        settings = [path_of(type(learner)), *(asdict(part) for part in (env, training.algo, training.train))]
        identity = digest(json.dumps(settings, default=str).encode())
        origin = {"name": training.algo.name, "identity": identity, "seed": training.seed}
        network = roads_digest(training.environment.network)
        return cls(type(learner).policy_class, training.best, learner.policy_options(), rules, network, origin)

    @classmethod
    def stored(cls, path: Path, weights: State, about: dict[str, Any], trusted: Collection[str]) -> "TrainedPolicy":
        """From the contents of the file at `path`. Its class may come from the `trusted` packages."""
        require_trusted(about["class"], path, trusted)
        policy_class = imported("Its policy_class", about["class"])
        require(Policy in getattr(policy_class, "__mro__", ()), f"{path} names {about['class']}, which is no Policy.")
        return cls(policy_class, weights, **{name: about[name] for name in STORED})

    def save(self, path: str | Path) -> None:
        about = {"class": path_of(self.policy_class)} | {name: getattr(self, name) for name in STORED}
        write_arrays(Path(path), "policy", self.weights, about)

    def fits(self, network: Network) -> bool:
        """Whether what it learned holds on this network. Counts of trucks say nothing of the roads; messages do."""
        return self.observation == "messages" or self.network == roads_digest(network)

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
        self._policy.reset(network, rules, fleet_sizes)

    def act(self, seen: Observations) -> Any:
        return self._policy.act(seen)


def roads_digest(network: Network) -> str:
    roads = sorted((edge.tail, edge.head, int(edge.minutes)) for edge in network.edges)
    return digest(json.dumps(roads).encode())
