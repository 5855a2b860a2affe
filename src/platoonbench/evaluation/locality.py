"""Does a policy decide from what one truck may see? It is shown many trucks at once, so it could peek."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from platoonbench.arrays import Ints, offsets_of, ranges
from platoonbench.world.network import Network
from platoonbench.world.playing import play
from platoonbench.world.protocols import Boards, Messages, Observations, Policy
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

WATCHED = 100  # trucks
Told = TypeVar("Told", Messages, Boards)
# What to show in place of a step's rows, and for each row shown the one whose choice it must repeat, or -1.
Showing = Callable[[Observations], tuple[Observations, Ints] | None]


def is_local(policy: Policy, days: Sequence[Scenario], rules: Rules) -> bool | None:
    """Play the days, then show trucks their own rows and boards again, alone. Each must choose as it did.

    A policy that draws random numbers draws fewer alone. So one that fails is tried again with as many rows as before,
    but nothing of other trucks in them. If that mends it, or if it never repeats itself, nothing is proven: None.
    """
    recorder, proven = _Recorder(policy), True
    play(recorder, days, rules)
    for truck in np.random.default_rng(0).permutation(sum(map(len, days)))[:WATCHED]:
        if recorder.repeats(partial(_alone, truck)):
            continue
        if proven and not recorder.repeats(lambda seen: (copy.deepcopy(seen), np.arange(len(seen.truck)))):
            return None
        if not recorder.repeats(partial(_among_copies, truck)):
            return False
        proven = False
    return True if proven else None


class _Recorder(Policy):
    def __init__(self, policy: Policy) -> None:
        self.policy, self.observation, self.every_minute = policy, policy.observation, policy.every_minute
        self.name, self.note = getattr(policy, "name", type(policy).__name__), getattr(policy, "note", None)
        self.sees_moves = getattr(policy, "sees_moves", False)
        self.steps: list[tuple[Observations, Any]] = []

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self._reset = partial(self.policy.reset, network, rules, fleet_sizes)
        self._reset()

    def act(self, seen: Observations) -> Any:
        kept = copy.deepcopy(seen)  # the policy may write on what it is shown
        chosen = np.array(self.policy.act(seen))
        self.steps.append((kept, chosen))
        return chosen

    def repeats(self, showing: Showing) -> bool:
        self._reset()
        for seen, chosen in self.steps:
            if found := showing(seen):
                shown, rows = found
                if np.any((np.asarray(self.policy.act(shown)) != chosen[rows]) & (rows >= 0)):
                    return False
        return True


def _alone(truck: int, seen: Observations) -> tuple[Observations, Ints] | None:
    rows = np.flatnonzero(seen.truck == truck)
    return (_chosen_rows(seen, rows), rows) if len(rows) else None


def _among_copies(truck: int, seen: Observations) -> tuple[Observations, Ints]:
    """Every row becomes a copy of the truck's, or else of the first. All but its own lose their counts."""
    is_own = seen.truck == truck
    shown = _chosen_rows(seen, np.full(len(is_own), is_own.argmax()))._replace(truck=seen.truck.copy())
    shown.values[~is_own] = 0
    return shown, np.where(is_own, np.arange(len(is_own)), -1)


def _chosen_rows(seen: Observations, rows: Ints) -> Observations:
    """A copy of the rows, which are all one truck's, with the boards that it hears."""
    return Observations(
        seen.truck[rows],
        seen.values[rows],
        seen.last_action[rows],
        seen.budget[rows],
        seen.legal[rows],
        _heard_by(seen.messages, rows) if seen.messages else None,
        _heard_by(seen.boards, rows) if seen.boards else None,
    )


def _heard_by(told: Told, rows: Ints) -> Told:
    own = told.own[rows[0]]
    own_board = told.offsets.searchsorted(own, side="right") - 1
    heard = told.heard[rows[0]] if isinstance(told, Boards) else np.array([own_board])
    boards = heard[heard >= 0]
    sizes = np.diff(told.offsets)[boards]
    entries = ranges(told.offsets[boards], sizes)
    parts = {"offsets": offsets_of(sizes), "own": np.full(len(rows), own - told.offsets[own_board])}
    if isinstance(told, Boards):
        parts["heard"] = np.tile(np.where(heard >= 0, np.arange(len(heard)), -1), (len(rows), 1))
    for name, part in told._asdict().items():
        if name not in parts:
            parts[name] = part[boards if name in ("hub", "minute") else entries]
    return type(told)(**parts)
