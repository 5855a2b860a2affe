"""Nothing leaks: not a delay before its notice, a silent truck, or a board out of reach."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from worlds import ALL_CHOICES, SEEDS, RandomMoves, load_wider_case, random_wider_day

from platoonbench.arrays import offsets_of
from platoonbench.world.demand import Demand
from platoonbench.world.network import Network
from platoonbench.world.observation import OBSERVATIONS
from platoonbench.world.playing import joined_plans, play
from platoonbench.world.protocols import DEPART, Plan, Policy
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules
from platoonbench.world.simulator import Simulator

RULES = Rules(**ALL_CHOICES, w_bound=8, beta=4, notice=2)


def as_lists(shown):
    if isinstance(shown, tuple):
        return [as_lists(part) for part in shown]
    return None if shown is None else np.nan_to_num(shown).tolist()


def everything_shown(day, observation, seed):
    """By minute: all that policies, critics and dispatchers are shown."""
    simulator, policy, found = Simulator([day], RULES, observation), RandomMoves(seed), {}
    while len(simulator.acting):
        found[simulator.minutes[0]] = as_lists((simulator.observe(), simulator.state(), simulator.fleet()))
        simulator.step(policy.act(simulator.observe()))
    return found, simulator.schedule(0)


@pytest.mark.parametrize("observation", OBSERVATIONS)
@given(seed=SEEDS)
def test_a_delay_changes_nothing_before_its_notice(observation, seed):
    day = random_wider_day(seed, trucks=25, last_start=40, delayed=True)
    before, schedule = everything_shown(day, observation, seed)
    leg, late, delays = seed % len(schedule.depart), day.late.copy(), day.delays.copy()
    hour, edge = schedule.depart[leg] // 60, schedule.scenario.edges[leg]
    delays[hour, edge] += 7
    held_up = (schedule.scenario.edges == edge) & (schedule.depart // 60 == hour)
    late[truck := seed % len(day)] += 7
    for changed, known in (
        (replace(day, delays=delays), (schedule.depart + schedule.minutes)[held_up].min() - RULES.notice),
        (replace(day, late=late), day.starts[truck] - RULES.notice),
    ):
        after, _ = everything_shown(changed, observation, seed)
        assert after != before or known > max(before)
        assert [item for item in after.items() if item[0] < known] == [
            item for item in before.items() if item[0] < known
        ]


def test_a_delay_is_known_from_its_notice_on():
    day, rules, _ = load_wider_case("held_up", hard_budget=False)  # announced for 95, and 45 minutes late
    simulator, expected = Simulator([day], rules, every_minute=True), {}
    while len(simulator.acting):
        expected[simulator.minutes[0]] = simulator.fleet().due[[0, 2]].tolist()
        simulator.step(np.ones(len(simulator.acting), bool))
    assert [expected[minute] for minute in (84, 85, 89, 90)] == [[90, 95], [120, 95], [120, 95], [120, 140]]


class Peeks:
    def plan(self, scenario, rules):
        self.saw = scenario.late is not None, scenario.delays is not None
        return Plan(np.zeros_like(scenario.edges))


@pytest.mark.parametrize("hindsight", [False, True])
def test_only_a_planner_with_hindsight_is_shown_the_delays(hindsight):
    planner, day = Peeks(), random_wider_day(0, delayed=True)
    planner.hindsight = hindsight
    assert play(planner, [day], RULES)[0].delay.any()
    assert planner.saw == (hindsight, hindsight)


def shown_to_first_truck(day, plan, rules, observation):
    """At its origin, while everyone follows the plan."""
    simulator, joined, found = Simulator([day], rules, observation), joined_plans([plan], [day]), []
    while len(simulator.acting):
        seen = simulator.observe()
        for row in np.flatnonzero((simulator.acting == 0) & (simulator.stages == 0)):
            found.append([seen.values[row].tolist(), seen.legal[row].tolist()])
            if told := seen.boards:
                for board in told.heard[row][told.heard[row] >= 0]:
                    entries = slice(*told.offsets[board : board + 2])
                    found.append([told.hub[board], *(part[entries].tolist() for part in told[3:8])])
        simulator.step(simulator.actions_of(joined))
    return found


@pytest.mark.parametrize("observation", ["paper", "rich", "boards"])
@pytest.mark.parametrize("reach", [0, 1])
@given(seed=SEEDS)
def test_a_truck_hears_only_the_boards_within_its_reach(observation, reach, seed):
    roads = [
        (a, b, 4 + (seed + ord(a) * ord(b)) % 7) for a, b in ("ab", "ac", "bd", "cd", "de", "df", "eg", "fg", "gh")
    ]
    network, rules = Network(roads + [(b, a, minutes) for a, b, minutes in roads]), replace(RULES, reach=reach)
    day = Demand.uniform(network).draw(40, 25, [seed])
    day = replace(day, silent=np.arange(40) % 5 == 4)
    (schedule,) = play(RandomMoves(seed), [day], rules)

    driven, home = schedule.scenario, day.origins[0]
    hubs = [home, *(network.heads[network.tails == home] if reach else ())]
    told = np.where(np.isin(np.arange(len(driven.edges)), driven.offsets), 0, np.roll(schedule.depart, 1) + 1)
    told = np.where(day.silent[driven.trucks], schedule.arrive, told)
    heard = (
        np.isin(network.tails[driven.edges], hubs) & (told <= schedule.depart[0]) & (schedule.depart >= day.starts[0])
    )
    kept = np.unique(driven.trucks[heard])
    assert len(kept) < len(day)

    offsets, usual_legs = offsets_of(np.diff(day.offsets)[kept]), np.isin(day.trucks, kept)
    fewer = Scenario(network, day.starts[kept], offsets, day.edges[usual_legs], None, day.free[kept], day.silent[kept])
    legs = np.isin(driven.trucks, kept)
    plan = Plan(schedule.waits[legs], None, schedule.action[legs], offsets_of(np.diff(driven.offsets)[kept]))
    expected = shown_to_first_truck(day, schedule.plan, rules, observation)
    assert shown_to_first_truck(fewer, plan, rules, observation) == expected


class Announces(Policy):
    """Notes its budget, and leaves once it reads a note of another's."""

    observation = "boards"

    def act(self, seen):
        boards = seen.boards
        notes = np.add.reduceat(np.isfinite(boards.note), boards.offsets[:-1])[boards.heard[:, 0]]
        return np.where(notes - np.isfinite(boards.note[boards.own]) > 0, DEPART, 0)

    def note(self, seen):
        return seen.budget


def test_a_note_stands_on_the_board_from_the_next_minute():
    day = Scenario.from_routes(Network([("a", "b", 30)]), ["ab", "ab"], [0, 3])
    assert play(Announces(), [day], Rules())[0].depart.tolist() == [20, 3]
    assert play(Announces(), [replace(day, starts=np.array([0, 0]))], Rules())[0].depart.tolist() == [1, 1]
