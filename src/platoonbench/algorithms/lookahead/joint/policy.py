"""Every truck at a hub hears the same boards and makes the same plan, so they agree without talking.

The plan covers the waits, speeds and ways of the trucks that those at the hub could meet. It is found as the optimum
is, by prices, but in a few rounds. A truck carries out only its first step, and notes the next.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from platoonbench.algorithms.boards.atlas import Atlas, Maps, count_present
from platoonbench.algorithms.boards.courses import lay_out, room_for, unlist
from platoonbench.algorithms.lookahead.joint.company import choose_company
from platoonbench.algorithms.lookahead.joint.journeys import Journeys, journeys_of
from platoonbench.algorithms.lookahead.joint.notes import note_of, promise_of
from platoonbench.algorithms.lookahead.joint.values import WEIGHTS, value_legs
from platoonbench.algorithms.market.prices import sweep
from platoonbench.algorithms.market.rounding import journeys_at
from platoonbench.arrays import Floats, Ints, compiled, compiled_kernel
from platoonbench.errors import require
from platoonbench.world.network import Network
from platoonbench.world.protocols import WAIT, Boards, Observations, Policy
from platoonbench.world.settings import Rules

TEMPERATURES = (0.15, 0.09, 0.05, 0.03)  # of the rounds of pricing, in typical savings
TURNS = 3  # of best responses after them
MOST_WEIGHT = 10.0  # far beyond any that training finds; it keeps every cost finite


class JointPolicy(Policy):
    """`weights["terms"]` has one row, or one for each day that is played. Without weights it is untrained."""

    observation = "boards"
    any_moves = True

    def __init__(self, weights: Mapping[str, Floats] | None = None) -> None:
        self.weights = dict(weights or {"terms": np.zeros((1, WEIGHTS))})
        require(self.weights["terms"].shape[1:] == (WEIGHTS,), "These are not the weights of a joint plan.")
        require(np.isfinite(self.weights["terms"]).all(), "The weights of this joint plan are not all finite.")
        self._terms = self.weights["terms"].clip(-MOST_WEIGHT, MOST_WEIGHT)

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        self._maps = Maps(network, rules)
        self._rows = np.arange(len(fleet_sizes)).repeat(fleet_sizes) % len(self.weights["terms"])

    def act(self, seen: Observations) -> Ints:
        assert seen.boards is not None
        atlas = self._maps.covering(seen.boards)
        actions, self._notes = _plan_hubs(atlas, seen.boards, self._terms, self._rows[seen.truck])
        return actions

    def note(self, seen: Observations) -> Floats:
        return self._notes


@compiled
def _plan_hubs(atlas: Atlas, boards: Boards, weights: Floats, weight_rows: Ints) -> tuple[Ints, Floats]:
    """Each observing truck's action and note."""
    actions, notes = np.full(len(boards.due), WAIT), boards.note.copy()
    room, done = room_for(atlas, boards), np.zeros(len(boards.hub), np.bool_)
    order = np.empty(len(room.trucks), np.int64)
    for row, heard in enumerate(boards.heard):
        home, terms = heard[0], weights[weight_rows[row]]
        if done[home]:
            continue
        done[home] = True
        now, first, present = boards.minute[home], boards.offsets[home], count_present(boards, home)
        if _plan_stands(atlas, boards.note[first : first + present], now):
            continue

        courses = lay_out(atlas, boards, heard, room, False)
        planned = order[: choose_company(atlas, courses, present, order)]
        value_legs(atlas, boards, heard, courses, planned, terms)
        journeys = journeys_of(atlas, boards, now, courses, planned, terms)
        unlist(courses)
        driven = _agree(journeys, len(planned), atlas.c_u * atlas.typical)
        _first_steps(journeys, driven, now, actions[first : first + present], notes[first : first + present])
    return actions[boards.own], notes[boards.own]


@compiled_kernel
def _plan_stands(atlas: Atlas, notes: Floats, now: int) -> bool:
    """Whether all at the hub are waiting as planned here, and no awaited truck's delay becomes known this minute."""
    for note in notes:
        minute, _, made_here = promise_of(note)
        if not made_here or minute <= now or minute == now + atlas.notice:
            return False
    return True


@compiled
def _agree(journeys: Journeys, trucks: int, saving: float) -> Ints:
    """The arcs that the trucks drive, in order of time."""
    graph, starts = journeys.graph, journeys.starts
    if trucks > 1:
        before, after = np.empty(journeys.states), np.empty(journeys.states)
        sweep(graph, graph.fee, starts, before, after, trucks, saving * TEMPERATURES[0], True, False)
        for temperature in TEMPERATURES:
            for backward in (False, True):
                sweep(graph, graph.fee, starts, before, after, trucks, saving * temperature, backward, True)
    return np.flatnonzero(journeys_at(graph.price, graph, TURNS if trucks > 1 else 0, True))


@compiled
def _first_steps(journeys: Journeys, driven: Ints, now: int, actions: Ints, notes: Floats) -> None:
    """For the trucks at the hub: leave now if that is the plan, and note the first departure after this minute."""
    graph = journeys.graph
    notes[:] = np.nan
    for arc in driven:
        truck, minute = graph.truck[arc], journeys.minutes[graph.slot[arc]]
        if truck >= len(actions) or graph.move[arc] == WAIT:
            continue
        if minute == 0:
            actions[truck] = graph.move[arc]
        elif np.isnan(notes[truck]):
            notes[truck] = note_of(now + minute, graph.move[arc], actions[truck] == WAIT)
