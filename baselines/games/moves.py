"""The game in any model: trucks choose waits, ways and speeds, and learn of delays as the day goes on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Bools, Ints, compiled, offsets_of
from platoonbench.world import rewards
from platoonbench.world.choices import WAIT
from platoonbench.world.protocols import Fleet, Plan
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules

from ..courses import Courses, courses_of
from .response import Payoffs, Plans, no_counts, register, respond
from .turns import Turns, shares_of


class Progress(NamedTuple):
    """Of several days, whose trucks are numbered on."""

    trucks: Ints  # day d has trucks trucks[d] up to trucks[d + 1]
    interval: Ints  # by day: the last one in which it re-planned
    changes: Ints  # by day: how often a plan has changed
    checked: Ints  # by truck: its day's `changes` at its last response, which until then it need not repeat
    legs: Ints  # by truck: how many it has entered
    known: Bools  # by truck: whether the others count on it


class Game:
    """Every plan starts as the usual journey with no waits."""

    def __init__(self, scenarios: Sequence[Scenario], rules: Rules, turns: Turns) -> None:
        sizes, fleet = [len(day) for day in scenarios], _joined(scenarios, rules)
        courses, days, trucks = courses_of(fleet, rules), len(sizes), len(fleet)
        move_days = np.arange(days).repeat(sizes).repeat(np.diff(courses.moves[courses.stops]))
        self.courses = courses._replace(lane=courses.lane * days + move_days)  # each day has lanes of its own
        self.turns = turns
        self.payoffs = Payoffs(float(rewards.waiting_cost(rules, 1, 0)), shares_of(turns, max(sizes)))
        self.plans = Plans(
            stop=courses.stops[:-1].copy(),
            used=np.zeros(trucks, np.int64),
            start=fleet.starts.astype(np.int64),
            wait=np.zeros_like(courses.ahead),
            move=courses.moves[:-1].copy(),
            counts=no_counts(),
        )
        self.progress = Progress(
            trucks=offsets_of(sizes),
            interval=np.full(days, -1),
            changes=np.zeros(days, np.int64),
            checked=np.full(trucks, -1),
            legs=np.zeros(trucks, np.int64),
            known=np.zeros(trucks, bool),
        )

    def play_certain_day(self) -> Plan:
        """With no delays there is no news, so the one day needs no simulator."""
        courses, plans = self.courses, self.plans
        ends = plans.start + courses.ahead[courses.stops[1:] - 1] + courses.limit
        driven = _play_day(courses, plans, self.payoffs, self.turns, self.progress, int(ends.max()))
        offsets = offsets_of(np.add.reduceat(driven, courses.stops[:-1], dtype=np.int64))
        return Plan(plans.wait[driven], None, courses.action[plans.move[driven]], offsets)

    def dispatch(self, fleet: Fleet) -> Ints:
        news = fleet.now, fleet.due, fleet.legs, fleet.acting
        return _dispatch(self.courses, self.plans, self.payoffs, self.turns, self.progress, *news)


def _joined(scenarios: Sequence[Scenario], rules: Rules) -> Scenario:
    return Scenario(
        scenarios[0].network,
        starts=np.concatenate([day.starts for day in scenarios]),
        offsets=offsets_of(np.concatenate([np.diff(day.offsets) for day in scenarios])),
        edges=np.concatenate([day.edges for day in scenarios]),
        budgets=np.concatenate([day.limits(rules) for day in scenarios]),
        free=np.concatenate([np.zeros(len(day), bool) if day.free is None else day.free for day in scenarios]),
    )


@compiled
def _play_day(courses: Courses, plans: Plans, payoffs: Payoffs, turns: Turns, progress: Progress, end: int) -> Bools:
    """Returns the stops from which trucks depart."""
    driven, step = np.zeros(len(plans.wait), np.bool_), turns.interval or end
    for now in range(0, end + step, step):
        for truck, stop in enumerate(plans.stop):
            while stop < courses.stops[truck + 1] - 1:
                if plans.start[truck] + courses.ahead[stop] + plans.used[truck] + plans.wait[stop] >= now:
                    break
                driven[stop] = True
                stop = _enter_leg(courses, plans, progress, truck)
        _take_turns(courses, plans, payoffs, turns, progress, 0, now)
    return driven


@compiled
def _dispatch(
    courses: Courses,
    plans: Plans,
    payoffs: Payoffs,
    turns: Turns,
    progress: Progress,
    clocks: Ints,
    due: Ints,
    legs: Ints,
    acting: Ints,
) -> Ints:
    actions, row = np.empty(len(acting), np.int64), 0
    for day, now in enumerate(clocks):
        if row == len(acting) or acting[row] >= progress.trucks[day + 1]:
            continue
        for truck in range(progress.trucks[day], progress.trucks[day + 1]):
            while progress.legs[truck] < legs[truck]:
                _enter_leg(courses, plans, progress, truck)
            delay = due[truck] - (plans.start[truck] + courses.ahead[plans.stop[truck]] + plans.used[truck])
            if delay:
                _hold_up(courses, plans, truck, delay, progress.known[truck])
                progress.changes[day] += 1
        interval = now // turns.interval if turns.interval else 0
        if interval > progress.interval[day]:
            progress.interval[day] = interval
            _take_turns(courses, plans, payoffs, turns, progress, day, now)
        while row < len(acting) and acting[row] < progress.trucks[day + 1]:
            stop = plans.stop[acting[row]]
            actions[row] = courses.action[plans.move[stop]] if now >= due[acting[row]] + plans.wait[stop] else WAIT
            row += 1
    return actions


@compiled
def _enter_leg(courses: Courses, plans: Plans, progress: Progress, truck: int) -> int:
    """Returns the stop that the truck now heads for."""
    stop = plans.stop[truck]
    plans.used[truck] += plans.wait[stop] + courses.spent[plans.move[stop]]
    plans.stop[truck] = courses.onward[plans.move[stop]]
    progress.legs[truck] += 1
    progress.checked[truck] = -1
    return int(plans.stop[truck])


@compiled
def _hold_up(courses: Courses, plans: Plans, truck: int, delay: int, is_known: bool) -> None:
    """The truck keeps the departure minutes that it can still make, and otherwise leaves as soon as it can."""
    register(courses, plans, truck, -int(is_known))
    plans.start[truck] += delay
    stop = plans.stop[truck]
    while stop < courses.stops[truck + 1] - 1:
        absorbed = min(delay, plans.wait[stop])
        plans.wait[stop] -= absorbed
        stop, delay = courses.onward[plans.move[stop]], delay - absorbed
    register(courses, plans, truck, int(is_known))


@compiled
def _take_turns(
    courses: Courses, plans: Plans, payoffs: Payoffs, turns: Turns, progress: Progress, day: int, now: int
) -> None:
    """Turns go round until every player has kept its plan since the last change."""
    players = []
    for truck in range(progress.trucks[day], progress.trucks[day + 1]):
        if plans.stop[truck] == courses.stops[truck + 1] - 1:
            continue
        due = plans.start[truck] + courses.ahead[plans.stop[truck]] + plans.used[truck]
        if not progress.known[truck] and (turns.foresight or progress.legs[truck] or due <= now):
            progress.known[truck] = True
            progress.changes[day] += 1
            register(courses, plans, truck, 1)
        if progress.known[truck] and (not turns.interval or due <= now + turns.window):
            players.append(truck)
    for _ in range(turns.rounds):
        before = progress.changes[day]
        for truck in players:
            if progress.checked[truck] < progress.changes[day]:
                register(courses, plans, truck, -1)
                progress.changes[day] += respond(courses, plans, payoffs, turns, truck, now)
                register(courses, plans, truck, 1)
                progress.checked[truck] = progress.changes[day]
        if progress.changes[day] == before:
            break
