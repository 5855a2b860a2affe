"""One scored run, as reports know it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from platoonbench.evaluation.names import label_of, phrase_of

FIRST_RELEASE = "0.1.0"
# A label hid a run's settings from that release's compact scores. These are the labels of its `+sweep=recipe`.
FORMAT_1_DAY_STEPS = ("1-paper", "2-hard-budget", "3-only-choices", "4-optimiser-and-mixer", "5-faster-targets")
FORMAT_1_EDGE_STEPS = ("6-edge-credit-route-pay", "7-explore-by-queue", "8-action-gap")


@dataclass
class Run:
    """One seed of a learner, or a baseline, on one arena. It has no scores until it is finished."""

    arena: dict[str, Any]  # identity, label, family, trucks, and from format 2: name, changes, choices, traffic, split
    identity: str  # of the config, without the seed
    name: str
    changes: dict[str, Any]
    seed: int | None = None
    scores: dict[str, list[Any]] = field(default_factory=dict)  # columns
    curve: dict[str, list[float]] = field(default_factory=dict)  # columns: update, return, and days, decisions if known
    measured: dict[str, Any] = field(default_factory=dict)  # cpu_seconds, decision_seconds, habits, weights, local
    trouble: str = ""  # why it is not finished
    settings: dict[str, Any] = field(default_factory=dict)  # every value that it was scored with, by dotted key
    learner: str = ""  # runs of one learner and seed share their starting weights and days
    # Any of: title, sees, variant (such as edge credit), source (if not this code).
    about: dict[str, Any] = field(default_factory=dict)

    @property
    def split(self) -> str:
        """The held-out set on which it is judged."""
        return str(self.arena.get("split", "test"))

    @property
    def variant(self) -> str:
        return str(self.about.get("variant") or "")

    @property
    def other_changes(self) -> dict[str, Any]:
        """Its changes, less any that its variant already names."""
        named = self.variant.split(", ") if self.variant else []
        return {key: value for key, value in self.changes.items() if phrase_of(key, value) not in named}

    @property
    def label(self) -> str:
        return label_of(self.name, self.other_changes, self.variant)


def from_format_1(run: Run, config: dict[str, Any] | None) -> Run:
    """A run as the first release stored it, in today's terms. `config` is its folder's, if it has one."""
    run.arena = _read_label(run.arena["label"]) | run.arena
    run.about = run.about | {"source": FIRST_RELEASE}
    if run.seed is None:
        return run
    trained_here = config if "trained_on" not in run.changes else None  # a carried policy's folder has another job's
    if trained_here:
        learner, credit = trained_here["algo"]["learner"], trained_here["train"]["credit"]
    else:
        # A user's own mixer goes by an unknown name, but the only other learner went by its own.
        learner, credit = "lookahead" if run.name == "lookahead" else "q", _format_1_credit(run.changes)
    run.learner = f"{learner} {FIRST_RELEASE}"
    if learner == "q":
        run.about["variant"] = {"edge": "edge credit", "day": "", None: "credit not recorded"}[credit]
    return run


def _format_1_credit(changes: dict[str, Any]) -> str | None:
    """Edge credit was the default."""
    if "label" in changes:
        known = dict.fromkeys(FORMAT_1_DAY_STEPS, "day") | dict.fromkeys(FORMAT_1_EDGE_STEPS, "edge")
        return known.get(changes["label"])
    return str(changes.get("train.credit", "day" if changes.get("train") == "paper" else "edge"))


def _read_label(label: str) -> dict[str, Any]:
    """The preset and the changes in an arena's label, such as `yrd (c_w=2.2, trucks=50)`."""
    name, _, listed = label.removesuffix(")").partition(" (")
    changes = {}
    for key, text in re.findall(r"(\w+)=(.*?)(?=, \w+=|$)", listed):
        changes[f"env.{key}"] = text
        with suppress(ValueError):
            changes[f"env.{key}"] = json.loads(text)
    return {"name": name, "changes": changes}
