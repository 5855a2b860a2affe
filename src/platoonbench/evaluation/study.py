"""Scored runs, gathered for comparison: by arena, then by method."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from platoonbench.evaluation.arena import SHORT, Arena, Method
from platoonbench.evaluation.names import CHOICES, answers_to, in_words, place_of
from platoonbench.evaluation.runs import Run, from_format_1
from platoonbench.files import DamagedFileError, read_json, write_json, write_whole

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
Configs = dict[str, list[list[Run]]]  # by label, the runs of each config that bears it
RUNS, NETWORKS = "runs.json.gz", "networks.json"


@dataclass
class Study:
    runs: list[Run]
    networks: dict[str, dict[str, Any]]  # by arena family

    @cached_property
    def arenas(self) -> list[Arena]:
        """The paper's model first; then by traffic, choices and fleet."""

        def rank(run: Run) -> tuple[Any, ...]:
            arena = run.arena
            choices = arena.get("choices", "wait")
            wider = (
                arena.get("traffic", "certain") != "certain",
                CHOICES.index(choices) if choices in CHOICES else len(CHOICES),
            )
            return *wider, arena["trucks"], arena["label"], arena["identity"]

        groups = grouped(sorted(self.runs, key=rank), lambda run: run.arena["identity"])
        # One arena can be reached by several commands. Today's code and the plainest command describe it best.
        abouts = {
            identity: min(runs, key=lambda run: ("source" in run.about, len(run.arena["label"]))).arena
            for identity, runs in groups.items()
        }
        labels = Counter(about["label"] for about in abouts.values())
        configs = {identity: _configs_of(runs) for identity, runs in groups.items()}
        # Where two sources score differently under one label, each is named on every arena, so no row mixes them.
        everywhere = [pair for found in configs.values() for pair in found.items()]
        disputed = {label for label, alike in everywhere if len(set(map(_source, alike))) > 1}
        arenas = []
        for identity, about in abouts.items():
            tag = identity[:SHORT] if labels[about["label"]] > 1 else ""
            methods, missing = _methods_of(configs[identity], disputed)
            if about.get("split") == "validation":  # it is there to choose by, so the best comes first
                methods.sort(key=lambda method: -method.scores("validation").mean())
            arenas.append(Arena(about, tag, self.networks[about["family"]], methods, missing))
        return arenas

    def where(self, wanted: Callable[[Run], bool]) -> "Study":
        runs = list(filter(wanted, self.runs))
        return Study(runs, {run.arena["family"]: self.networks[run.arena["family"]] for run in runs})

    def joined(self, other: "Study") -> "Study":
        """Both studies' runs. Of a run that both hold, this study's stays, unless only the other's is finished."""
        runs: dict[tuple[str, int | None], Run] = {}
        for run in sorted((*self.runs, *other.runs), key=lambda run: not run.scores):
            runs.setdefault((run.identity, run.seed), run)
        return Study(list(runs.values()), other.networks | self.networks)

    def not_superseded_by(self, newer: "Study") -> "Study":
        """Less the methods that `newer` has run again, and the arenas whose label it uses for other days or prices."""
        finished = [run for run in newer.runs if run.scores]
        identities = {run.identity for run in finished}
        methods = {(run.arena["identity"], run.label) for run in finished}
        arenas = {run.arena["identity"] for run in finished}
        labels = {(run.arena["label"], run.split) for run in finished}

        def stands(run: Run) -> bool:
            if run.arena["identity"] not in arenas:
                return (run.arena["label"], run.split) not in labels
            return run.identity in identities or (run.arena["identity"], run.label) not in methods

        return self.where(stands)

    def without(self, pattern: str) -> "Study":
        """Less the runs that `METHOD` or `ARENA/METHOD` names. Either part is a label, or an identity's start."""
        arena, _, method = pattern.rpartition("/")

        def names(part: str, label: str, identity: str) -> bool:
            return answers_to(part, label) or (len(part) >= SHORT and identity.startswith(part))

        return self.where(
            lambda run: (
                not names(method, run.label, run.identity)
                or not names(arena or "*", run.arena["label"], run.arena["identity"])
            )
        )

    def marked(self, source: str) -> "Study":
        """`source` will tell these runs from others of the same label."""
        return Study([replace(run, about=run.about | {"source": source}) for run in self.runs], self.networks)

    def save(self, folder: Path) -> None:
        """The compact scores, from which the whole report can be drawn again."""
        ordered = sorted(self.runs, key=lambda run: (run.arena["identity"], run.identity, run.seed or 0))
        runs = json.dumps([vars(run) for run in ordered], separators=(",", ":"))
        write_whole(folder / RUNS, gzip.compress(runs.encode(), compresslevel=6, mtime=0))
        write_json(folder / NETWORKS, {"networks": dict(sorted(self.networks.items()))})

    @classmethod
    def load(cls, folder: Path) -> "Study":
        networks = read_json(folder / NETWORKS)["networks"]
        try:
            stored = json.loads(gzip.decompress((folder / RUNS).read_bytes()))
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise DamagedFileError(f"{folder / RUNS} cannot be read: {error}.") from error
        return cls([Run(**run) if "about" in run else from_format_1(Run(**run), None) for run in stored], networks)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _configs_of(runs: list[Run]) -> Configs:
    """One arena's runs in the order of the tables, less any config that only repeats another."""

    def rank(run: Run) -> tuple[Any, ...]:
        preset_first = in_words("", run.other_changes) != "", run.label, "source" in run.about
        return run.seed is None, place_of(run.name), run.name, *preset_first, run.identity, run.seed or 0

    found: Configs = {}
    for label, alike in grouped(sorted(runs, key=rank), lambda run: run.label).items():
        found[label] = []
        for config in grouped(alike, lambda run: run.identity).values():
            if not any(_repeats(config, kept) for kept in found[label]):
                found[label] = [kept for kept in found[label] if not _repeats(kept, config)] + [config]
    return found


def _methods_of(configs: Configs, disputed: Collection[str]) -> tuple[list[Method], list[str]]:
    """The methods, and a sentence for each run that is unfinished."""
    methods, missing = [], []
    for label, alike in configs.items():
        sources = [_source(config) for config in alike]
        for config, source in zip(alike, sources, strict=True):
            tag = config[0].identity[:SHORT] if sources.count(source) > 1 else source if label in disputed else ""
            if finished := [run for run in config if run.scores]:
                methods.append(Method(finished, tag))
            for run in config:
                if not run.scores:
                    which = label + (f" [{tag}]" if tag else "") + ("" if run.seed is None else f" seed {run.seed}")
                    missing.append(f"{which} is missing: {run.trouble}")
    return methods, missing


def _source(config: list[Run]) -> str:
    return str(config[0].about.get("source", ""))


def _repeats(config: list[Run], other: list[Run]) -> bool:
    """Whether each run scored just what the other's run of that seed did: the same method, under other code."""
    theirs = {run.seed: run.scores for run in other if run.scores}

    def same(ours: dict[str, list[Any]], scores: dict[str, list[Any]]) -> bool:
        return ours.get("split") == scores["split"] and np.allclose(ours["return"], scores["return"], 0, 1e-5)

    return all(run.seed in theirs and same(run.scores, theirs[run.seed]) for run in config)
