"""The one simulator. It plays many days at once, for a policy or a planner."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from platoonbench.arrays import Bools, Ints
from platoonbench.errors import require
from platoonbench.world import engine
from platoonbench.world.observation import observe, sight_of
from platoonbench.world.protocols import Method, Observations, Planner, Policy
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import Rules


class Simulator:
    """Each day stands at its own next minute with a truck to act. `acting` is empty once all are over.

    A truck acts when it has a choice or, with `every_minute`, whenever it is under way. `minutes`, `legs`,
    `queues` and `waited_here` (negative on the road) are by acting truck. They are for trainers, not policies.
    """

    def __init__(
        self, scenarios: Sequence[Scenario], rules: Rules, observation: str = "paper", every_minute: bool = False
    ) -> None:
        require(not (every_minute and observation == "messages"), "Only trucks with a choice read messages.")
        self.scenarios, self.rules = scenarios, rules
        self.observation, self.every_minute = observation, every_minute
        self._state = engine.begin(scenarios, rules, sight_of(observation, rules))
        self._departs = np.zeros(len(self._state.trucks), bool)
        self.queue_count = len(self._state.queues)
        self._seen: Observations | None = None
        self.acting: Ints = np.zeros(0, np.int64)
        self.step(np.zeros(0, bool))

    def observe(self) -> Observations:
        if self._seen is None:
            self._seen = observe(self._state, self.acting, self.observation, self.rules)
        return self._seen

    def step(self, departs: Bools) -> None:
        """Apply one choice for each acting truck."""
        departs = np.ascontiguousarray(departs, bool)
        require(departs.shape == self.acting.shape, "A policy must return one choice for each truck it is shown.")
        self.acting = engine.advance(self._state, self.acting, departs, self._departs, self.every_minute)
        self.minutes, self.legs, self.queues, self.waited_here = engine.locate(self._state, self.acting)
        self._seen = None

    def departs_after(self, waits: Ints) -> Bools:
        """The choices that follow `waits`, which lists the legs of all days."""
        return np.asarray(self.waited_here >= waits[self.legs])

    def schedules(self) -> list[Schedule]:
        """Each day so far."""
        state, rules, schedules = self._state, self.rules, []
        for scenario, day in zip(self.scenarios, state.days, strict=True):
            first = state.trucks[day["first"]]["first"]
            legs = state.legs[first : first + len(scenario.edges)]
            arrive, depart, platoon = (legs[field].astype(np.int64) for field in ("arrive", "depart", "platoon"))
            earned = rules.c_u * day["saved"] - rules.c_w * day["waited"] - rules.c_bound * day["over"]
            truncated = day["last"] > rules.horizon or not platoon.all()
            schedules.append(Schedule(scenario, rules, arrive, depart, platoon, float(earned), bool(truncated)))
        return schedules


def play(method: Method, scenarios: Sequence[Scenario], rules: Rules) -> list[Schedule]:
    """Let a policy or a planner run each day to its end."""
    if isinstance(method, Planner):
        plans = [method.plan(scenario, rules) for scenario in scenarios]
        schedules = follow([plan.waits for plan in plans], scenarios, rules)
        return [replace(schedule, bound=plan.bound) for schedule, plan in zip(schedules, plans, strict=True)]
    require(isinstance(method, Policy), f"{type(method).__name__} must subclass Policy or have a `plan` method.")
    method.reset(scenarios[0].network, rules, [len(scenario) for scenario in scenarios])
    simulator = Simulator(scenarios, rules, method.observation, method.every_minute)
    while len(simulator.acting):
        simulator.step(method.act(simulator.observe()))
    return simulator.schedules()


def follow(waits: Sequence[Ints], scenarios: Sequence[Scenario], rules: Rules) -> list[Schedule]:
    """Play the given waits, by leg. A hard budget cuts short those that exceed it."""
    for day, scenario in zip(waits, scenarios, strict=True):
        require(
            np.shape(day) == scenario.edges.shape and np.all(np.asarray(day) % 1 == 0) and np.min(day) >= 0,
            "A plan must give each leg a wait of 0 or more whole minutes.",
        )
    simulator, joined = Simulator(scenarios, rules), np.concatenate(waits)
    while len(simulator.acting):
        simulator.step(simulator.departs_after(joined))
    return simulator.schedules()
