"""Small files of the kinds that people keep, through the command line."""

import csv
import shutil

import pytest
from commands import ROOT, read, run, run_folders

from platoonbench import read_trips

CASES = ROOT / "tests/cases/inputs"
PLAN = ("task=plan", "baseline=optimum", "trips=trips.csv", "wandb.mode=disabled")


@pytest.fixture
def plan(tmp_path, monkeypatch):
    def planned(case, *keys):
        monkeypatch.chdir(CASES / case)
        network = ("env=custom",) if keys else ()
        run(*PLAN, *network, *keys, f"out={tmp_path}")
        with (tmp_path / "schedule.csv").open(encoding="utf-8-sig") as file:
            return read(tmp_path / "summary.json"), list(csv.DictReader(file))

    return planned


@pytest.mark.parametrize(
    ("case", "keys", "legs", "km"),
    [
        ("two-directions", [], [("valley", "pass", "07:00"), ("pass", "town", "08:30")], 100 * 80 / 60),
        ("directed-column", [], [("b", "c", "07:00"), ("c", "a", "07:30")], 80),
        ("time-column", ["env.time_unit=hours"], [("a", "b", "07:00"), ("b", "c", "09:00")], 160),
        ("osmnx-all-oneway", ["env.roads=roads.graphml"], [("2", "1", "07:00")], 20),
        ("gmns-headers", ["env.roads=link.csv", "env.length_unit=km"], [("1", "2", "07:00")], 40),
        ("wide-matrix", ["env.roads=km.csv", "env.length_unit=km"], [("1", "2", "07:00")], 40),
        ("tntp-as-txt", ["env.roads=small_net.txt"], [("1", "2", "07:00")], 40),
    ],
)
def test_each_trip_takes_its_right_way(plan, case, keys, legs, km):
    summary, rows = plan(case, *(keys if "env.roads" in "".join(keys) else ["env.roads=roads.csv", *keys]))
    assert [(row["hub"], row["next_hub"], row["depart"]) for row in rows] == legs
    assert summary["km"] == pytest.approx(km, abs=0.1)


@pytest.mark.parametrize(
    ("file", "keys", "edges"),
    [
        ("gmns-headers/link.csv", {"length_unit": "km"}, [("1", "2", 30, 40)]),
        ("wide-matrix/km.csv", {"length_unit": "km"}, [("1", "2", 30, 40), ("2", "1", 30, 40)]),
        ("tntp-as-txt/small_net.txt", {}, [("1", "2", 30, 40)]),
    ],
)
def test_each_network_has_its_right_roads(load, file, keys, edges):
    assert list(load(file.split("/")[1], roads=(CASES / file).read_bytes(), **keys).network.edges) == edges


def test_a_truck_makes_two_trips_three_days_apart(load):
    network = load(roads=(CASES / "truck-on-two-days/roads.csv").read_bytes()).network
    (day,) = read_trips(CASES / "truck-on-two-days/trips.csv", network)
    assert (day.trucks, day.trips) == (["k1", "k1"], [1, 2])
    assert list(map(day.moment, day.scenario.starts.tolist())) == ["2027-03-01 07:00", "2027-03-04 07:00"]


@pytest.mark.parametrize("case", ["date-column", "own-limits"])
def test_trucks_that_cannot_meet_do_not_wait(plan, case):
    summary, rows = plan(case)
    assert summary["return"] == 0
    assert {(row["wait"], row["platoon"]) for row in rows} == {("0", "")}


def test_a_soft_budget_cannot_keep_a_trucks_own_limit(tmp_path, monkeypatch):
    monkeypatch.chdir(CASES / "own-limits")
    assert "past their own limits" in run(*PLAN, "env.hard_budget=false", f"out={tmp_path}", status=1)


def test_a_time_on_either_side_of_midnight_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(CASES / "midnight")
    assert "row 7: is 00:05 before or after the departure at 23:55" in run(*PLAN, f"out={tmp_path}", status=1)


def test_rounding_that_inflates_the_only_trip_in_demand_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(CASES / "short-trips-inflated")
    keys = "task=evaluate", "env=custom", "env.roads=net.tntp", "env.demand=od.tntp", "wandb.mode=disabled"
    assert "would lengthen trips by 82%" in run(*keys, f"out={tmp_path}", status=1)


def test_a_run_on_a_gmns_folder_with_picked_hubs_repeats_from_its_own_copies(tmp_path):
    files = {
        "link.csv": "from_node_id,to_node_id,directed,length\n1,2,0,20\n2,3,0,30\n3,4,0,20\n2,5,0,9\n3,6,0,9\n",
        "config.csv": "long_length,speed\nmile,mph\n",
        "node.csv": "node_id,x_coord,y_coord,zone_id\n1,0,0,7\n4,1,0,8\n",
        "demand.csv": "o_zone_id,d_zone_id,volume\n7,8,3\n8,7,1\n",
    }
    (tmp_path / "town").mkdir()
    for name, text in files.items():
        (tmp_path / "town" / name).write_text(text)
    keys = "env=custom", f"env.roads={tmp_path / 'town'}", "env.hubs=2", "env.trucks=6", "wandb.mode=disabled"
    run("algo=lookahead", "train=smoke", *keys, f"out={tmp_path / 'out'}")
    shutil.rmtree(tmp_path / "town")
    (folder,) = run_folders(tmp_path / "out")
    assert "Matched" in run("task=rerun", f"run={folder}", "wandb.mode=disabled", f"out={tmp_path / 'again'}")
