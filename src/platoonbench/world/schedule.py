"""A day as it was played, and what follows from it minute by minute."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Floats, Ints, ranges
from platoonbench.world import rewards
from platoonbench.world.choices import DEPART, TRAVEL
from platoonbench.world.protocols import Plan
from platoonbench.world.rewards import Parts, equal_share, followed_minutes
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules


class Payments(NamedTuple):
    leg: Ints
    minute: Ints
    amount: Floats

    def joined(self, other: "Payments") -> "Payments":
        return Payments._make(map(np.concatenate, zip(self, other, strict=True)))


@dataclass(frozen=True, eq=False)
class Schedule:
    """Arrays are by leg. A leg that was not entered by the `end` has that minute as its times, and no platoon."""

    scenario: Scenario  # with the routes as they were driven
    rules: Rules
    arrive: Ints  # at the hub where the leg starts
    depart: Ints
    minutes: Ints  # on the road as planned, at the chosen speed
    reach: Ints  # the true arrival at the next hub
    platoon: Ints  # how many trucks entered the edge together at one speed
    action: Ints  # the one that departed
    usual: Ints  # the edge of the usual way, which the leg's own is unless it has left it
    detour: Ints  # minutes
    end: int  # the horizon, or the clock of a day that is still being played
    bound: float | None = None  # from a planner that proves one

    @property
    def waits(self) -> Ints:
        return self.depart - self.arrive

    @property
    def speed(self) -> Floats:
        """In km/h."""
        speeds = np.array(self.rules.speed_order)
        return np.asarray(speeds[np.where(self.action == DEPART, 0, self.action - TRAVEL) % len(speeds)])

    @property
    def delay(self) -> Ints:
        """Minutes that the road added."""
        return np.where(self.platoon > 0, self.reach - self.depart - self.minutes, 0)

    @property
    def driven(self) -> Ints:
        """Of each leg's planned minutes, those before the end. Its savings are paid evenly over the planned ones."""
        return np.minimum(self.minutes, self.end - self.depart)

    @property
    def budget_on_arrival(self) -> Ints:
        """What the truck had left at the leg's hub. A soft budget can go below 0."""
        scenario = self.scenario
        used = self.waits + self.detour + self.minutes - scenario.minutes
        return scenario.limits(self.rules)[scenario.trucks] - (scenario.running_total(used) - used)

    @property
    def truncated(self) -> bool:
        """Whether the end came before every truck had arrived."""
        return bool(self.reach.max() > self.end or not self.platoon.all())

    @property
    def plan(self) -> Plan:
        """What plays this day again."""
        return Plan(self.waits, self.bound, self.action, self.scenario.offsets)

    @cached_property
    def parts(self) -> Parts:
        rules, beyond = self.rules, self._waits_beyond_budget().sum()
        followed = round(float(self._followed_minutes(equal_share).sum()), 6)  # whole, but for float error
        return Parts(
            savings=float(rewards.saving(rules, followed)),
            waits=float(rewards.waiting_cost(rules, self.waits.sum() - beyond, beyond)),
            speeds=float(self._speed_costs().sum()) if rules.moves > 1 else 0.0,
            detours=float(rewards.detour_cost(rules, self.detour.sum())),
        )

    @property
    def total_return(self) -> float:
        return self.parts.total

    def parts_by_leg(self, share: Callable[[Ints], Floats] = equal_share) -> Floats:
        """Four rows, as in `Parts`."""
        rules, beyond = self.rules, self._waits_beyond_budget()
        savings = rewards.saving(rules, self._followed_minutes(share))
        waits = rewards.waiting_cost(rules, self.waits - beyond, beyond)
        return np.array((savings, waits, self._speed_costs(), rewards.detour_cost(rules, self.detour)))

    def costs(self) -> Payments:
        """Every minute's wait, and the speeds and detours at their departures, as negative amounts."""
        waits = self.waits
        legs, minutes = np.arange(len(waits)).repeat(waits), ranges(self.arrive, waits)
        beyond = minutes >= (self.depart - self._waits_beyond_budget())[legs]
        waiting = Payments(legs, minutes, -rewards.waiting_cost(self.rules, ~beyond, beyond))
        legs = np.flatnonzero(self.action != DEPART)
        if not len(legs):
            return waiting
        moving = rewards.move_cost(self.rules, self.scenario.minutes, self.minutes, self.detour)
        return waiting.joined(Payments(legs, self.depart[legs], -moving[legs]))

    def payments(self, share: Callable[[Ints], Floats] = equal_share) -> Payments:
        """Every minute's reward that is not zero. With equal shares they sum to the return."""
        legs = np.flatnonzero(self.platoon > 1)
        driven, usual = self.driven[legs], self.scenario.minutes[legs]
        rates = rewards.saving(self.rules, followed_minutes(share(self.platoon[legs]), usual, self.minutes[legs], 1))
        return self.costs().joined(
            Payments(legs.repeat(driven), ranges(self.depart[legs], driven), rates.repeat(driven))
        )

    def _followed_minutes(self, share: Callable[[Ints], Floats]) -> Floats:
        shares = share(np.maximum(self.platoon, 1))
        return np.asarray(followed_minutes(shares, self.scenario.minutes, self.minutes, self.driven))

    def _waits_beyond_budget(self) -> Ints:
        if self.rules.hard_budget:
            return np.zeros_like(self.depart)
        return np.maximum(self.waits - np.maximum(self.budget_on_arrival, 0), 0)

    def _speed_costs(self) -> Floats:
        return np.asarray(rewards.speed_cost(self.rules, self.scenario.minutes, self.minutes))
