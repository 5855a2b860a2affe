"""Nash and team: trucks take turns to choose their best waits against everyone's current plans."""

from typing import Any, NamedTuple

import numpy as np

from platoonbench.arrays import Floats, Ints, compiled
from platoonbench.world.protocols import Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

from .settings import BestResponseSettings
from .slots import departure_slots

TIE = 1e-9  # a smaller gain is float error


class Game(NamedTuple):
    offsets: Ints
    earliest: Ints
    slots: Ints  # leg + delay gives the leg's (edge, minute)
    savings: Floats  # by leg: what a follower saves
    shares: Floats  # by number of others in the platoon: the part of that which a truck counts
    delays: Ints  # by leg: the current plans
    counts: Ints  # by slot: trucks that plan to depart
    c_w: float
    budget: int
    horizon: int
    whole_route: bool


class BestResponse:
    """Takes the fields of `BestResponseSettings` as keywords."""

    def __init__(self, **settings: Any) -> None:
        self.settings = BestResponseSettings(**settings)

    def plan(self, scenario: Scenario, rules: Rules) -> Plan:
        return Plan(scenario.waits_for(self.improve(scenario, rules, np.zeros_like(scenario.edges))))

    def improve(self, scenario: Scenario, rules: Rules, delays: Ints) -> Ints:
        """Play the game from the plans that start each leg `delays` minutes after its earliest."""
        settings, others = self.settings, np.arange(len(scenario) + 1)
        slots, slot_count = departure_slots(scenario, rules.w_bound)
        game = Game(
            scenario.offsets,
            scenario.earliest,
            slots,
            savings=float(rules.c_u) * scenario.minutes,
            shares=others / (others + 1) if settings.reward == "own" else (others > 0).astype(float),
            delays=delays.copy(),
            counts=np.zeros(slot_count, np.int64),
            c_w=float(rules.c_w),
            budget=rules.w_bound,
            horizon=settings.horizon or len(slots),
            whole_route=settings.utility == "route",
        )
        rounds = np.iinfo(np.int64).max if game.whole_route else settings.rounds
        _play_day(game, settings.interval or 0, settings.foresight, rounds)
        return game.delays


@compiled
def _play_day(game: Game, interval: int, foresight: bool, rounds: int) -> None:
    offsets, earliest, delays = game.offsets, game.earliest, game.delays
    trucks = len(offsets) - 1
    next_leg, known, players = offsets[:-1].copy(), np.zeros(trucks, np.bool_), np.empty(trucks, np.int64)
    values = np.empty((np.diff(offsets).max() + 1, game.budget + 1))
    last = earliest.max() + game.budget if interval else 0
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
                if not interval or due <= now + game.budget:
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
    lowest, highest = max(before, now - game.earliest[first]), game.budget - (delays[end - 1] - delays[last])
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
