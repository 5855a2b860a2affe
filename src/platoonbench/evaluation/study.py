"""Scored runs, gathered for comparison: by arena, then by method."""

import gzip
import json
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from platoonbench.arrays import Floats
from platoonbench.errors import InputError
from platoonbench.evaluation.scores import best_possible
from platoonbench.files import read_json, write_json, write_whole
from platoonbench.world.network import Network

Item = TypeVar("Item")
ORDER = ("lookahead", "aqmix", "qmix", "vdn", "iql", "no_wait", "threshold", "hub_plan", "nash", "team", "optimum")


def label_of(name: str, changes: dict[str, Any]) -> str:
    """A preset's name, with whatever was set apart from it."""
    if list(changes) == ["label"]:
        return f"{name} ({changes['label']})"
    short = Counter(key.rpartition(".")[2] for key in changes)
    parts = [
        f"{key if short[key.rpartition('.')[2]] > 1 else key.rpartition('.')[2]}="
        f"{value if isinstance(value, str) else json.dumps(value)}"
        for key, value in changes.items()
    ]
    return f"{name} ({', '.join(parts)})" if parts else name


@dataclass
class Run:
    """One seed of a learner, or a baseline, on one arena. It has no scores until it is finished."""

    arena: dict[str, Any]  # the scenario sets and prices: identity, label, family, trucks
    identity: str  # of the config, without the seed
    name: str
    changes: dict[str, Any]
    seed: int | None = None
    scores: dict[str, list[Any]] = field(default_factory=dict)  # columns
    curve: dict[str, list[float]] = field(default_factory=dict)  # columns: update, return
    measured: dict[str, Any] = field(default_factory=dict)  # cpu_seconds, decision_seconds, habits, weights
    trouble: str = ""  # why it is not finished
    settings: dict[str, Any] = field(default_factory=dict)  # every value that it was scored with, by dotted key
    learner: str = ""  # runs of one learner and seed share their starting weights and days
    about: dict[str, str] = field(default_factory=dict)  # from its config: `title`, and what it `sees`


def from_format_1(run: Run, config: dict[str, Any] | None) -> Run:
    """A run as the first release stored it, in today's terms. `config` is its folder's, if it has one."""
    if config and run.seed is not None and "trained_on" not in run.changes:
        run.settings = {f"{group}.{key}": value for group in ("algo", "train") for key, value in config[group].items()}
    return run


@dataclass
class Method:
    """The runs of one config. Runs of different configs are never pooled."""

    label: str
    runs: list[Run]

    def __post_init__(self) -> None:
        self.name, self.changes, self.learned = self.runs[0].name, self.runs[0].changes, self.runs[0].seed is not None

    @property
    def has_interval(self) -> bool:
        """One seed says nothing of how seeds vary."""
        return not self.learned or len(self.runs) > 1

    def scores(self, split: str, column: str = "return") -> Floats:
        """By seed and scenario."""
        chosen = np.array(self.runs[0].scores["split"]) == split
        return np.array([run.scores[column] for run in self.runs], float)[:, chosen]

    def curves(self) -> tuple[Floats, Floats]:
        """The updates that every seed logged, and the returns there, by seed."""
        updates = sorted(set.intersection(*(set(run.curve["update"]) for run in self.runs)))
        return np.array(updates), np.array(
            [np.interp(updates, run.curve["update"], run.curve["return"]) for run in self.runs]
        )

    def measured(self, name: str) -> Floats:
        return np.array([run.measured.get(name, np.nan) for run in self.runs], float)


@dataclass
class Arena:
    """Methods scored on the same scenarios at the same prices."""

    label: str
    about: dict[str, Any]
    network: Network
    methods: dict[str, Method]
    missing: list[str]  # a sentence for each unfinished run

    def optimum(self, split: str) -> Floats:
        """One row, by scenario: the tightest limit that any run of the optimum proved."""
        solved = [pd.DataFrame(found.runs[0].scores) for found in self.methods.values() if found.name == "optimum"]
        limits = [best_possible(scores[scores["split"] == split]).to_numpy() for scores in solved]
        unknown = np.nan * next(iter(self.methods.values())).scores(split)[0]
        return np.atleast_2d(np.min(limits or [unknown], axis=0))

    def main_methods(self) -> list[Method]:
        """For each name, the method closest to its preset."""
        groups = _grouped(self.methods.values(), lambda method: method.name).values()
        return [min(group, key=lambda method: len(method.changes)) for group in groups]

    def main(self, name: str) -> Method | None:
        return next((method for method in self.main_methods() if method.name == name), None)


@dataclass
class Study:
    runs: list[Run]
    networks: dict[str, dict[str, Any]]  # by arena family

    @cached_property
    def arenas(self) -> list[Arena]:
        ordered = sorted(self.runs, key=lambda run: (run.arena["trucks"], run.arena["label"]))
        groups = _grouped(ordered, lambda run: run.arena["identity"])
        labels = _distinct({identity: runs[0].arena["label"] for identity, runs in groups.items()})
        return [self._arena(labels[identity], runs) for identity, runs in groups.items()]

    def _arena(self, label: str, runs: list[Run]) -> Arena:
        def rank(run: Run) -> tuple[Any, ...]:
            place = ORDER.index(run.name) if run.name in ORDER else len(ORDER) - 1.5
            return run.seed is None, place, run.name, label_of("", run.changes), run.identity, run.seed or 0

        groups = _grouped(sorted(runs, key=rank), lambda run: run.identity)
        labels = _distinct({identity: label_of(group[0].name, group[0].changes) for identity, group in groups.items()})
        methods, missing = {}, []
        for identity, group in groups.items():
            if finished := [run for run in group if run.scores]:
                methods[labels[identity]] = Method(labels[identity], finished)
            for run in group:
                if not run.scores:
                    seed = "" if run.seed is None else f" seed {run.seed}"
                    missing.append(f"{labels[identity]}{seed} is missing: {run.trouble}")
        return Arena(label, runs[0].arena, Network(**self.networks[runs[0].arena["family"]]), methods, missing)

    def save(self, folder: Path) -> None:
        """The compact scores, from which the whole report can be drawn again."""
        runs = json.dumps([asdict(run) for run in self.runs], separators=(",", ":"))
        write_whole(folder / "runs.json.gz", gzip.compress(runs.encode(), mtime=0))
        write_json(folder / "networks.json", {"networks": self.networks})

    @classmethod
    def load(cls, folder: Path) -> "Study":
        networks = read_json(folder / "networks.json")["networks"]
        try:
            runs = json.loads(gzip.decompress((folder / "runs.json.gz").read_bytes()))
        except (OSError, EOFError) as error:
            raise InputError(f"{folder / 'runs.json.gz'} cannot be read: {error}.") from error
        return cls([Run(**run) for run in runs], networks)


def _grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _distinct(labels: dict[str, str]) -> dict[str, str]:
    """Where other code or input files hide behind one label, add the identity."""
    counts = Counter(labels.values())
    return {identity: f"{label} [{identity[:6]}]" if counts[label] > 1 else label for identity, label in labels.items()}
