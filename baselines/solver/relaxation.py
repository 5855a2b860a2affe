"""A proven bound for large days of the paper's model: the one that published shares at 5,000 trucks are taken of.

Each (edge, minute) in use costs one leader's saving. Split that cost in any way among the legs that could
use it, as prices: no schedule then costs less than the sum of each truck's cheapest way alone. The prices
are raised where trucks want to go, which tightens the bound.
"""

import numpy as np

from platoonbench.arrays import Floats, Ints, compiled
from platoonbench.world import rewards
from platoonbench.world.protocols import Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

from ..games.slots import departure_slots
from ..games.turns import turns_of
from ..games.waits import best_delays
from ..settings import BestResponseSettings

ROUNDS = 800
FLOOR = 1e-3  # limits how fast an unwanted slot's price falls


def relaxed_plan(scenario: Scenario, rules: Rules) -> Plan:
    """The team's best responses, starting from what the prices suggest."""
    delays, bound = _relax(scenario, rules)
    turns = turns_of(BestResponseSettings(reward="team", interval=None, horizon=None), rules, certain=True)
    delays = best_delays(scenario, rules, turns, delays)
    delays = max(delays, np.zeros_like(delays), key=lambda option: _return_of(scenario, rules, option))
    return Plan(scenario.waits_for(delays), bound)


def _return_of(scenario: Scenario, rules: Rules, delays: Ints) -> float:
    """The return if each leg starts this many minutes after its earliest."""
    slots, _ = departure_slots(scenario, rules.w_bound)
    _, leaders = np.unique(slots + delays, return_index=True)
    followed = scenario.minutes.sum() - scenario.minutes[leaders].sum()
    return float(rewards.saving(rules, followed) - rewards.waiting_cost(rules, scenario.waits_for(delays).sum(), 0))


def _relax(scenario: Scenario, rules: Rules) -> tuple[Ints, float]:
    """Each leg's delay on its truck's cheapest way at the last prices, and the bound."""
    first_slots, _ = departure_slots(scenario, rules.w_bound)
    slots = first_slots[:, None] + np.arange(rules.w_bound + 1)
    savings = float(rules.c_u) * scenario.minutes
    waiting = float(rules.c_w) * np.arange(rules.w_bound + 1)
    weights, least_cost = np.ones(slots.shape), 0.0
    for softness in savings.mean() * np.geomspace(0.05, 0.002, ROUNDS):
        weights /= np.bincount(slots.ravel(), weights.ravel())[slots]
        prices = weights * savings[:, None]
        through = _cheapest_through(prices, waiting, scenario.offsets)
        cheapest = through.min(axis=1, keepdims=True)
        least_cost = max(least_cost, cheapest[scenario.offsets[:-1]].sum())
        wish = np.exp((cheapest - through) / softness)
        weights *= (wish / wish.sum(axis=1, keepdims=True) + FLOOR) ** (softness / savings[:, None])
        weights += 1e-4  # so that a price can rise again
    lift = scenario.trucks * len(waiting)
    return np.maximum.accumulate(through.argmin(axis=1) + lift) - lift, float(savings.sum() - least_cost)


@compiled
def _cheapest_through(prices: Floats, waiting: Floats, offsets: Ints) -> Floats:
    """By leg and delay: the least that the truck pays over its route if it enters that leg with that delay."""
    through = prices.copy()
    onward = np.empty_like(waiting)
    for truck in range(len(offsets) - 1):
        for leg in range(offsets[truck] + 1, offsets[truck + 1]):
            least = np.inf
            for delay in range(len(waiting)):
                least = min(least, through[leg - 1, delay])
                through[leg, delay] += least
        onward[:] = waiting
        for leg in range(offsets[truck + 1] - 1, offsets[truck] - 1, -1):
            least = np.inf
            for delay in range(len(waiting) - 1, -1, -1):
                through[leg, delay] += onward[delay]
                least = min(least, onward[delay] + prices[leg, delay])
                onward[delay] = least
    return through
