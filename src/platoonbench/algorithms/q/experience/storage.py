"""A replay in a checkpoint: only the trucks' plans are stored, and the days are played again on loading."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from platoonbench.algorithms.q.experience.episode import Episode, play_episodes
from platoonbench.algorithms.q.settings import AlgoSettings, TrainSettings
from platoonbench.arrays import Ints, offsets_of
from platoonbench.learning.learner import State
from platoonbench.world.protocols import DEPART, Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules
from platoonbench.world.simulator import Simulator


def stored(episodes: Sequence[Episode], rules: Rules) -> State:
    """Each leg's wait and, if there are several moves, its action and each truck's number of legs."""
    waits, _, actions, offsets = zip(*(episode.plan for episode in episodes), strict=True)
    if rules.moves == 1:
        return {"waits": _packed(waits)}
    return {"waits": _packed(waits), "actions": _packed(actions), "legs": _packed(list(map(np.diff, offsets)))}


def replayed(
    state: State, scenarios: Sequence[Scenario], rules: Rules, algo: AlgoSettings, train: TrainSettings
) -> list[Episode]:
    waits = state["waits"].astype(np.int64)
    actions = state.get("actions", np.full(len(waits), DEPART)).astype(np.int64)
    offsets = offsets_of(state.get("legs", np.concatenate([np.diff(scenario.offsets) for scenario in scenarios])))
    first_trucks = offsets_of([len(scenario) for scenario in scenarios])
    episodes = []
    for first in range(0, len(scenarios), train.batch):  # in pieces, to need no more memory than training
        follow = partial(Simulator.actions_of, plan=Plan(waits, None, actions, offsets[first_trucks[first] :]))
        episodes += play_episodes(scenarios[first : first + train.batch], rules, algo, train, follow)
    return episodes


def _packed(parts: Sequence[Ints]) -> Ints:
    joined = np.concatenate(parts)
    return joined.astype(np.min_scalar_type(joined.max()))
