import networkx as nx
import numpy as np
import pytest

from platoonbench.errors import InputError

CLEAN = [("a", "b", 31), ("b", "a", 31), ("b", "c", 60)]
TNTP = """<NUMBER OF ZONES> 2
<FIRST THRU NODE> 3\t\t
<NUMBER OF LINKS> 7
<ORIGINAL HEADER>~ Tail Head Capacity {length} {time} ;
<END OF METADATA>

~ init_node term_node capacity length free_flow_time ;
\t1\t3\t900\t1\t0\t;
\t3\t4\t900\t50\t45.5\t;
\t3\t4\t900\t40\t70\t;
\t4\t3\t900\t50\t44\t;
\t3\t2\t900\t1\t0\t;
\t2\t4\t900\t1\t0\t;
\t4\t4\t900\t1\t9\t;
"""


def times(environment):
    return [edge[:3] for edge in environment.network.edges]


@pytest.mark.parametrize(
    "roads",
    [
        "from,to,km,oneway\na,b,40.5,\nb,c,80,yes\n",
        "\ufeffFrom;To;KM;One-way\r\na;b;40,5;0\r\nb;c;80;TRUE\r\n",
        "Our roads, 2027\n\nnote,to,from,minutes,oneway\nx, b , a ,30.2,no\n,,,,\ny,c,b,60,1\n\n",
        'from\tto\tkm\tminutes\toneway\na\tb\t"40,5"\t\t\nb\tc\t1\t60\tY\n',
        "from,to,km,oneway\na,b,90,\na,b,40.500,\nb,c,80,yes\nc,c,5,\n",
    ],
)
def test_csv_roads_as_people_save_them(load, roads):
    assert times(load(roads=roads)) == CLEAN


@pytest.mark.parametrize("km", ["1,160.25", "1.160,25", "1 160,25", "1'160.25", "\uff11160.25", "1.16025e3"])
def test_numbers_with_one_meaning(load, km):
    assert load(roads=f"from;to;km\na;b;{km}\n").network.km[0] == 1160.25


@pytest.mark.parametrize(
    ("roads", "message"),
    [
        ("from,to,km\na,b,40\nb,c,-3\n", "row 3: km must not be negative"),
        ("from,to,km\na,b,far\n", "row 2: km must be a number"),
        ("from,to,km\na,b,nan\n", "row 2: km must be a number"),
        ("from,to,km\na,b,\nb,c,9\n", "row 2 gives neither"),
        ("from,to,km\na,b,40,5\n", "row 2 has more cells"),
        ("from;to;km\na;b;1.234\n", "fraction or thousands"),
        ('from,to,km\na,b,"1,234"\n', "fraction or thousands"),
        ("from,to,name\na,b,4\n", "needs a column of lengths or times"),
        ("from,to,km,km\na,b,4,5\n", "'km' and 'km' give different lengths"),
        ("here,to,km\na,b,4\n", "it lacks from"),
        ("from,to,km,oneway\na,b,40,2\n", "oneway must be yes, no or -1"),
        ("from,to,km\na,b,40\nB,c,40\n", "the same place"),
        ("from,to,km\na,b,40\nb.,c,40\n", "the same place"),
        ("from,to,km,\na,b,120,5\n", "row 2 has more cells"),
        ("from,to,km\n", "no rows"),
        ("from,to,km\n上海,b,40\n".encode("gbk"), "not UTF-8"),
        ("from,to,km\na,b,0.2\nb,c,0.2\n", "would lengthen trips by 567%"),
    ],
)
def test_bad_roads_are_refused_with_the_cause(load, roads, message):
    with pytest.raises(InputError, match=message):
        load(roads=roads).scenarios("test")


def test_links_between_hubs_are_joined_before_rounding(load):
    roads = "from,to,minutes\n" + "".join(f"{node},{node + 1},0.25\n" for node in range(200))
    network = load(roads=roads, hubs="id;name;lat;lon\n0;起点;31,2;-121,4\n80.0;;;\n200;End;;\n").network
    assert [edge[:3] for edge in network.edges] == [
        ("0", "80", 20),
        ("200", "80", 30),
        ("80", "0", 20),
        ("80", "200", 30),
    ]
    assert network.names == ("起点", "End", "80")
    assert network.positions == {"0": (-121.4, 31.2)}


@pytest.mark.parametrize(
    ("hubs", "message"),
    [
        ("id\na\nbb\n", "row 3: there is no node 'bb'. Nearest names: b"),
        ("id\na\nb\na\n", "twice"),
        ("id\na\nb\nx\n", "no road joins 'x'"),
    ],
)
def test_bad_hubs_are_refused(load, hubs, message):
    with pytest.raises(InputError, match=message):
        load(roads="from,to,km\na,b,40\nx,y,40\n", hubs=hubs)


def test_a_slow_road_between_two_hubs_stays(load):
    roads = "from,to,minutes\na,b,30\nb,c,30\na,c,70\nc,x,10\n"
    assert ("a", "c", 70) in times(load(roads=roads, hubs="id\na\nb\nc\n"))


def test_graphml_times_are_not_dropped_for_want_of_a_unit(load):
    roads = graphml(nx.DiGraph([("a", "b", {"km": 80.0, "travel_time": 120.0})]))
    with pytest.raises(InputError, match=r"Set env\.time_unit"):
        load("g.graphml", roads=roads)
    assert times(load("g.graphml", roads=roads, time_unit="minutes")) == [("a", "b", 120)]


def test_parts_that_do_not_connect_get_trips_within_each(load):
    day = load(roads="from,to,km\na,b,40\nx,y,40\n").scenarios("test")[0]
    assert set(np.diff(day.offsets)) == {1}
    assert set(day.edges) == {0, 1, 2, 3}


def test_tntp_connectors_parallel_links_and_zones(load):
    environment = load(
        "net.tntp", roads=TNTP.format(length="Length (miles)", time="fftt(min)"), nodes="node X Y ;\n1 7e5 2e6 ;\n"
    )
    network = environment.network
    assert times(environment) == [("1", "3", 1), ("2", "4", 1), ("3", "2", 1), ("3", "4", 46), ("4", "3", 44)]
    assert network.km[3] == pytest.approx(50 * 1.609344)
    assert network.routes(np.array([0]), np.array([3]))[0].tolist() == [0, 3]  # not through zone 2
    assert not network.geographic


def test_tntp_units_are_never_guessed(load):
    unstated = TNTP.format(length="Length", time="Free Flow Time")
    with pytest.raises(InputError, match=r"does not state its units. Set env\.time_unit"):
        load("net.tntp", roads=unstated)
    assert ("3", "4", 2730) in times(load("net.tntp", roads=unstated, time_unit="hours"))
    assert ("3", "4", 30) in times(load("net.tntp", roads=unstated, length_unit="km"))
    with pytest.raises(InputError, match=r"states minutes, but env\.time_unit is hours"):
        load("net.tntp", roads=TNTP.format(length="", time="Time (min)"), time_unit="hours")
    with pytest.raises(InputError, match="holds 6 links, but its header says 7"):
        load("net.tntp", roads=unstated.rsplit("\t4\t4", 1)[0], time_unit="minutes")


def graphml(graph):
    return "\n".join(nx.generate_graphml(graph))


def test_graphml_from_osmnx_is_in_metres(load):
    graph = nx.MultiDiGraph(created_with="OSMnx 2.0", crs="epsg:4326")
    graph.add_nodes_from("abc", x="8.5", y="47.3")
    for tail, head, length in [("a", "b", "40500"), ("a", "b", "70000"), ("b", "a", "40500.0"), ("b", "c", "80000")]:
        graph.add_edge(tail, head, length=length)
    environment = load("g.graphml", roads=graphml(graph))
    assert times(environment) == CLEAN
    assert environment.network.geographic


def test_plain_graphml_needs_its_units_and_runs_both_ways(load):
    roads = graphml(nx.Graph([("a", "b", {"length": 25.0})]))
    with pytest.raises(InputError, match="does not state its units"):
        load("g.graphml", roads=roads)
    assert times(load("g.graphml", roads=roads, length_unit="miles")) == CLEAN[:2]
    with pytest.raises(InputError, match="not GraphML"):
        load("g.graphml", roads=roads[:-20])


@pytest.mark.parametrize(
    "demand",
    [
        "Origin;Destination;Trips\n1;2;0,5\n1;3;1,5\n1;1;9\n3;1;0\n",
        "<TOTAL OD FLOW> 11\n<END OF METADATA>\nOrigin \t1\n 1 : 9.0; 2 : 0.5;\n 3 : 1.5;\nOrigin 3\n1 : 0.0;",
        "o_zone_id,d_zone_id,volume,dist_km\n1,2,1,40\n1,3,2,80\n1,3,1,80\n",
        "From,To,Trucks per day\n1,2,10\n1,3,30\n",
        ",1,2,3\n1,9,1,3\n2,0,0,0\n3,,,\n",
        "Trips in 2027\nfrom/to;3;2;Total\n1;3;1;4\nTotal;3;1;4\n",
        "to\\from,1,2,3\n1,0,0,0\n2,1,0,0\n3,3,0,0\n",
        "origin,1,2,3\n1,-,1,3\n",
    ],
)
def test_demand_sets_the_proportions(load, demand):
    day = load(roads="from,to,km,oneway\n1,2,40,\n2,3,40,yes\n", demand=demand, trucks=4000).fresh_scenario(0)
    assert set(day.edges[day.offsets[:-1]]) == {0}
    assert np.mean(np.diff(day.offsets) == 2) == pytest.approx(0.75, abs=0.03)


def test_demand_without_a_route_is_refused(load):
    with pytest.raises(InputError, match="row 2: no route leads from b to a"):
        load(roads="from,to,km,oneway\na,b,40,yes\n", demand="origin,destination,flow\nb,a,1\n").scenarios("test")


@pytest.mark.parametrize("column", ["period", "Hour", "day_of_week", "vehicle_class", "mode", "truck_share"])
def test_demand_of_several_times_or_kinds_is_not_added_up(load, column):
    with pytest.raises(InputError, match=f"the column '{column}'"):
        load(roads="from,to,km\na,b,40\n", demand=f"from,to,trips,{column}\na,b,1,1\na,b,5,2\n").fresh_scenario(0)


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ([{"oneway": "False"}], [("a", "b", 30), ("b", "a", 30)]),
        ([{"oneway": "True"}], [("a", "b", 30)]),
        ([{"oneway": "-1"}], [("b", "a", 30)]),
        ([{"speed_kph": "40.0", "maxspeed": "60"}], [("a", "b", 60)]),
        ([{"maxspeed": "25 mph"}], [("a", "b", 60)]),
        ([{"maxspeed": "['30', '50']"}, {"maxspeed": "none"}], [("a", "b", 60), ("b", "a", 60)]),
        ([{"maxspeed": "130"}], [("a", "b", 30)]),
        ([{"travel_time": "600"}, {"travel_time": "inf"}], [("a", "b", 10)]),
        ([{}, {"hgv": "no"}], [("a", "b", 30)]),
        (
            [{"oneway": "False", "travel_time": "600"}, {"oneway": "False", "travel_time": "900"}],
            [("a", "b", 10), ("b", "a", 15)],
        ),
        ([{"oneway": "False"}, {"oneway": "False", "length": "90000"}], [("a", "b", 30), ("b", "a", 30)]),
    ],
)
def test_what_osmnx_says_of_a_street(load, attributes, expected):
    """The first edge runs from a to b, and a second one back."""
    graph = nx.MultiDiGraph(created_with="OSMnx 2.0")
    for ends, given in zip(("ab", "ba"), attributes, strict=False):
        graph.add_edge(*ends, **{"length": "40000", "highway": "primary"} | given)
    assert times(load("streets.txt", roads=graphml(graph))) == expected


def test_an_undirected_osmnx_graph_keeps_its_one_way_streets(load):
    graph = nx.MultiGraph([("a", "b", {"osmid": "1", "length": "40000", "oneway": "True", "from": "b", "to": "a"})])
    assert times(load("g.graphml", roads=graphml(graph))) == [("b", "a", 30)]


@pytest.mark.parametrize("time", ["inf", "Infinity", "99999", "1e10"])
def test_a_tntp_link_that_takes_forever_is_closed(load, time):
    roads = f"~ init_node term_node capacity length_km time_min\n1 2 9 40 30 ;\n2 1 9 40 {time} ;\n"
    assert times(load("net.dat", roads=roads)) == [("1", "2", 30)]
