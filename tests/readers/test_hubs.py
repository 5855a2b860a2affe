"""Picking hubs, joining the links between them, and drawing trips on large networks."""

import tracemalloc
from itertools import pairwise, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from platoonbench.errors import InputError
from platoonbench.readers.hubs.graph import Graph
from platoonbench.readers.hubs.joining import join_links
from platoonbench.readers.roads.links import Link
from platoonbench.world.demand import Demand, Reach, UniformDemand
from platoonbench.world.network import NO_EDGE, Edge, Network

NODES = "abcdef"
ROADS = st.dictionaries(st.sampled_from(list(permutations(NODES, 2))), st.integers(1, 3), min_size=6)
SOME = st.sets(st.sampled_from(NODES), max_size=2)


def streets(side=30, minutes=0.7):
    return "from,to,minutes\n" + "".join(
        f"{a[0]}-{a[1]},{b[0]}-{b[1]},{minutes}\n" for a, b in nx.grid_2d_graph(side, side).edges
    )


def test_picked_hubs_are_spread_and_make_a_street_grid_usable(load):
    with pytest.raises(InputError, match=r"lengthen trips by 43%.*env\.hubs=30"):
        load(roads=streets()).fresh_scenario(0)
    environment = load(roads=streets(), hubs=12)
    places = [np.array(hub.split("-"), int) for hub in environment.network.hubs]
    assert len(places) == 12
    assert min(abs(a - b).sum() for a, b in permutations(places, 2)) >= 6
    assert len(environment.fresh_scenario(0)) == 100


def test_picked_hubs_are_junctions_that_routes_pass(load):
    spurs = "".join(f"{hub},{hub}{end},10\n" for hub in "abc" for end in "xyz")
    assert load(roads=f"from,to,minutes\na,b,40\nb,c,40\n{spurs}", hubs=3).network.hubs == ("a", "b", "c")
    with pytest.raises(InputError, match="more hubs than the 2 nodes"):
        load(roads="from,to,km\na,b,40\n", hubs=3)


def test_with_picked_hubs_demand_moves_to_the_nearest_and_trips_keep_their_ends(load, read):
    roads = "from,to,minutes\na,b,40\n" + "".join(f"{hub},{hub}{end},10\n" for hub in "ab" for end in "xy")
    environment = load(roads=roads, hubs=2, demand="from,to,trips\nby,ax,1\nax,ay,9\n")
    assert set(environment.fresh_scenario(0).edges) == {environment.network.edge_number["b", "a"]}
    (day,) = read("origin,destination,departure\nax,b,7:00\n", environment.network)
    assert [day.scenario.network.edges[edge][:3] for edge in day.scenario.edges] == [("ax", "a", 10), ("a", "b", 40)]


def test_rounding_is_judged_on_the_trips_that_are_made(load, read):
    roads = "from,to,minutes\na,b,1.1\nb,c,100\n"
    network = load(roads=roads).network
    assert len(read("origin,destination,departure\na,c,7:00\n", network)) == 1
    with pytest.raises(InputError, match=r"lengthen the trips of .*trips\.csv by 82%"):
        read("origin,destination,departure\na,b,7:00\n", network)
    short_mostly = load(roads=roads, demand="from,to,trips\na,b,1000\nb,c,1\n")
    with pytest.raises(InputError, match="lengthen trips by 75%"):
        short_mostly.fresh_scenario(0)


@given(ROADS, st.sets(st.sampled_from(NODES), min_size=2), SOME)
def test_hubs_are_joined_where_no_quickest_way_passes_a_third(roads, hubs, zones):
    graph = Graph([Link(*ends, minutes, 1.0) for ends, minutes in sorted(roads.items())])
    hubs &= set(graph.nodes)
    expected = {ends: minutes for ends, minutes in roads.items() if set(ends) <= hubs}
    for ends in permutations(hubs, 2):
        ways = [way for way in nx.all_simple_paths(nx.DiGraph(list(roads)), *ends) if not zones & set(way[1:-1])]
        costs = [(sum(roads[pair] for pair in pairwise(way)), len(way)) for way in ways]
        best = [way for way, cost in zip(ways, costs, strict=True) if cost == min(costs)]
        if best and not any(hubs & set(way[1:-1]) for way in best):
            expected[ends] = min(costs)[0]
    assert {link[:2]: link.minutes for link in join_links(graph, hubs, zones)} == expected


@given(ROADS, SOME)
def test_uniform_demand_is_the_same_with_and_without_its_list(roads, zones):
    network = Network([Edge(*ends, minutes) for ends, minutes in roads.items()], zones=zones)
    listed = Demand.uniform(network)
    joined = np.stack([network.towards(hub) != NO_EDGE for hub in range(len(network.hubs))], axis=1)
    assert np.array_equal(np.nonzero(joined), (listed.origins, listed.destinations))
    shares = np.random.default_rng(0).random(200)
    assert np.array_equal(UniformDemand(network, Reach(network)).pairs_at(shares), listed.pairs_at(shares))


def test_two_trips_on_a_long_chain_need_little_memory(load):
    roads = "from,to,minutes\n" + "".join(f"{hub},{hub + 1},5\n" for hub in range(2000))
    tracemalloc.start()
    try:
        assert len(load(roads=roads, trucks=2).fresh_scenario(0)) == 2
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
