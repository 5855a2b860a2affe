"""An agent's inputs, and which of them its parts read."""

import numpy as np

from platoonbench.arrays import Floats, Ints
from platoonbench.world.choices import ACTIONS, DEPART, action_of
from platoonbench.world.observation import move_layout, width_of
from platoonbench.world.observation.meetings import MOVE_COLUMNS
from platoonbench.world.settings import Rules

ONE_HOT = np.eye(len(ACTIONS), dtype=np.float32)


def inputs_of(values: Floats, last_actions: Ints) -> Floats:
    return np.concatenate((values, ONE_HOT.take(last_actions, axis=0)), axis=1)


def gru_columns(observation: str, rules: Rules) -> Ints:
    """All but those of other ways and of single moves.

    Trucks that stand together differ in those. If they could tip the choice to wait, platoons would split.
    """
    width = width_of(observation, rules)
    read = width if rules.moves == 1 else move_columns(observation, rules)[DEPART, MOVE_COLUMNS:].max() + 1
    return np.concatenate((np.arange(read), width + np.arange(len(ACTIONS))))


def move_columns(observation: str, rules: Rules) -> Ints:
    """By action: the move's own columns, those of its way, and the count of trucks here for the usual way."""
    layout, speeds = move_layout(rules, width_of(observation, rules)), len(rules.speed_order)
    columns = layout.argmax(axis=1).T
    for way, speed in np.ndindex(rules.ways, speeds):
        columns[action_of(way, speed, speeds), MOVE_COLUMNS:] = columns[action_of(way, 0, speeds), MOVE_COLUMNS:]
    return np.ascontiguousarray(np.pad(columns, ((0, 0), (0, 1))))
