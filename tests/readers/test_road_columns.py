"""Each column of a roads file is read, refused by name, or listed as having no effect."""

import re

import pytest

from platoonbench.errors import InputError

BOTH, FORWARD, BACKWARD = {"ab": 30, "ba": 30}, {"ab": 30}, {"ba": 30}
LINKS = "link_id,from_node_id,to_node_id,directed,dir_flag,length,free_speed,allowed_uses\n"


def minutes(environment):
    return {edge.tail + edge.head: edge.minutes for edge in environment.network.edges}


@pytest.mark.parametrize(
    ("header", "cells", "keys"),
    [
        ("source,target,distance_km", "40", {}),
        ("Origin,Destination,Distance (m)", "40000", {}),
        ("u,v,length_in_miles", "24.8", {}),
        ("node1,node2,LengthKm", "40", {}),
        ("city_a,city_b,distance", "40 km", {}),
        ("A,B,dist", "131000", {"length_unit": "feet"}),
        ("from,to,km,miles", "40,24.9", {}),
        ("from,to,km,travel_time_min", "80,30", {}),
        ("from,to,km,Driving time [h]", "80,0.5", {}),
        ("from,to,km,hours", "80,0:30", {}),
        ("from,to,km,duration_s", "80,1800", {}),
        ("from,to,km,duration", "80,00:30:00", {}),
        ("from,to,km,free_flow_time", "80,30", {"time_unit": "minutes"}),
        ("from,to,km,speed", "25,50", {}),
        ("from,to,miles,speed", "25,50", {}),
        ("from,to,km,speed (km/h)", "50,100", {}),
        ("from,to,km,avg_speed_mph", "24.14,30", {}),
        ("from,to,length_m,speed", "18000,10", {"speed_unit": "mps"}),
        ("from,to,km,speed_limit", "25,50", {}),
        ("from,to,km,maxspeed", "40,120", {}),
        ("from,to,km,speed", "40,NA", {}),
        ("from,to,distance,speed", "25 mi,50", {}),
        ("from,to,km,cost_minutes", "80,30", {}),
        ("from,to,weight", "0.5", {"time_unit": "hours"}),
        ("起点,终点,距离(公里)", "40", {}),
        ("from,to,km,name,lanes,toll,highway,max_height_m,cost,last_updated", "40,A1,2,9,trunk,4,7,2027-01-01", {}),
    ],
)
def test_times_lengths_and_speeds_under_their_names(load, header, cells, keys):
    assert minutes(load(roads=f"{header}\na,b,{cells}\n", **keys)) == BOTH


@pytest.mark.parametrize(
    ("name", "cell", "expected"),
    [
        *((name, "TRUE", FORWARD) for name in ("directed", "is_oneway", "One way?", "unidirectional")),
        *((name, "no", FORWARD) for name in ("two_way", "bidirectional", "both_ways")),
        *(("direction", cell, FORWARD) for cell in ("forward", "one-way", "FT", "1")),
        *(("Dir", cell, BACKWARD) for cell in ("reverse", "BA", "-1")),
        *(("direction", cell, BOTH) for cell in ("Both", "two way", "0", "")),
        ("direction", "Directed", FORWARD),
        ("oneway", "-1", BACKWARD),
        ("oneway", "TF", BACKWARD),
        ("oneway", "B", BOTH),
        ("directed", "0", BOTH),
    ],
)
def test_directions_under_their_names(load, name, cell, expected):
    assert minutes(load(roads=f"from,to,km,{name}\na,b,40,{cell}\n")) == expected


@pytest.mark.parametrize(
    ("roads", "expected"),
    [
        ("from,to,minutes\na,b,90\nb,a,50\n", {"ab": 90, "ba": 50}),
        ("from,to,minutes,oneway\na,b,90,no\nb,a,50,no\n", {"ab": 90, "ba": 50}),
        ("from,to,minutes,oneway\na,b,30,\nb,a,50,yes\n", {"ab": 30, "ba": 50}),
        ("from,to,minutes,oneway\na,b,30,no\nb,a,50,yes\n", BOTH),
        ("from,to,minutes\na,b,30\nb,a,inf\n", FORWARD),
        ("from,to,minutes\na,b,30\nb,c,999999\n", BOTH),
        ("from,to,km,speed\na,b,40,80\nb,c,40,0\n", BOTH),
        ("from,to,km,closed\na,b,40,\nb,c,40,yes\n", BOTH),
        ("from,to,km,status\na,b,40,open\nb,c,40,closed\n", BOTH),
        ("from,to,km,trucks_allowed\na,b,40,1\nb,c,40,0\n", BOTH),
        ("from,to,length\n,,(km)\na,b,40\n", BOTH),
        ("from,to,length (km),time\n-,-,km,h\na,b,9,0.5\n", BOTH),
        ("from,to,minutes,oneway\n1,2,3,1\n2,3,9,1\n3,1,5,1\n1,3,8,1\n", {"12": 3, "23": 9, "31": 5, "13": 8}),
        ("u,v,key,osmid,oneway,length\na,b,0,7,True,40000\n", FORWARD),
    ],
)
def test_a_row_for_each_direction_and_closed_roads(load, roads, expected):
    assert minutes(load(roads=roads)) == expected


@pytest.mark.parametrize(
    "name",
    ["reverse_minutes", "minutes_back", "reverse_cost", "time_ba", "peak_time", "delay", "unit", "truck_speed_factor"],
)
def test_a_column_that_matters_and_is_not_read_is_refused_by_name(load, name):
    with pytest.raises(InputError, match=re.escape(f"the column '{name}'")):
        load(roads=f"from,to,km,{name}\na,b,40,2\n")


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("Type", "Directed", "Directed"),
        ("flow", "forward", "both"),
        ("restriction", "no trucks", ""),
        ("fahrt", "1:30:00", "0:50:00"),
        ("by lorry", "90 min", "50 min"),
        *((name, "no", "yes") for name in ("ow", "osm_oneway", "truck_ok", "in_service")),
        *((name, "90", "50") for name in ("time_per_trip", "updated_minutes", "raw_time", "vel")),
    ],
)
def test_directions_and_times_under_other_names_are_refused(load, name, first, second):
    rows = f"\na,b,40,{first}\nb,c,40,{second}\n"
    with pytest.raises(InputError, match=f"the column '{name}'"):
        load(roads=f"from,to,km,{name}{rows}")
    assert minutes(load(roads=f"from,to,km,note {name}{rows}"))["ba"] == 30


@pytest.mark.parametrize("hubs", ["id,hub\na,1\nb,0\nc,1\n", "id,kind\na,hub\nb,bend\nc,hub\n"])
def test_a_column_that_says_which_nodes_are_hubs_is_not_ignored(load, hubs):
    with pytest.raises(InputError, match="which rows are hubs"):
        load(roads="from,to,km\na,b,40\nb,c,40\n", hubs=hubs)


@pytest.mark.parametrize(
    ("roads", "keys", "message"),
    [
        ("from,to,km,time\na,b,80,2\n", {}, "time does not state its units. Set env.time_unit"),
        ("from,to,km,time\na,b,80,2\n", {"length_unit": "km"}, "Set env.time_unit"),
        ("from,to,minutes,length\na,b,80,2\n", {}, "Set env.length_unit"),
        ("from,to,length_m,speed\na,b,80000,20\n", {}, "Set env.speed_unit"),
        ("from,to,length (yd)\na,b,80\n", {"length_unit": "m"}, "does not name a known unit of length"),
        ("from,to,km\na,b,80\n", {"time_unit": "hours"}, "env.time_unit applies to nothing"),
        ("from,to,minutes\na,b,80\n", {"length_unit": "km"}, "env.length_unit applies to nothing"),
        ("from,to,km\na,b,80\n", {"speed_unit": "mph"}, "env.speed_unit applies to nothing"),
        ("from,to,km\na,b,80\n", {"length_unit": "miles"}, "states km, but env.length_unit is miles"),
        ("from,to,distance\na,b,80 km\n", {"length_unit": "miles"}, "states km, but env.length_unit is miles"),
        ("from,to,km\na,b,80\n", {"nodes": "id,x,y\nq,1,2\n"}, "env.nodes applies to nothing"),
        ("from,to,km,direction\na,b,80,NB\n", {}, "direction must be forward, backward or both, not 'NB'"),
        ("from,to,km,oneway,two_way\na,b,80,1,1\n", {}, "oneway and two_way disagree"),
        ("from,to,minutes,hour\na,b,80,7\na,b,50,8\n", {}, "'hour'"),
        ("u,v,km,source\na,b,40,osm\nb,c,40,osm\n", {}, "the column 'u' seems to give what 'source' gives"),
        (",a,b\na,0,40\nb,40,0\n", {}, "does not state its units"),
        ("km,p,q,r\np,0,40,9\nqq,40,0,9\nr,9,9,0\n", {}, "names q, qq along only one of its sides"),
        ("km,a,b\na,0,#DIV/0!\nb,40,0\n", {}, "row 2: a cell must be a number"),
        ("from,to,km,kind\na,b,40,one-way\n", {}, "the column 'kind'"),
        ("km,a,b,b\na,0,40,9\nb,40,0,0\n", {}, "two columns for 'b'"),
        ("1,2,40\n2,3,40\n", {"length_unit": "km"}, "needs a header with from, to"),
    ],
)
def test_what_cannot_be_read_is_refused(load, roads, keys, message):
    with pytest.raises(InputError, match=message):
        load(roads=roads, **keys)


def test_a_unit_for_a_built_in_network_is_refused(load):
    with pytest.raises(InputError, match="time_unit applies to nothing"):
        load(time_unit="hours")


@pytest.mark.parametrize(
    ("matrix", "keys", "expected"),
    [
        (",a,b,c\na,0,30,\nb,20,0,10\nc,0,-,0\n", {"time_unit": "minutes"}, {"ab": 30, "ba": 20, "bc": 10}),
        ("km;a;b;c\na;;40,0;inf\nb;;;80\nc;;;\n", {}, BOTH | {"bc": 60, "cb": 60}),
        ("Travel time (h),a,b\na,0,0.5\nb,0,0\n", {}, FORWARD),
        ("Distances\n\nfrom/to,b,a\na,40,0\nb,0,40\n", {"length_unit": "km"}, BOTH),
        ("a\tb\tc\na\t0\t40\t0\nb\t40\t0\t0\nc\t0\t0\t0\n", {"length_unit": "km"}, BOTH),
        ("KM,A,B\na,0,40\nb,40,0\n", {}, BOTH),
        ("km,p,q\nq,40,\nr,0,80\n", {}, {"pq": 30, "qp": 30, "qr": 60, "rq": 60}),
        ("city,x,y\nx,0,40\ny,40,0\n", {"length_unit": "km"}, {"xy": 30, "yx": 30}),
    ],
)
def test_wide_matrices(load, matrix, keys, expected):
    assert minutes(load(roads=matrix, **keys)) == expected


@pytest.mark.parametrize(
    "given",
    [
        {"hubs": "Hub,Latitude,Longitude\na,31.5,121\nb,32,120\n"},
        {"hubs": "name;lng;lat\na;121;31,5\nb;120;32\n"},
        {"nodes": "node_id,x_coord,y_coord\na,121,31.5\nb,120,32\nz,1,1\n"},
        {"roads": "from,to,km,from_lat,from_lon,to_lat,to_lon\na,b,40,31.5,121,32,120\n"},
    ],
)
def test_positions_under_their_names(load, given):
    network = load(**{"roads": "from,to,km\na,b,40\n"} | given).network
    assert (network.positions, network.geographic) == ({"a": (121, 31.5), "b": (120, 32)}, True)


@pytest.mark.parametrize("name", ["lat", "coordinates", "geometry", "max_wait", "opening_hours"])
def test_a_hub_column_that_is_not_read_is_refused_by_name(load, name):
    with pytest.raises(InputError, match=f"the column '{name}'"):
        load(roads="from,to,km\na,b,40\n", hubs=f"id,{name}\na,1\nb,2\n")


def test_gmns_with_its_units_nodes_and_demand(load):
    beside = {
        "config.csv": "dataset_name,short_length,long_length,speed\nx,foot,mile,mph\n",
        "node.csv": "node_id,name,x_coord,y_coord,node_type,zone_id\n1,West,7,50,centroid,20\n2,,8,50,,\n3,,9,51,,1\n",
        "demand.csv": "o_zone_id,d_zone_id,volume\n20,1,5\n",
    }
    links = LINKS + '1,1,2,1,-1,30,60,"walk,auto"\n2,2,3,0,0,10,30,\n3,1,3,0,0,1,3,WALK\n'
    environment = load("link.csv", beside, roads=links)
    network, day = environment.network, environment.fresh_scenario(0)
    assert minutes(environment) == {"12": 30, "23": 20, "32": 20}
    assert (network.names[0], network.positions["3"], network.zones) == ("West", (9, 51), {"1"})
    assert (set(day.origins), set(day.destinations)) == ({0}, {2})
    with pytest.raises(InputError, match=r"states miles, but env\.length_unit is km"):
        load("link.csv", roads=links, length_unit="km")


def test_gmns_links_are_one_way_unless_they_say_otherwise(load):
    links = "from_node_id,to_node_id,length,vdf_length_mi,vdf_fftt,vdf_alpha\na,b,40000,24.85,30,0.15\n"
    assert minutes(load("link.csv", roads=links)) == FORWARD
