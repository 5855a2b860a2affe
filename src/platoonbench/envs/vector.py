"""Many days at once, as arrays: the fast way for a learner to step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, Records, compiled, compiled_kernel
from platoonbench.envs.environment import Environment
from platoonbench.errors import InputError, require, require_between, require_one_of
from platoonbench.world import rewards
from platoonbench.world.days import fits
from platoonbench.world.observation import width_of
from platoonbench.world.playing import blaming
from platoonbench.world.protocols import Observations
from platoonbench.world.rewards import Prices
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import SPLITS, EnvSettings
from platoonbench.world.simulator import Simulator


class Rewards(NamedTuple):
    """What was earned during a step. Over a day, `own` and `team` each sum to its return."""

    own: Floats  # by day and truck: an equal share of its platoon's saving, less its costs
    contribution: Floats  # by day and truck: the saving that the team would lose without it, less its costs
    team: Floats  # by day


class Step(NamedTuple):
    """Where a day has ended and another has taken its place, the rows are the new day's, and the rest the old one's."""

    seen: Observations  # a row for each truck that acts next; `seen.truck` is its day times the fleet, plus its number
    day: Ints  # by row
    clock: Ints  # by row
    edge: Ints  # by row: the one that it is on or would usually take. Like the state, it is for critics alone
    rewards: Rewards
    minutes: Ints  # by day: how many went by
    terminated: Bools  # by day: every truck has arrived
    truncated: Bools  # by day: the horizon came first
    finished: dict[int, Schedule]  # the days that ended, as they were played


def vector_env(
    days: int = 256,
    split: str = "train",
    seed: int | None = None,
    settings: EnvSettings | None = None,
    observation: str | None = None,
    every_minute: bool = False,
    repeat: bool = True,
    **changes: Any,
) -> "VectorEnv":
    """`changes` are fields of `EnvSettings`, such as `trucks=20`, or the presets `choices` and `traffic`."""
    return VectorEnv(Environment.of(settings, **changes), days, split, seed, observation, every_minute, repeat)


class VectorEnv:
    """A step takes each day to its next minute with a choice, and a day that ends gives way to a new one.

    `split` is `train`, `validation`, `test` or `fresh`. Without `repeat`, a day that ends just has no more rows.
    A saving is paid at departure. With `every_minute`, every truck under way has a row each minute, and savings are
    paid minute by minute, as in the paper.
    """

    def __init__(
        self,
        environment: Environment,
        days: int = 256,
        split: str = "train",
        seed: int | None = None,
        observation: str | None = None,
        every_minute: bool = False,
        repeat: bool = True,
    ) -> None:
        require_between("days", days, 1)
        require_one_of("split", split, *SPLITS, "fresh")
        self.environment, self.network, self.rules = environment, environment.network, environment.settings.read_only()
        self.days, self.trucks, self.split = days, self.rules.trucks, split
        self.observation, self.every_minute, self.repeat = observation or self.rules.observation, every_minute, repeat
        self.width, self.actions = width_of(self.observation, self.rules), self.rules.actions
        self.state_width = len(self.network.edges) * self.rules.alpha
        self._rng, self._seeded = np.random.default_rng(seed), seed is not None
        self._prices = Prices(*(float(getattr(self.rules, price)) for price in Prices._fields))
        self._simulator: Simulator | None = None

    def reset(self, seed: int | None = None, scenarios: Sequence[Scenario] | None = None) -> Step:
        """Start every day anew, from `scenarios` or else drawn from the split."""
        if seed is not None:
            self._rng, self._seeded = np.random.default_rng(seed), True
        scenarios = scenarios or [self._draw() for _ in range(self.days)]
        require(
            len(scenarios) == self.days and all(len(day) == self.trucks for day in scenarios),
            f"reset() needs {self.days} scenarios of {self.trucks} trucks each.",
        )
        require(fits(scenarios[0].network, self.network, self.rules), "reset() needs scenarios on this network.")
        self._simulator = Simulator(scenarios, self.rules, self.observation, self.every_minute)
        earned = self._no_rewards()
        self._pay_departures(earned)  # of trucks with no budget, which are not asked
        return self._conclude(earned, np.zeros(self.days, np.int64))

    def step(self, actions: Any, notes: Floats | None = None) -> Step:
        """`actions` has an entry for each row: an action's number, or a boolean for whether the truck departs.

        `notes` are for the trucks' entries on the `boards`.
        """
        simulator, earned = self.simulator, self._no_rewards()
        require(len(simulator.acting), "Every day is over: call reset().")
        trucks, legs, clocks = simulator.acting, simulator.legs, simulator.minutes
        with blaming("The caller of step()"):
            simulator.step(actions)
        if notes is not None:
            simulator.notes[trucks] = notes

        records = simulator.records_of(legs)
        _pay_waits(self._prices, trucks, records, clocks, self._in_budget, earned)
        if self.every_minute:
            _pay_driving(self._prices, trucks, records, clocks, clocks + 1, earned)
        else:
            self._pay_departures(earned)
        return self._conclude(earned, self._clocks)

    def state(self) -> Floats:
        """The global state of each day, as it stands before the next choices."""
        return self.simulator.state()

    @property
    def simulator(self) -> Simulator:
        if self._simulator is None:
            raise InputError("No day has begun: call reset().")
        return self._simulator

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy of an unseeded environment draws days of its own."""
        vars(self).update(state)
        if not self._seeded:
            self._rng = np.random.default_rng()

    def _draw(self) -> Scenario:
        if self.split == "fresh":
            return self.environment.fresh_scenario(int(self._rng.integers(2**63)))
        scenarios = self.environment.scenarios(self.split)
        return scenarios[self._rng.integers(len(scenarios))]

    def _conclude(self, earned: Rewards, clocks_before: Ints) -> Step:
        """Take out the days that have ended, and show the next rows."""
        simulator, horizon = self.simulator, self.rules.horizon
        self._clocks, finished = simulator.clocks, {}
        minutes, terminated, truncated = (
            self._clocks - clocks_before,
            np.zeros(self.days, bool),
            np.zeros(self.days, bool),
        )
        for day in np.flatnonzero((self._clocks == horizon) & (clocks_before < horizon)).tolist():
            finished[day] = schedule = simulator.schedule(day)
            minutes[day] = min(schedule.reach.max(), horizon) - clocks_before[day]
            (truncated if schedule.truncated else terminated)[day] = True
        if finished and self.repeat:
            simulator.load({day: self._draw() for day in finished})
            self._clocks = simulator.clocks

        seen = simulator.observe()
        self._in_budget = seen.budget > 0
        days, edges = np.divmod(simulator.queues, len(self.network.edges))
        return Step(seen, days, simulator.minutes.copy(), edges, earned, minutes, terminated, truncated, finished)

    def _pay_departures(self, earned: Rewards) -> None:
        trucks, legs = self.simulator.departures()
        all_day = np.zeros_like(trucks), np.full_like(trucks, self.rules.horizon)
        _pay_driving(self._prices, trucks, self.simulator.records_of(legs), *all_day, earned)

    def _no_rewards(self) -> Rewards:
        return Rewards(np.zeros((self.days, self.trucks)), np.zeros((self.days, self.trucks)), np.zeros(self.days))


@compiled
def _pay_waits(prices: Prices, trucks: Ints, legs: Records, clocks: Ints, in_budget: Bools, earned: Rewards) -> None:
    for row, truck in enumerate(trucks):
        if legs[row]["depart"] > clocks[row]:
            cost = rewards.waiting_cost(prices, in_budget[row], not in_budget[row])
            _pay(truck, -cost, -cost, earned)


@compiled
def _pay_driving(prices: Prices, trucks: Ints, legs: Records, starts: Ints, ends: Ints, earned: Rewards) -> None:
    """For the part of each leg that lies from its minute in `starts` up to that in `ends`."""
    for row, truck in enumerate(trucks):
        leg = legs[row]
        driven = min(leg["depart"] + leg["minutes"], ends[row]) - max(leg["depart"], starts[row])
        if driven > 0:
            usual, minutes, size = float(leg["usual_minutes"]), leg["minutes"], leg["platoon"]
            saving = rewards.saving(prices, rewards.followed_minutes(1, usual, minutes, driven))
            cost = rewards.move_cost(prices, usual, minutes, leg["detour"]) if leg["depart"] >= starts[row] else 0.0
            _pay(truck, saving * rewards.equal_share(size) - cost, saving * rewards.added_share(size) - cost, earned)


@compiled_kernel
def _pay(truck: int, own: float, contribution: float, earned: Rewards) -> None:
    day, number = divmod(truck, earned.own.shape[1])
    earned.own[day, number] += own
    earned.contribution[day, number] += contribution
    earned.team[day] += own
