"""The one simulator. It plays many days at once, a step at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, Records, compiled_kernel, offsets_of, ranges
from platoonbench.errors import InputError, require
from platoonbench.world import days, engine
from platoonbench.world.choices import DEPART, TRAVEL, WAIT
from platoonbench.world.observation import Observer
from platoonbench.world.protocols import Fleet, Observations, Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.schedule import Schedule
from platoonbench.world.settings import Rules
from platoonbench.world.state import count_segments

NO_ACTIONS = np.zeros(0, np.int64)
SCHEDULED = ("arrive", "depart", "minutes", "reach", "platoon", "action", "usual", "detour")


class IllegalChoiceError(InputError):
    """The message goes on from the name of whoever chose."""


class Simulator:
    """Each day stands at its own next minute with a truck to act. `acting` is empty once all are over.

    A truck acts when it has a choice or, with `every_minute`, whenever it is under way. These are by acting truck,
    and are for trainers, not policies: `minutes`, the clock; `stages`, how many legs lie behind it; `queues`;
    `waited_here`, which is negative on the road; and `legs`, which with one way number the days' legs in order.
    """

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        rules: Rules,
        observation: str = "paper",
        every_minute: bool = False,
        moves: bool = True,
    ) -> None:
        require(not every_minute or observation in ("paper", "rich"), f"Only trucks with a choice read {observation}.")
        self.scenarios, self.rules, self._network = list(scenarios), rules, scenarios[0].network
        self.observation, self.every_minute = observation, every_minute
        self._observer = Observer(observation, rules, moves)
        self._state = days.begin(scenarios, rules, self._observer.queue_sight(scenarios[0].network))
        self._seen: Observations | None = None
        self.queue_count = self._state.queues.size
        self.notes = np.full(len(self._state.trucks), np.nan)  # by truck, for its entry on the boards
        self._rows = np.empty((len(engine.ROW_FIELDS), len(self._state.trucks)), np.int64)
        self._entered = np.empty((2, len(self._state.legs)), np.int64)
        self._advance(NO_ACTIONS)

    def observe(self) -> Observations:
        if self._seen is None:
            self._seen = self._observer.observe(self._state, self.acting, self.notes)
        return self._seen

    def step(self, choices: Any) -> None:
        """Apply an action for each acting truck, or a boolean: whether it departs by its usual way and speed."""
        choices = np.asarray(choices)
        if choices.shape != self.acting.shape:
            raise IllegalChoiceError(
                f"must give one choice for each of {len(self.acting)} trucks, not {choices.shape}."
            )
        wishes = choices.dtype == bool
        if not (wishes or choices.dtype.kind in "iu"):
            _refuse_all_but_whole_numbers(choices)
        self._advance(choices.astype(np.int64), wishes)

    def load(self, scenarios: dict[int, Scenario]) -> None:
        """Start new days in the place of those with these numbers. The others stay where they are."""
        network, rules = self._network, self.rules
        require(
            all(days.fits(day.network, network, rules) for day in scenarios.values()),
            "A new day needs the same network.",
        )
        if days.choices_for(scenarios.values(), network, rules) is not self._state.choices:  # this simulator is a copy
            choices = days.choices_for([*self.scenarios, *scenarios.values()], network, rules)
            self._state = self._state._replace(choices=choices)
        for number, scenario in scenarios.items():
            self._state = days.replace_day(self._state, number, scenario, self.rules)
            self.scenarios[number], day = scenario, self._state.days[number]
            self.notes[day["first"] : day["end"]] = np.nan
        if self._entered.shape[1] < len(self._state.legs):
            self._entered = np.empty((2, len(self._state.legs)), np.int64)
        self._advance(NO_ACTIONS)

    def set_budgets(self, budgets: Ints) -> None:
        """For trucks that are taken up in mid-trip, when fast driving may have left them more than they began with."""
        self._state.trucks["budget"], self._seen = budgets, None

    def _advance(self, actions: Ints, wishes: bool = False) -> None:
        count, departures, illegal = engine.advance(
            self._state, actions, wishes, self.every_minute, self._rows, self._entered
        )
        if illegal != engine.ALL_LEGAL:
            raise IllegalChoiceError(self._why_illegal(illegal, actions[illegal]))
        self._departures = departures
        self.acting, self.minutes, self.legs, self.stages, self.queues, self.waited_here = self._rows[:, :count].copy()
        self._seen = None

    def _why_illegal(self, row: int, action: int) -> str:
        seen, truck = self.observe(), self.acting[row]
        number = truck - self._state.days[self._state.trucks[truck]["day"]]["first"]
        spent = ", whose budget is spent" if action == WAIT and seen.legal[row, DEPART] else ""
        return (
            f"chose action {action} at minute {self.minutes[row]} for truck {number}{spent}. "
            f"Its legal actions were {np.flatnonzero(seen.legal[row]).tolist()} (0 waits, 1 departs, 2 travels)."
        )

    @property
    def clocks(self) -> Ints:
        """Each day's minute. One that is over stands at the horizon."""
        return self._state.days["now"].astype(np.int64)

    def departures(self) -> tuple[Ints, Ints]:
        """The trucks that entered a leg in the last step, asked or not, and those legs."""
        trucks, legs = self._entered[:, : self._departures].copy()
        return trucks, legs

    def records_of(self, legs: Ints) -> Records:
        """Some of the `legs`, as `days.LEG` records."""
        return self._state.legs.take(legs)

    def state(self) -> Floats:
        """The global state of each day, before the choices of its minute."""
        counts = np.zeros((*self._state.queues.shape, self.rules.alpha), np.float32)
        count_segments(self._state, counts)
        return counts.reshape(len(counts), -1)

    def fleet(self) -> Fleet:
        """What a dispatcher is shown."""
        by_truck = np.empty((4, len(self._state.trucks)), np.int64)
        legal = np.empty((len(self.acting), self.rules.actions), np.bool_)
        _describe_fleet(self._state, self.acting, by_truck, legal)
        hub, due, budget, legs = by_truck
        return Fleet(self.clocks, hub, due, budget, legs, self.acting.copy(), legal)

    def actions_of(self, plan: Plan) -> Ints:
        """The actions that follow a plan from `joined_plans`."""
        assert plan.actions is not None
        assert plan.offsets is not None
        legs = np.minimum(plan.offsets[self.acting] + self.stages, len(plan.waits) - 1)
        actions = np.where(self.waited_here >= plan.waits[legs], plan.actions[legs], WAIT)
        return np.where(self.waited_here < 0, TRAVEL, actions) if self.every_minute else actions

    def schedule(self, number: int, bound: float | None = None) -> Schedule:
        """One day so far."""
        scenario, day = self.scenarios[number], self._state.days[number]
        if self.rules.ways == 1:
            legs = self._state.legs[day["first_leg"] : day["first_leg"] + len(scenario.edges)]
        else:
            trucks = self._state.trucks[day["first"] : day["end"]]
            sizes = trucks["end"] - trucks["first"]
            legs = self._state.legs.take(ranges(trucks["first"], sizes))
            scenario = replace(scenario, offsets=offsets_of(sizes), edges=legs["edge"].astype(np.int64), free=None)
        by_leg = {name: legs[name].astype(np.int64) for name in SCHEDULED}
        if (end := int(day["now"])) < self.rules.horizon:
            for name in ("arrive", "depart"):
                by_leg[name] = np.minimum(by_leg[name], end)
        return Schedule(scenario, self.rules, **by_leg, end=end, bound=bound)

    def schedules(self) -> list[Schedule]:
        return [self.schedule(number) for number in range(len(self.scenarios))]


@compiled_kernel
def _describe_fleet(state: days.Days, acting: Ints, by_truck: Ints, legal: Bools) -> None:
    for index, truck in enumerate(state.trucks):
        if truck["leg"] < truck["end"]:
            by_truck[0, index] = state.choices.tails[state.legs[truck["leg"]]["usual"]]
        else:
            by_truck[0, index] = state.choices.heads[state.legs[truck["leg"] - 1]["edge"]]
        by_truck[1, index] = days.known_due(state, index, state.days[truck["day"]]["now"])
        by_truck[2, index], by_truck[3, index] = truck["budget"], truck["leg"] - truck["first"]
    for row, index in enumerate(acting):
        for action in range(legal.shape[1]):
            legal[row, action] = engine.is_legal(state, index, action)


def _refuse_all_but_whole_numbers(choices: Any) -> None:
    for choice in choices.tolist():
        if not (isinstance(choice, int | float) and choice % 1 == 0 and abs(choice) < 2**31):
            raise IllegalChoiceError(f"chose {choice!r}, which is neither an action's number nor a boolean.")
