from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from learners import preset
from worlds import SEEDS, load_case

from platoonbench.envs.environment import Environment
from platoonbench.errors import InputError
from platoonbench.world.network import Network, whole_minutes
from platoonbench.world.scenario import checksum
from platoonbench.world.settings import SPLITS, EnvSettings

PINNED = {
    "mesh": ["0d4a7e408a12451d", "6f5bbd39a64776b1", "0843377f9488bf38"],
    "toy": ["c5bcb43ba3ea94be", "37c82ac169da806e", "b1ee8fcfaa2cad05"],
    "yrd": ["cdb1252e374df21d", "a0e7f1df9bbcfdc5", "373cc5560f32c710"],
    "yrd_300": ["758557ba83d5e8a9", "599eeba416c740dd", "f9530a9b2777a063"],
    "yrd_1000": ["ed4a49d22ed2950e", "d7577d0bb8a88cac", "f3da5c4322a71f4a"],
    "yrd_5000": ["df150d51be191dfa", "4f9a569ec9062c16", "8ad591be6acb8f1c"],
}


def route(network, origin, destination):
    edges, _ = network.routes(*np.array([[network.hub_number[origin]], [network.hub_number[destination]]]))
    return "".join(network.edges[edge].head for edge in edges)


@pytest.mark.parametrize(("env", "released"), [("yrd_1000", "3afec8dc699a2c9c"), ("yrd_5000", "b68c53f2b8c70a34")])
def test_the_five_test_days_of_the_first_release_still_come_first(env, released):
    assert checksum(Environment(EnvSettings(**preset(f"env/{env}"))).scenarios("test")[:5]) == released


@pytest.mark.parametrize("env", PINNED)
def test_scenario_sets_are_frozen_and_disjoint(env):
    environment = Environment(EnvSettings(**preset(f"env/{env}")))
    sets = [environment.scenarios(split) for split in SPLITS]
    assert [checksum(days) for days in sets] == PINNED[env]
    days = [day for days in sets for day in days] + [environment.fresh_scenario(number) for number in range(3)]
    assert len({checksum([day]) for day in days}) == len(days)


def test_yrd_has_the_known_travel_times_and_routes():
    network, known = Environment().network, load_case("yrd_300_3").scenario
    assert (len(network.hubs), len(network.edges)) == (41, 202)
    assert [edge[:3] for edge in network.edges] == [edge[:3] for edge in known.network.edges]
    graph = nx.DiGraph([(edge.tail, edge.head, {"minutes": edge.minutes}) for edge in network.edges])
    for origin, destination in permutations(network.hubs[::2], 2):
        first = min(nx.all_shortest_paths(graph, origin, destination, "minutes"), key=lambda way: (len(way), way))
        assert route(network, origin, destination) == "".join(first[1:])


def test_starts_and_ends_are_uniform():
    days = Environment().scenarios("train")
    starts = np.concatenate([day.starts for day in days])
    origins = np.concatenate([day.network.tails[day.edges[day.offsets[:-1]]] for day in days])
    assert (starts.min(), starts.max()) == (0, 360)
    assert starts.mean() == pytest.approx(180, abs=4)
    assert np.bincount(origins) == pytest.approx(10_000 / 41, rel=0.25)


@given(SEEDS)
def test_ties_go_to_the_fewest_edges_and_then_the_first_ids(seed):
    edges = [("a", "c", 2), ("c", "z", 2), ("a", "b", 1), ("b", "z", 3), ("a", "A", 1), ("A", "B", 1), ("B", "z", 2)]
    network = Network(edges[index] for index in np.random.default_rng(seed).permutation(len(edges)))
    assert route(network, "a", "z") == "bz"
    assert route(network, "z", "a") == ""


def test_routes_do_not_cross_zones():
    network = Network([("a", "b", 1), ("b", "c", 1), ("a", "c", 9)], zones={"b"})
    assert [route(network, *pair) for pair in ("ac", "ab", "bc")] == ["c", "b", "c"]


@pytest.mark.parametrize(("minutes", "whole"), [(0, 1), (0.1 * 3 * 10, 3), (3.001, 4), (88 * 60 / 80, 66)])
def test_travel_time_rounds_up_without_float_error(minutes, whole):
    assert whole_minutes(minutes) == whole


def test_a_horizon_that_would_cut_trips_short_is_refused():
    with pytest.raises(InputError, match=r"Raise env\.horizon"):
        Environment(EnvSettings(horizon=500)).scenarios("test")
