"""Methods that were scored on the same days at the same prices, and so can be compared."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from platoonbench.arrays import Floats
from platoonbench.errors import require
from platoonbench.evaluation.names import NAMES, ROLES, answers_to, in_words, label_of, listing, phrase_of
from platoonbench.evaluation.runs import Run
from platoonbench.evaluation.scores import best_possible
from platoonbench.world.network import Network

GROUP_DEFAULTS = {"choices": "wait", "traffic": "certain"}
DELAY_KEYS = ("env.delay_rate", "env.late_rate", "env.delays")
SHORT = 6  # characters of an identity that are shown
PROVEN = 1e-6  # the relative gap between a schedule and its bound that is only rounding


class Method:
    """The finished runs of one config, by seed. Runs of different configs are never pooled."""

    def __init__(self, runs: list[Run], tag: str = "") -> None:
        """`tag` tells it from another that would have the same label."""
        first = runs[0]
        self.runs, self.tag = runs, tag
        self.name, self.changes, self.variant = first.name, first.other_changes, first.variant
        self.learned = first.seed is not None
        self.is_minor = bool(listing(self.name).get("minor"))
        checks = {run.measured.get("local") for run in runs} - {None}
        self.local = all(checks) if checks else None
        sees = first.about.get("sees") or first.measured.get("sees") or listing(self.name).get("sees", "")
        self.sees: str = NAMES["sees"].get(sees, sees)
        self.rename(self.name, first.about.get("title") or listing(self.name).get("title", self.name))
        self._columns: dict[tuple[str, str], Floats] = {}

    def rename(self, name: str, title: str) -> None:
        """Sets `label`, which programs look up, and `title`, which readers see."""
        self.family_title = title
        self.label = label_of(name, self.changes, self.variant) + (f" [{self.tag}]" if self.tag else "")
        self.title = self.title_without()

    def title_without(self, *keys: str) -> str:
        changes = {key: value for key, value in self.changes.items() if key not in keys}
        title = in_words(self.family_title, changes, self.variant, "not local" if self.local is False else "")
        return f"{title} [{self.tag}]" if self.tag else title

    def is_preset(self, *allowed: str) -> bool:
        """Whether nothing worth a word was changed, but for the `allowed` keys."""
        return not any(phrase_of(key, value) for key, value in self.changes.items() if key not in allowed)

    @property
    def seeds(self) -> list[int | None]:
        return [run.seed for run in self.runs]

    @property
    def has_interval(self) -> bool:
        """One seed says nothing of how seeds vary."""
        return not self.learned or len(self.runs) > 1

    def has_curve(self, along: str = "update") -> bool:
        return all(along in run.curve for run in self.runs)

    def scores(self, split: str, column: str = "return") -> Floats:
        """By seed and day. NaN where a run was stored without that column."""
        if (split, column) not in self._columns:
            rows = []
            for run in self.runs:
                splits = np.array(run.scores["split"])
                rows.append(np.array(run.scores.get(column, [np.nan] * len(splits)), float)[splits == split])
            self._columns[split, column] = np.array(rows)
        return self._columns[split, column]

    def curves(self, along: str = "update") -> tuple[Floats, Floats]:
        """At the updates that every seed logged: the mean of the column `along`, and the returns by seed."""
        updates = sorted(set.intersection(*(set(run.curve["update"]) for run in self.runs)))

        def at_updates(column: str) -> Floats:
            return np.array([np.interp(updates, run.curve["update"], run.curve[column]) for run in self.runs])

        return at_updates(along).mean(axis=0), at_updates("return")

    def measured(self, name: str) -> Floats:
        return np.array([run.measured.get(name, np.nan) for run in self.runs], float)


@dataclass(eq=False)
class Arena:
    about: dict[str, Any]  # as in each of its runs
    tag: str  # tells it from another that would have the same label
    roads: dict[str, Any]  # the network's arguments
    found: list[Method]
    missing: list[str]  # a sentence for each unfinished run

    def __post_init__(self) -> None:
        self.split: str = self.about.get("split", "test")
        self.name: str = self.about.get("name", self.about["label"])
        self.label: str = self.about["label"] + (f" [{self.tag}]" if self.tag else "")
        groups = {key: self.about.get(key, usual) for key, usual in GROUP_DEFAULTS.items()}
        self.changes: dict[str, Any] = {key: value for key, value in groups.items() if value != GROUP_DEFAULTS[key]}
        self.changes |= self.about.get("changes", {})
        for method in self.solvers:
            self._name_by_what_it_proved(method)
        titles = Counter(method.title for method in self.found)
        for method in self.found:
            if titles[method.title] > 1:  # two configs gave one title, and rows are gathered by title
                method.family_title += f" [{method.name} {method.runs[0].identity[:SHORT]}]"
                method.title = method.title_without()
        self.methods = {method.label: method for method in self.found}

    def _name_by_what_it_proved(self, solver: Method) -> None:
        returns, bounds = solver.scores(self.split), solver.scores(self.split, "bound")
        if (bounds - returns > PROVEN * bounds).any():
            solver.rename("best_found", "Best found in hindsight" if self.delayed else "Best schedule found")
        elif self.delayed:
            solver.rename("best_in_hindsight", "Best in hindsight")

    @property
    def title(self) -> str:
        return self.title_without()

    def title_without(self, *keys: str) -> str:
        """`300 trucks, with speeds, delayed`."""
        place = "" if self.name in NAMES["presets"] else self.name
        fleet = "" if "env.trucks" in keys else f"{self.about['trucks']:,} trucks"
        changes = {key: value for key, value in self.changes.items() if key not in keys}
        title = in_words(" on ".join(filter(None, (fleet, place))), changes) or self.name
        return f"{title} [{self.tag}]" if self.tag else title

    @cached_property
    def network(self) -> Network:
        return Network(**self.roads)

    @cached_property
    def solvers(self) -> list[Method]:
        return [method for method in self.found if method.name == ROLES["yardstick"]]

    @cached_property
    def delayed(self) -> bool:
        return "traffic" in self.changes or any(map(self.setting, DELAY_KEYS))

    @cached_property
    def yardstick(self) -> str:
        """What 100% is."""
        bounds = self.optimum(self.split)
        best_found = np.max([solver.scores(self.split) for solver in self.solvers] or [bounds], axis=0)
        if (bounds - best_found > PROVEN * bounds).any():
            return "bound in hindsight" if self.delayed else "bound"
        return "best in hindsight" if self.delayed else "optimum"

    @property
    def days(self) -> int:
        return self.optimum(self.split).size

    def setting(self, key: str) -> Any:
        """The value of a key that all methods here share, or None if none recorded it."""
        known = GROUP_DEFAULTS | {"env.trucks": self.about["trucks"]} | self.changes
        recorded = (method.runs[0].settings[key] for method in self.found if key in method.runs[0].settings)
        return known[key] if key in known else next(recorded, None)

    def optimum(self, split: str) -> Floats:
        """One row, by day: the tightest limit that any run of the optimum proved. NaN if there is none."""
        if not self.solvers:
            return np.full_like(self.found[0].scores(split)[:1], np.nan)
        return np.atleast_2d(np.min([self._limits[solver.runs[0].identity, split] for solver in self.solvers], axis=0))

    @cached_property
    def _limits(self) -> dict[tuple[str, str], Floats]:
        return {
            (solver.runs[0].identity, str(split)): best_possible(rows).to_numpy()
            for solver in self.solvers
            for split, rows in pd.DataFrame(solver.runs[0].scores).groupby("split")
        }

    def main_methods(self) -> list[Method]:
        """For each name, the method closest to its preset as it is today."""

        def distance(method: Method) -> tuple[bool, int, bool, bool]:
            older = "source" in method.runs[0].about
            return "label" in method.changes, len(method.changes), bool(method.variant), older

        names = dict.fromkeys(method.name for method in self.found)
        return [min((method for method in self.found if method.name == name), key=distance) for name in names]

    def main(self, name: str) -> Method | None:
        return next((method for method in self.main_methods() if method.name == name), None)

    def find(self, pattern: str) -> Method | None:
        """The method with that label, title or `label=`; or the main one of that name."""
        found = [
            method
            for method in self.found
            if answers_to(pattern, method.label, method.title, str(method.changes.get("label", method.label)))
        ]
        labels = ", ".join(method.label for method in found)
        require(len(found) < 2, f"{pattern!r} could be any of these on {self.label}: {labels}.")
        return found[0] if found else self.main(pattern)
