import csv

import pytest
from commands import ROOT, read, run
from worlds import load_case

from platoonbench.readers.clock import clock_text

HEADER = "truck,origin,destination,departure\n"


@pytest.fixture
def plan(tmp_path):
    def planned(trips, *arguments, status=0):
        (tmp_path / "我的 trips.csv").write_text(trips, encoding="utf-8")
        text = run(
            "task=plan", f"trips={tmp_path / '我的 trips.csv'}", f"out={tmp_path / 'out'}", *arguments, status=status
        )
        if status:
            return text
        assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["schedule.csv", "summary.json"]
        with (tmp_path / "out/schedule.csv").open(encoding="utf-8") as file:
            return list(csv.reader(file)), read(tmp_path / "out/summary.json"), text

    return planned


def test_a_known_plan(plan):
    trips = f"{HEADER}=A1,shanghai,wuxi,23:50\nB,shanghai,suzhou-jiangsu,24:00\n"
    rows, summary, text = plan(trips, "baseline=optimum", "fuel.saving=0.05")
    assert rows == [
        ["scenario", "truck", "hub", "next_hub", "arrive", "wait", "depart", "platoon"],
        ["0", "'=A1", "shanghai", "suzhou-jiangsu", "23:50", "10", "24:00", "P1"],
        ["0", "'=A1", "suzhou-jiangsu", "wuxi", "25:06", "0", "25:06", ""],
        ["0", "B", "shanghai", "suzhou-jiangsu", "24:00", "0", "24:00", "P1"],
    ]
    expected = {"return": 66 * 1.7 - 44, "gain_over_no_wait": 68.2, "mean_delay": 5, "longest_delay": 10}
    assert {key: summary[key] for key in expected} == pytest.approx(expected)
    assert summary["platoon_share"] == pytest.approx(2 * 88 / summary["km"], abs=1e-6)
    assert summary["fuel_saved_litres"] == round(88 * 0.3 * 0.05, 1)
    assert "if a follower saves 5.0%" in text


@pytest.mark.parametrize("baseline", ["threshold", "nash", "optimum"])
def test_days_in_a_file_earn_their_known_returns(plan, baseline):
    cases, lines = [load_case(f"yrd_100_{number}").answers for number in (1, 2)], [f"scenario,route,{HEADER}"]
    for day, case in enumerate(cases):
        for truck, (route, start) in enumerate(zip(case["routes"], case["starts"], strict=True)):
            lines.append(f"{day},{'>'.join(route)},{truck},{route[0]},{route[-1]},{clock_text(300 + start)}\n")
    rows, summary, _ = plan("".join(lines), f"baseline={baseline}")
    assert summary["return"] == pytest.approx(sum(case[f"{baseline}_return"] for case in cases))
    assert len(rows) - 1 == sum(len(route) - 1 for case in cases for route in case["routes"])


@pytest.mark.parametrize("method", ["baseline=nash", "policy=lookahead", "policy=aqmix"])
def test_no_truck_goes_missing_however_late(plan, method):
    trips = [
        f"{truck},shanghai,suzhou-jiangsu,2027-{when}\n"
        for truck, when in enumerate(("01-01 4:00", "06-30 23:58", "07-01 0:02"))
    ]
    rows, summary, _ = plan(HEADER + "".join(trips), method)
    assert [row[5:] for row in rows[1:]] == [["0", "04:00", ""], ["4", "4344:02", "P1"], ["0", "4344:02", "P1"]]
    assert not summary["truncated"]


def test_a_plan_that_loses_money_says_so(plan):
    _, summary, text = plan(f"{HEADER}A,yangzhou,zhenjiang,5:00\nB,yangzhou,zhenjiang,5:20\n", "baseline=threshold")
    assert summary["return"] < 0
    assert "That is a loss" in text


def test_a_policy_refuses_other_costs(plan):
    text = plan((ROOT / "examples/trips.csv").read_text("utf-8"), "policy=aqmix", "env.c_u=0.2", status=1)
    assert "trained with env.c_u=1.7" in text


def test_trips_reach_wandb_only_when_asked(tmp_path):
    run("task=plan", f"trips={ROOT / 'examples/trips.csv'}", "wandb.trips=true", f"out={tmp_path}")
    assert len(list(tmp_path.glob("wandb/offline-run-*/files/media/table/schedule*"))) == 1
