"""Does a policy decide from what one truck may see? It is shown many trucks at once, so it could peek."""

import copy
from collections.abc import Sequence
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
COPIES = 16


def is_local(policy: Policy, days: Sequence[Scenario], rules: Rules) -> bool | None:
    """Play the days, then show trucks their own rows and boards again, alone. Each must choose and note as it did.

    A policy that draws random numbers draws others alone, so nothing is proven of it: None.
    """
    recorder = _Recorder(policy)
    play(recorder, days, rules)
    watched = np.random.default_rng(0).permutation(sum(map(len, days)))[:WATCHED]
    if all(map(recorder.repeats_alone, watched)):
        return True
    return None if recorder.leaves_to_chance(min(COPIES, len(watched))) else False


class _Recorder(Policy):
    def __init__(self, policy: Policy) -> None:
        self.policy, self.observation, self.every_minute = policy, policy.observation, policy.every_minute
        self.name, self.sees_moves = (
            getattr(policy, "name", type(policy).__name__),
            getattr(policy, "sees_moves", False),
        )
        self.steps: list[tuple[Observations, Any, Any]] = []

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self._reset = partial(self.policy.reset, network, rules, fleet_sizes)
        self._reset()
        self.observation = self.policy.observation  # it may depend on the rules

    def act(self, seen: Observations) -> Any:
        kept = copy.deepcopy(seen)  # the policy may write on what it is shown
        self.steps.append((kept, *self._answer(seen)))
        return self.steps[-1][1]

    def note(self, seen: Observations) -> Any:
        return self.steps[-1][2]

    def repeats_alone(self, truck: int) -> bool:
        self._reset()
        for seen, chosen, noted in self.steps:
            if len(rows := np.flatnonzero(seen.truck == truck)):
                choice, note = self._answer(_chosen_rows(seen, rows))
                if not (np.array_equal(choice, chosen[rows]) and np.allclose(note, noted[rows], equal_nan=True)):
                    return False
        return True

    def leaves_to_chance(self, copies: int) -> bool:
        """Whether trucks that are always shown the same ever choose differently."""
        self._reset()
        for seen, _, _ in self.steps:
            shown = _chosen_rows(seen, np.zeros(copies, int))._replace(truck=np.arange(copies))
            if len(np.unique(self._answer(shown)[0])) > 1:
                return True
        return False

    def _answer(self, seen: Observations) -> tuple[Any, Any]:
        """The policy's choices and notes."""
        chosen, note = np.array(self.policy.act(seen)), getattr(self.policy, "note", None)
        return chosen, np.full(len(chosen), note(seen) if note and seen.boards else np.nan, float)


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
