import csv
from typing import NamedTuple

import pytest
from commands import ROOT, read, run
from worlds import load_case

from platoonbench.readers.clock import clock_text

HEADER = "truck,origin,destination,departure\n"
EXAMPLE = (ROOT / "examples/trips.csv").read_text("utf-8")
# B could meet A at c, if A went round by it, which takes two minutes more.
DIAMOND = "from,to,minutes\na,b,60\na,c,60\nb,d,100\nc,d,102\n"


class Planned(NamedTuple):
    legs: list
    trucks: list
    convoys: list
    summary: dict
    text: str


@pytest.fixture
def plan(tmp_path):
    """Tables come as their lines, with cells joined by bars."""

    def table(name):
        with (tmp_path / "out" / name).open(encoding="utf-8-sig") as file:
            return ["|".join(row) for row in csv.reader(file)]

    def planned(trips, *arguments, roads=None, status=0):
        (tmp_path / "我的 trips.csv").write_text(trips, encoding="utf-8")
        if roads:
            (tmp_path / "roads.csv").write_text(roads)
            arguments = "env=custom", f"env.roads={tmp_path / 'roads.csv'}", *arguments
        text = run(
            "task=plan", f"trips={tmp_path / '我的 trips.csv'}", f"out={tmp_path / 'out'}", *arguments, status=status
        )
        if status:
            return text
        tables = map(table, ("schedule.csv", "trucks.csv", "convoys.csv"))
        return Planned(*tables, read(tmp_path / "out/summary.json"), text)

    return planned


def test_a_known_plan_is_the_optimum_unless_a_method_is_named(plan):
    found = plan(f"{HEADER}=A1,shanghai,wuxi,23:50\nB,shanghai,suzhou-jiangsu,24:00\n", "fuel.saving=0.05")
    assert found.legs == [
        "scenario|truck|hub|next_hub|arrive|wait|depart|platoon|speed|reach",
        "0|'=A1|shanghai|suzhou-jiangsu|23:50|10|24:00|P1|80|25:06",
        "0|'=A1|suzhou-jiangsu|wuxi|25:06|0|25:06||80|25:40",
        "0|B|shanghai|suzhou-jiangsu|24:00|0|24:00|P1|80|25:06",
    ]
    assert found.trucks == [
        "scenario|truck|trip|origin|destination|start|depart|arrival|delay|wait|held_up|partners|convoys|saving|cost",
        "0|'=A1|1|shanghai|wuxi|23:50|24:00|25:40|10|10|0|B|P1|56.10|44.00",
        "0|B|1|shanghai|suzhou-jiangsu|24:00|24:00|25:06|0|0|0|'=A1|P1|56.10|0.00",
    ]
    assert found.convoys == [
        "scenario|convoy|trucks|leader|members|from|via|to|depart|arrival|saving",
        "0|P1|2|'=A1|'=A1, B|shanghai||suzhou-jiangsu|24:00|25:06|112.20",
    ]
    summary = found.summary
    assert summary["method"] == "optimum"
    expected = {"return": 66 * 1.7 - 44, "gain_over_no_wait": 68.2, "mean_delay": 5, "longest_delay": 10}
    assert {key: summary[key] for key in expected} == pytest.approx(expected)
    assert summary["platoon_share"] == pytest.approx(2 * 88 / summary["km"], abs=1e-6)
    assert summary["fuel_saved_litres"] == round(88 * 0.3 * 0.05, 1)
    assert "if a follower saves 5.0%" in found.text
    assert "112.2 saved in platoons, less 44.0 for waits" in found.text


def test_a_convoy_keeps_its_name_and_the_tables_keep_the_dates_and_open_in_excel(plan, tmp_path):
    trips = f"{HEADER}甲,a,e,2027-03-01 23:00\n乙,a,d,2027-03-01 22:55\n丙,c,d,2027-03-02 01:00\n"
    found = plan(trips, roads="from,to,minutes\na,b,60\nb,c,60\nc,d,60\nd,e,60\n")
    assert found.convoys[1:] == [
        "0|P1|2|乙|乙, 甲|a|b|c|2027-03-01 23:00|2027-03-02 01:00|204.00",
        "0|P2|3|甲|甲, 乙, 丙|c||d|2027-03-02 01:00|2027-03-02 02:00|204.00",
    ]
    assert (
        found.trucks[1]
        == "0|甲|1|a|e|2027-03-01 23:00|2027-03-01 23:00|2027-03-02 03:00|0|0|0|乙, 丙|P1, P2|170.00|0.00"
    )
    assert [leg.split("|")[7] for leg in found.legs[1:5]] == ["P1", "P1", "P2", ""]
    for name in ("schedule.csv", "trucks.csv", "convoys.csv"):
        assert (tmp_path / "out" / name).read_bytes().startswith(b"\xef\xbb\xbfscenario,")


def test_a_truck_names_ten_partners_and_its_convoy_names_all(plan):
    def crowd(size):
        return plan(HEADER + "".join(f"{truck},wuxi,changzhou,6:00\n" for truck in range(size)), "baseline=no_wait")

    assert "|0, 1, 2, 3, 4, 5, 6, 7, 8, 9|P1|" in crowd(11).trucks[-1]
    assert "|1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and others|P1|" in (found := crowd(12)).trucks[1]
    assert "|0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11|" in found.convoys[1]


def test_a_plan_with_routes(plan):
    found = plan(f"{HEADER}A,a,d,5:00\nB,c,d,6:00\n", "choices=route", roads=DIAMOND)
    assert found.legs[1:3] == ["0|A|a|c|05:00|0|05:00||80|06:00", "0|A|c|d|06:00|0|06:00|P1|80|07:42"]
    assert found.trucks[1] == "0|A|1|a|d|05:00|05:00|07:42|2|0|0|B|P1|86.70|42.80"
    assert found.summary["parts"] == pytest.approx({"savings": 173.4, "waits": 0, "speeds": 0, "detours": 42.8})


def test_a_plan_with_speeds(plan):
    found = plan(f"{HEADER}A,a,d,5:00\nB,b,d,6:09\n", "choices=all", roads=DIAMOND)
    assert found.legs[1] == "0|A|a|b|05:00|0|05:00||70|06:09"
    cost = 4.4 * 60 * (69 / 60 - 1 + ((60 / 69) ** 2 - 1) / 2)
    assert found.summary["parts"] == pytest.approx({"savings": 170, "waits": 0, "speeds": cost, "detours": 0})


def test_a_plan_under_delays_has_no_hindsight_unless_it_says_so(plan, tmp_path):
    """A sets out before anyone knows that B will be 9 minutes late. Only in hindsight would it slow down for B."""
    trips = f"late,{HEADER}0,A,a,d,5:00\n9,B,b,d,6:00\n"
    (tmp_path / "delays.csv").write_text("from,to,hour,minutes\nb,d,6,7\n")
    keys = "choices=speed", f"env.delays={tmp_path / 'delays.csv'}"
    found = plan(trips, *keys, roads=DIAMOND)
    assert (found.summary["method"], found.summary["hindsight"]) == ("team", False)
    assert found.legs[1:3] == ["0|A|a|b|05:00|0|05:00||80|06:00", "0|A|b|d|06:00|9|06:09|P1|80|07:56"]
    assert found.trucks[2] == "0|B|1|b|d|06:00|06:09|07:56|16|0|16|A|P1|85.00|0.00"
    found = plan(trips, *keys, "baseline=optimum", roads=DIAMOND)
    assert (found.summary["method"], found.summary["hindsight"]) == ("optimum in hindsight", True)
    assert found.legs[1].endswith("|70|06:09")
    assert "knew every delay in advance" in found.text


def test_a_truck_that_goes_round_into_a_long_delay_still_arrives(plan, tmp_path):
    (tmp_path / "delays.csv").write_text("from,to,hour,minutes\na,c,5,1500\n")
    keys = "choices=route", f"env.delays={tmp_path / 'delays.csv'}"
    found = plan(f"{HEADER}A,a,d,5:00\nB,c,d,6:00\n", *keys, roads=DIAMOND)
    assert found.summary["no_wait_scenarios"] == ["0"]  # A went round for B, and was a day late


def test_drawn_delays_reach_a_users_trips(plan):
    found = plan(EXAMPLE, "choices=all", "traffic=delayed", "policy=lookahead")
    assert sum(int(row.split("|")[10]) for row in found.trucks[1:]) > 0
    assert found == plan(EXAMPLE, "choices=all", "traffic=delayed", "policy=lookahead")


def known_days():
    cases, lines = [load_case(f"yrd_100_{number}").answers for number in (1, 2)], [f"scenario,route,{HEADER}"]
    for day, case in enumerate(cases):
        for truck, (route, start) in enumerate(zip(case["routes"], case["starts"], strict=True)):
            lines.append(f"{day},{'>'.join(route)},{truck},{route[0]},{route[-1]},{clock_text(300 + start)}\n")
    return cases, "".join(lines)


@pytest.mark.parametrize("baseline", ["threshold", "nash", "optimum"])
def test_days_in_a_file_earn_their_known_returns(plan, baseline):
    cases, trips = known_days()
    found = plan(trips, f"baseline={baseline}")
    assert found.summary["return"] == pytest.approx(sum(case[f"{baseline}_return"] for case in cases))
    assert len(found.legs) - 1 == sum(len(route) - 1 for case in cases for route in case["routes"])
    saved = sum(float(row.split("|")[-1]) for row in found.convoys[1:])
    assert saved == pytest.approx(found.summary["parts"]["savings"])


def test_an_unproven_schedule_is_not_called_the_optimum(plan):
    found = plan(known_days()[1], "baseline.exact_legs=0")
    assert found.summary["bound"] > found.summary["return"]
    assert found.summary["method"] == "best found"
    assert "optim" not in found.text.partition("\nIn ")[0]


@pytest.mark.parametrize("method", ["baseline=nash", "policy=lookahead", "policy=aqmix"])
def test_no_truck_goes_missing_however_late(plan, method):
    whens = "01-01 4:00", "06-30 23:58", "07-01 0:02"
    trips = [f"{truck},shanghai,suzhou-jiangsu,2027-{when}\n" for truck, when in enumerate(whens)]
    found = plan(HEADER + "".join(trips), method)
    assert [row.split("|")[5:8] for row in found.legs[1:]] == [
        ["0", "2027-01-01 04:00", ""],
        ["4", "2027-07-01 00:02", "P1"],
        ["0", "2027-07-01 00:02", "P1"],
    ]
    assert not found.summary["truncated"]


def test_only_a_losing_day_gets_the_schedule_with_no_waiting(plan):
    trips = [f"{day},{truck},yangzhou,zhenjiang,5:{at}\n" for day, truck, at in (
        ("bad", "A", "00"), ("bad", "B", "20"), ("good", "A", "00"), ("good", "B", "01"),
    )]  # fmt: skip
    found = plan(f"scenario,{HEADER}" + "".join(trips), "baseline=threshold")
    assert [row.split("|")[5] for row in found.legs[1:]] == ["0", "0", "1", "0"]
    assert found.summary["no_wait_scenarios"] == ["bad"]
    assert "earned less than not waiting in scenario bad" in found.text


def test_a_published_policy_never_plans_a_loss(plan):
    trips = "0,anqing,wuhu,06:15 1,chuzhou,anqing,05:43 2,bengbu,suqian,06:04 3,shanghai,zhenjiang,05:41"
    trips += " 4,suzhou-anhui,chuzhou,05:14 5,anqing,chizhou,05:58"
    found = plan(HEADER + trips.replace(" ", "\n"), "policy=lookahead")
    assert (found.summary["return"], found.summary["no_wait_scenarios"]) == (0, ["0"])
    assert len(found.convoys) == 1


def test_a_policy_refuses_other_costs(plan):
    assert "trained with env.c_u=1.7" in plan(EXAMPLE, "policy=aqmix", "env.c_u=0.2", status=1)


def test_only_a_policy_that_sees_the_roads_plans_on_another_network(plan):
    trips = f"{HEADER}A,a,d,5:00\nB,a,d,5:02\n"
    assert "trained on another network" in plan(trips, "policy=vdn", roads=DIAMOND, status=1)
    assert plan(trips, "policy=lookahead", roads=DIAMOND).summary["return"] == pytest.approx(160 * 1.7 - 2 * 4.4)


@pytest.mark.parametrize(
    ("task", "name"), [("plan", "summary.json"), ("plan", "trucks.csv"), ("replay", "replay.html")]
)
def test_a_users_file_is_never_replaced(tmp_path, task, name):
    (tmp_path / name).write_text("mine")
    assert name in run(f"task={task}", f"trips={ROOT / 'examples/trips.csv'}", f"out={tmp_path}", status=1)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


def test_trips_reach_wandb_only_when_asked(tmp_path):
    run("task=plan", f"trips={ROOT / 'examples/trips.csv'}", "wandb.trips=true", f"out={tmp_path}")
    assert len(list(tmp_path.glob("wandb/offline-run-*/files/media/table/schedule*"))) == 1
