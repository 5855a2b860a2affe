"""Which rewards are credited to which choices.

A transition is what gets a target. Transitions form chains, along which value flows backwards:

| `train.credit` | With a mixer                             | Without                         |
| day            | all trucks of a minute; one chain a day  | a row; one chain for each truck |
| edge           | those about to take one edge; its queue  | a row; its truck's stay there   |
"""

from typing import NamedTuple

import numpy as np

from platoonbench.algorithms.q.experience.pay import payments
from platoonbench.algorithms.q.settings import AlgoSettings, TrainSettings
from platoonbench.arrays import Bools, Floats, Ints, compiled
from platoonbench.world.rewards import added_share, equal_share
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule


class Transitions(NamedTuple):
    """Arrays are by transition, chain after chain."""

    places: Ints  # its step, or without a mixer its row
    rewards: Floats  # scaled, and discounted to its minute
    discounts: Floats  # to the next transition, or 0 at the end of a chain
    cut_off: Bools  # the horizon hides what follows, so it is only bootstrapped from


def credit(
    announced: Scenario, schedule: Schedule, legs: Ints, minutes: Ints, algo: AlgoSettings, train: TrainSettings
) -> tuple[Ints, Ints, Transitions]:
    """From the rows' legs and minutes: each row's step, each step's minute, and the transitions."""
    scenario, rules, by_edge = schedule.scenario, schedule.rules, train.credit == "edge"
    teams = schedule.usual if by_edge else np.zeros_like(scenario.edges)  # by leg: whom it is mixed with
    keys, steps = np.unique(minutes * len(scenario.network.edges) + teams[legs], return_inverse=True)
    step_minutes, step_teams = np.divmod(keys, len(scenario.network.edges))
    if algo.mixer:
        owners, places = teams, step_teams.argsort(kind="stable")
        chains, times = step_teams[places], step_minutes[places]
    else:
        owners, places = np.arange(len(teams)) if by_edge else scenario.trucks, np.arange(len(legs))
        chains, times = owners[legs], minutes

    # A queue's chain breaks where nobody was in sight: what comes later owes nothing to these choices.
    reach = rules.w_bound if by_edge and algo.mixer else rules.horizon
    gaps = np.abs(np.diff(times, append=0))
    ends = np.append(chains[1:] != chains[:-1], True) | (gaps > reach)
    paid = payments(announced, schedule, train, added_share if algo.reward == "contribution" else equal_share)
    if algo.reward == "team" and not (by_edge and algo.mixer):
        by_minute = np.bincount(paid.minute, paid.amount, rules.horizon).astype(float)
        rewards = _discounted_sums(by_minute, times, np.where(ends, rules.horizon, times + gaps), train.gamma)
    else:
        span = rules.horizon + 1
        latest = np.searchsorted(chains * span + times, owners[paid.leg] * span + paid.minute, side="right") - 1
        delay = np.abs(paid.minute - times[latest])
        own = (latest >= 0) & (chains[latest] == owners[paid.leg]) & ((delay <= reach) | (train.pay == "minute"))
        rewards = np.bincount(latest[own], (paid.amount * train.gamma**delay)[own], len(times)).astype(float)

    unfinished = schedule.platoon == 0 if by_edge else schedule.driven < schedule.minutes
    return (
        steps,
        step_minutes,
        Transitions(
            places,
            (rewards * train.reward_scale).astype(np.float32),
            np.where(ends, 0, train.gamma**gaps).astype(np.float32),
            ends & np.isin(chains, owners[unfinished]) if schedule.truncated else np.zeros_like(ends),
        ),
    )


@compiled
def _discounted_sums(by_minute: Floats, firsts: Ints, ends: Ints, gamma: float) -> Floats:
    onward = np.zeros(len(by_minute) + 1)
    for minute in range(len(by_minute) - 1, -1, -1):
        onward[minute] = by_minute[minute] + gamma * onward[minute + 1]
    return onward[firsts] - gamma ** (ends - firsts).astype(np.float64) * onward[ends]
