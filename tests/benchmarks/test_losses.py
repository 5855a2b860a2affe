"""Why the untrained lookahead loses to the optimum, on the validation days."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from platoonbench.baselines.optimum import Optimum

from platoonbench import Environment, play
from platoonbench.algorithms.lookahead.joint.policy import JointPolicy
from platoonbench.algorithms.lookahead.policy import HEIGHT, WEIGHTS, LookaheadPolicy
from platoonbench.algorithms.lookahead.untrained import HubPlan
from platoonbench.world.observation import boards


def played(method, environment, **changes):
    return play(method, environment.scenarios("validation"), replace(environment.settings, **changes))


def share(method, environment, **changes):
    ours, best = played(method, environment, **changes), played(Optimum(), environment)
    return 100 * sum(day.total_return for day in ours) / sum(day.bound or day.total_return for day in best)


def hubs_within(network, edges):
    near = np.eye(len(network.hubs), dtype=bool)
    near[network.tails, network.heads] = True
    return np.linalg.matrix_power(near, edges)


def hearing(near, hub_boards=boards._hub_boards):
    """In place of the simulator's boards: those of all the `near` hubs, which the model does not allow."""

    def read(state, acting, reach):
        under_way = np.flatnonzero(state.trucks["leg"] < state.trucks["end"])
        offsets, hubs, minutes, senders, own = hub_boards(state, under_way, 0)
        board_of = np.full((len(state.days), len(near)), -1)
        board_of[state.trucks["day"][under_way], hubs[own[:, 0]]] = own[:, 0]
        home = own[under_way.searchsorted(acting)]
        others = board_of[state.trucks["day"][acting]]
        others[~near[hubs[home[:, 0]]] | (others == home)] = -1
        return offsets, hubs, minutes, senders, np.hstack((home, others))

    return read


@pytest.mark.parametrize("traffic", ["certain", "delayed"])
def test_hearing_further(traffic, note, monkeypatch):
    environment = Environment.of(choices="all", traffic=traffic)
    allowed, found = share(HubPlan(), environment), {}
    for edges in (1, 2):
        monkeypatch.setattr(boards, "_hub_boards", hearing(hubs_within(environment.network, edges)))
        found[edges] = share(HubPlan(), environment)
    assert found[1] == pytest.approx(allowed, abs=0.2)
    note(f"All choices, {traffic}: {allowed:.1f}% of the optimum, and {found[2]:.1f}% hearing two edges ahead")


def test_hearing_the_next_hubs_in_the_papers_model(note):
    environment = Environment.of(trucks=1000, validation_scenarios=4)
    own, further = (share(JointPolicy(), environment, reach=reach) for reach in (0, 1))
    assert further > own
    note(f"The joint plan with 1,000 trucks that only wait: {own:.1f}%, and {further:.1f}% hearing one edge ahead")


def test_the_starting_values_of_the_plan_for_one_edge(note):
    environment, terms = Environment.of(trucks=1000, validation_scenarios=4), np.zeros((1, WEIGHTS))
    terms[0, HEIGHT] = -100
    usual, without = (share(plan, environment) for plan in (LookaheadPolicy(), LookaheadPolicy({"terms": terms})))
    assert usual > without
    note(f"The plan for one edge with 1,000 trucks: {usual:.1f}%, and {without:.1f}% with no worth for later meetings")


@pytest.mark.parametrize("choices", ["wait", "all"])
def test_hearing_of_delays_at_once(choices, note):
    environment = Environment.of(choices=choices, traffic="delayed")
    usual, told = (share(HubPlan(), environment, notice=notice) for notice in (5, 2000))
    assert told > usual
    note(f"choices={choices}, delayed: {usual:.1f}%, and {told:.1f}% if a delay is known as it begins")


def first_meetings(schedule):
    """For each pair of trucks that drive together, the legs on which they begin to."""
    platoons, met = defaultdict(list), {}
    for leg in schedule.depart.argsort(kind="stable"):
        platoons[schedule.scenario.edges[leg], schedule.depart[leg], schedule.minutes[leg]].append(leg)
    for legs in platoons.values():
        for pair in combinations(legs, 2):
            met.setdefault(tuple(schedule.scenario.trucks[list(pair)]), pair)
    return met


def was_blind(schedule, legs, near):
    """Whether either truck left its usual way or speed for the meeting before it could hear the other."""
    day = schedule.scenario
    hubs = day.network.tails[day.edges]
    for own, other in (legs, legs[::-1]):
        theirs = np.arange(day.offsets[day.trucks[other]], other + 1)
        for leg in range(day.offsets[day.trucks[own]], own):
            bound_for = theirs[schedule.depart[theirs] >= schedule.depart[leg]][0]
            if near[hubs[leg], hubs[bound_for]]:
                break
            if schedule.action[leg] != 1:
                return True
    return False


def test_the_worst_days(note):
    environment = Environment.of(choices="all")
    days = list(zip(played(HubPlan(), environment), played(Optimum(), environment), strict=True))
    days.sort(key=lambda pair: pair[0].total_return / pair[1].total_return)
    near, blind = hubs_within(environment.network, 1), {True: [], False: []}
    for ours, best in days[:10]:
        made = first_meetings(ours)
        for pair, legs in first_meetings(best).items():
            blind[pair in made].append(was_blind(best, legs, near))
    worst = 100 * np.divide(*(sum(pair[side].total_return for pair in days[:10]) for side in (0, 1)))
    assert np.mean(blind[False]) > np.mean(blind[True])
    note(
        f"The ten worst days earn {worst:.1f}%. Of the optimum's pairs there, {len(blind[False])} are missed and "
        f"{len(blind[True])} made; {np.mean(blind[False]):.0%} and {np.mean(blind[True]):.0%} need a blind move"
    )
