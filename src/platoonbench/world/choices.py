"""The ways and speeds by which a truck may depart, as tables that compiled code can read.

A move is one way at one speed. Way 0 and speed 0 are the usual ones, and their move is the action DEPART.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from platoonbench.arrays import Floats, Ints, compiled, compiled_kernel, read_only
from platoonbench.world import rewards
from platoonbench.world.network import NO_EDGE, Network
from platoonbench.world.settings import Rules

ACTIONS = WAIT, DEPART, TRAVEL = range(3)  # the paper's [9]; further moves are numbered on from here
NOT_OFFERED = 0


class Choices(NamedTuple):
    """A truck that keeps its route has one way, its next leg, and reads only the tables by edge."""

    ways: Ints  # by destination, hub and way: an edge, or NO_EDGE
    detours: Ints  # likewise: the minutes that it adds to the trip
    most_legs: Ints  # by destination and hub: the most legs that a trip from there can have
    minutes: Ints  # by edge and speed, or NOT_OFFERED
    speed_costs: Floats  # by edge and speed
    tails: Ints  # by edge
    heads: Ints
    first_edges: Ints  # hub h is left by edges first_edges[h] up to first_edges[h + 1]


@compiled_kernel
def action_of(way: int, speed: int, speeds: int) -> int:
    """The action that departs by this way at this speed, of `speeds` in all."""
    move = way * speeds + speed
    return DEPART if move == 0 else TRAVEL + move


@compiled_kernel
def move_of(action: int, speeds: int) -> tuple[int, int]:
    """The way and the speed of an action that departs."""
    move = 0 if action == DEPART else action - TRAVEL
    return move // speeds, move % speeds


@compiled_kernel
def budget_needed(minutes: Ints, edge: int, detour: int, speed: int) -> int:
    """Detours and slow driving use budget, and fast driving adds to it. `minutes` is the table of `Choices`."""
    needed: int = detour + minutes[edge, speed] - minutes[edge, 0]
    return needed


def choices_of(network: Network, rules: Rules, destinations: Iterable[int] = ()) -> Choices:
    """The tables for this network. Those by destination are filled for the hubs that have been asked for."""
    key = rules.ways, rules.c_w, *rules.speed_order
    tables = _TABLES.setdefault(network, {})
    if key not in tables:
        tables[key] = _Tables(network, rules)
    for destination in destinations:
        tables[key].fill(network, int(destination))
    return tables[key].choices


class _Tables:
    def __init__(self, network: Network, rules: Rules) -> None:
        # Rows that are never filled take no memory.
        shape = len(network.hubs), len(network.hubs), rules.ways
        self.ways, self.detours = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
        self.most_legs = np.zeros(shape[:2], np.int32)
        self.filled: set[int] = set()

        usual = network.minutes[:, None]
        minutes = np.stack([_minutes_at(speed, network, rules) for speed in rules.speed_order], axis=1)
        costs = rewards.speed_cost(rules, usual, minutes)
        minutes[:, 1:][minutes[:, 1:] == usual] = NOT_OFFERED
        first_edges = network.tails.searchsorted(np.arange(len(network.hubs) + 1))
        tables = self.ways, self.detours, self.most_legs, minutes, costs, network.tails, network.heads, first_edges
        self.choices = Choices(*map(read_only, tables))

    def fill(self, network: Network, destination: int) -> None:
        if destination not in self.filled:
            self.ways[destination], self.detours[destination] = network.ways_to(destination, self.ways.shape[2])
            _count_legs(self.ways[destination], network.heads, self.most_legs[destination])
            self.filled.add(destination)


_TABLES: "WeakKeyDictionary[Network, dict[tuple[float, ...], _Tables]]" = WeakKeyDictionary()


def _minutes_at(speed: float, network: Network, rules: Rules) -> Ints:
    """Rounded up in whole numbers, so that float error never adds a minute."""
    stretch = Fraction(rules.speed / speed).limit_denominator(10**6)
    return -(-network.minutes * stretch.numerator // stretch.denominator)


@compiled
def _count_legs(ways: Ints, heads: Ints, most_legs: Ints) -> None:
    """Ways never loop, so the counts stop growing."""
    grew = True
    while grew:
        grew = False
        for hub in range(len(ways)):
            for edge in ways[hub]:
                if edge != NO_EDGE and most_legs[hub] <= most_legs[heads[edge]]:
                    most_legs[hub], grew = most_legs[heads[edge]] + 1, True
