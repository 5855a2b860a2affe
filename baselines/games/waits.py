"""The game of the paper's model, in which times are certain and a truck chooses only its waits."""

from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Floats, Ints, compiled
from platoonbench.world import rewards
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

from .slots import departure_slots
from .turns import TIE, Turns, shares_of


class Game(NamedTuple):
    offsets: Ints
    earliest: Ints
    slots: Ints  # leg + delay gives the leg's (edge, minute)
    savings: Floats  # by leg: what a follower saves
    shares: Floats  # by number of others in the platoon: the part of that which a truck counts
    limits: Ints  # by truck: its budget
    delays: Ints  # by leg: the current plans
    counts: Ints  # by slot: trucks that plan to depart
    c_w: float
    horizon: int
    whole_route: bool


def best_delays(scenario: Scenario, rules: Rules, turns: Turns, delays: Ints) -> Ints:
    """Play the game from the plans that start each leg `delays` minutes after its earliest."""
    slots, slot_count = departure_slots(scenario, rules.w_bound)
    game = Game(
        scenario.offsets,
        scenario.earliest,
        slots,
        savings=rewards.saving(rules, scenario.minutes.astype(float)),
        shares=shares_of(turns, len(scenario)),
        limits=scenario.limits(rules).astype(np.int64),
        delays=delays.copy(),
        counts=np.zeros(slot_count, np.int64),
        c_w=float(rewards.waiting_cost(rules, 1, 0)),
        horizon=turns.horizon,
        whole_route=turns.whole_route,
    )
    _play_day(game, turns)
    return game.delays


@compiled
def _play_day(game: Game, turns: Turns) -> None:
    interval, foresight, rounds = turns.interval, turns.foresight, turns.rounds
    offsets, earliest, delays = game.offsets, game.earliest, game.delays
    trucks = len(offsets) - 1
    next_leg, known, players = offsets[:-1].copy(), np.zeros(trucks, np.bool_), np.empty(trucks, np.int64)
    values = np.empty((np.diff(offsets).max() + 1, game.limits.max() + 1))
    last = earliest.max() + game.limits.max() if interval else 0
    for now in range(0, last + 1, max(interval, 1)):
        count = 0
        for truck in range(trucks):
            first, end, leg = offsets[truck], offsets[truck + 1], next_leg[truck]
            if leg == end:
                continue
            if not known[truck] and (foresight or not interval or earliest[first] <= now):
                known[truck] = True
                _register(game.counts, game.slots, delays, first, end, 1)
            while leg < end and earliest[leg] + delays[leg] < now:
                leg += 1
            next_leg[truck] = leg
            if leg < end and known[truck]:
                due = earliest[leg] + (delays[leg - 1] if leg > first else 0)
                if not interval or due <= now + turns.window:
                    players[count] = truck
                    count += 1
        # Turns go round until every player has kept its plan since the last move.
        turn = settled = 0
        while settled < count and turn // count < rounds:
            truck = players[turn % count]
            settled = 1 if _respond(game, truck, next_leg[truck], now, values) else settled + 1
            turn += 1


@compiled
def _register(counts: Ints, slots: Ints, delays: Ints, first: int, end: int, change: int) -> None:
    for leg in range(first, end):
        counts[slots[leg] + delays[leg]] += change


@compiled
def _respond(game: Game, truck: int, first: int, now: int, values: Floats) -> bool:
    """Re-plan the waits from leg `first` on. `values[k, d]` is the best utility of entering leg k with delay d."""
    slots, delays, counts, shares, savings = game.slots, game.delays, game.counts, game.shares, game.savings
    end = game.offsets[truck + 1]
    last = min(first + game.horizon, end) - 1
    counted = end if game.whole_route else last + 1
    before = delays[first - 1] if first > game.offsets[truck] else 0
    # Waits beyond the horizon stay as planned, and keep their part of the budget.
    lowest, highest = max(before, now - game.earliest[first]), game.limits[truck] - (delays[end - 1] - delays[last])
    _register(counts, slots, delays, first, end, -1)

    current = -game.c_w * delays[last]
    for leg in range(first, counted):
        current += savings[leg] * shares[counts[slots[leg] + delays[leg]]]
    for delay in range(lowest, highest + 1):
        values[last - first, delay] = -game.c_w * delay
    for leg in range(last, counted):
        slot, saving = slots[leg] + delays[leg] - delays[last], savings[leg]
        for delay in range(lowest, highest + 1):
            values[last - first, delay] += saving * shares[counts[slot + delay]]
    for leg in range(last - 1, first - 1, -1):
        onward = -np.inf
        for delay in range(highest, lowest - 1, -1):
            onward = max(onward, values[leg + 1 - first, delay])
            values[leg - first, delay] = savings[leg] * shares[counts[slots[leg] + delay]] + onward

    moves = bool(_first_best(values, 0, lowest, highest)[1] > current + TIE)
    if moves:
        planned = delays[last]
        for leg in range(first, last + 1):
            delays[leg] = lowest = _first_best(values, leg - first, lowest, highest)[0]
        for leg in range(last + 1, end):
            delays[leg] += delays[last] - planned
    _register(counts, slots, delays, first, end, 1)
    return moves


@compiled
def _first_best(values: Floats, row: int, lowest: int, highest: int) -> tuple[int, float]:
    best = lowest
    for delay in range(lowest + 1, highest + 1):
        if values[row, delay] > values[row, best] + TIE:
            best = delay
    return best, values[row, best]
