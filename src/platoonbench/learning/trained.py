"""A trained policy: its weights, the rules that they were learned under, and its file."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from platoonbench.errors import InputError, require
from platoonbench.files import identity_of, write_arrays
from platoonbench.learning.learner import State
from platoonbench.learning.plugins import imported, path_of, require_trusted
from platoonbench.learning.training import Training
from platoonbench.world.network import Network
from platoonbench.world.protocols import ACTIONS, Observations, Policy
from platoonbench.world.settings import Rules

LEARNED_UNDER = ("c_u", "c_w", "c_bound", "w_bound", "hard_budget", "beta", "announce")
MOVES = ("speed", "speeds", "ways")  # they give actions their meaning
FOR_MOVES = ("reach", "c_detour")
STORED = ("options", "rules", "network", "origin")


@dataclass(eq=False)
class TrainedPolicy(Policy):
    """Runs on any network and fleet, but refuses other rules unless `allow_other_rules` is set.

    One that learned only when to wait runs under any choices, at the usual way and speed. Any other needs its own,
    unless its class sets `any_moves`: no weight of it belongs to one way or speed.
    """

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
        self.name = getattr(self._policy, "name", type(self._policy).__name__)  # for errors
        self.sees_moves = "ways" in self.rules
        self.any_moves = getattr(self._policy, "any_moves", False)
        if note := getattr(self._policy, "note", None):
            self.note = lambda seen: note(self._familiar(seen))

    @classmethod
    def of(cls, training: Training) -> "TrainedPolicy":
        """The weights that did best on validation."""
        learner, env = training.learner, training.environment.settings
        keys = (*LEARNED_UNDER, *MOVES, *FOR_MOVES) if env.moves > 1 else LEARNED_UNDER
        rules = {key: value for key, value in asdict(env).items() if key in keys}
        if env.reach and learner.policy(training.best).observation == "boards":
            rules["reach"] = env.reach
        identity = identity_of(path_of(type(learner)), repr(env), repr(training.algo), repr(training.train))
        origin = {"name": training.algo.name, "identity": identity, "seed": training.seed}
        network = roads_digest(training.environment.network)
        return cls(learner.policy_class, training.best, learner.policy_options(), rules, network, origin)

    @classmethod
    def stored(cls, path: Path, weights: State, about: dict[str, Any], trusted: Collection[str]) -> "TrainedPolicy":
        """From the contents of the file at `path`. Its class may come from the `trusted` packages."""
        require_trusted(about["class"], path, trusted)
        policy_class = imported("Its policy_class", about["class"])
        require(_is_policy(policy_class), f"{path} names {about['class']}, which is no Policy.")
        return cls(policy_class, weights, **{name: about[name] for name in STORED})

    def save(self, path: str | Path) -> None:
        write_arrays(Path(path), "policy", self.weights, self.description())

    def description(self) -> dict[str, Any]:
        """What its file holds beside the weights."""
        name = path_of(self.policy_class)
        require("<" not in name, f"{name} could not be loaded again. Define it at the top level of its module.")
        require(_is_policy(self.policy_class), f"The policy_class, {name}, must be a subclass of Policy.")
        try:
            json.dumps(self.options)
        except TypeError as error:
            raise InputError(f"policy_options() must return what JSON can hold: {error}.") from error
        return {"class": name} | {key: getattr(self, key) for key in STORED}

    def fits(self, network: Network) -> bool:
        """Whether what it learned holds on this network. Counts of trucks say nothing of the roads; boards do."""
        return self.observation in ("messages", "boards") or self.network == roads_digest(network)

    def check_rules(self, rules: Rules) -> None:
        if self.sees_moves and not self.any_moves:
            own, given = _moves(Rules(**{key: self.rules[key] for key in MOVES})), _moves(rules)
            require(
                own == given,
                f"This policy was trained with other choices ({own}), and its actions mean nothing under {given}. "
                "Set the same `choices`, or train a new one.",
            )
        differing = [
            f"env.{key}={str(value).lower()}"
            for key, value in self.rules.items()
            if key not in MOVES and getattr(rules, key) != value
        ]
        require(
            self.allow_other_rules or not differing,
            f"This policy was trained with {' '.join(differing)}, and may choose badly under other rules. "
            "Set the same, train a new one, or accept that with allow_other_rules=true.",
        )

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self.check_rules(rules)
        if rules.moves > 1 and not self.sees_moves:
            rules = replace(rules, speeds=[], ways=1).read_only()
        self._policy.reset(network, rules, fleet_sizes)

    def act(self, seen: Observations) -> Any:
        return self._policy.act(self._familiar(seen))

    def _familiar(self, seen: Observations) -> Observations:
        """Without the actions that it never learned, or the boards that it never heard."""
        if seen.boards and seen.boards.heard.shape[1] > 1 and not self.rules.get("reach"):
            seen = seen._replace(boards=seen.boards._replace(heard=seen.boards.heard[:, :1].copy()))
        if self.sees_moves or seen.legal.shape[1] == len(ACTIONS):
            return seen
        return seen._replace(legal=seen.legal[:, : len(ACTIONS)].copy())


def _is_policy(kind: Any) -> bool:
    return Policy in getattr(kind, "__mro__", ())


def _moves(rules: Rules) -> str:
    speeds = ",".join(f"{speed:g}" for speed in sorted(rules.speeds))
    chosen = f"env.speeds=[{speeds}] env.speed={rules.speed:g}" if len(rules.speeds) > 1 else "one speed"
    return f"env.ways={rules.ways} {chosen}"


def roads_digest(network: Network) -> str:
    return identity_of(sorted((edge.tail, edge.head, int(edge.minutes)) for edge in network.edges))
