import pytest

from platoonbench.errors import InputError

HEADER = "truck,origin,destination,departure\n"


def two_trips(first, second):
    return f"{HEADER}A,shanghai,wuxi,{first}\nB,wuxi,changzhou,{second}\n"


def hubs(day):
    return [day.scenario.network.edges[edge].head for edge in day.scenario.edges]


@pytest.mark.parametrize(
    "text",
    [
        two_trips("05:30", "13:05"),
        two_trips("5:30", "1:05 PM"),
        two_trips("05:30:00", "13:04:01"),
        two_trips("2027-03-14 05:30", "2027-03-14T13:05:00"),
        two_trips("3/4/2027 5:30 am", "3/4/2027 13:05"),
        two_trips("2027年3月14日 5:30", "2027/3/14 13:05"),
        two_trips("14 Mar 2027 5:30", '"Sunday, March 14, 2027 1:05pm"'),
        two_trips("05:30 14.03.2027", "14.3.27 13h05"),
        two_trips("20270314 05:30", "14-Mar-2027 13:05"),
        "Vehicle ID,From City,To City,Departure Time\nA,shanghai,wuxi,5:30\nB,wuxi,changzhou,13:05\n",
        "trip_id,plate,start,end,startTime\n1,A,shanghai,wuxi,5:30\n2,B,wuxi,changzhou,13:05\n",
        "truck,from,to,departure_min\nA,shanghai,wuxi,330\nB,wuxi,changzhou,785\n",
        "车牌,起点,终点,出发时间\nA,上海,无锡,5:30\nB,无锡,常州,13:05\n",
        two_trips("2027-03-14T05:30+08:00", "2027-03-14T05:05Z"),
        "\ufeffMonday's trips;;;;\r\n;;;;\r\nTRUCK;Origin;Destination;Departure;Driver\r\n"
        "A;上海;无锡;5:30;x\r\n\r\nB; WUXI ;Changzhou;13:05;\r\n",
        "truck,origin,destination,departure,route,scenario\n"
        "A,shanghai,wuxi,5:30,shanghai > 苏州>wuxi,\nB,wuxi,changzhou,13:05\n",
    ],
)
def test_trips_as_people_save_them(read, text):
    (day,) = read(text)
    assert (day.trucks, day.clock, day.scenario.starts.tolist()) == (["A", "B"], 300, [30, 485])
    assert hubs(day) == ["suzhou-jiangsu", "wuxi", "changzhou"]


@pytest.mark.parametrize(
    ("first", "second", "minutes"),
    [
        ("23:50", "24:10", [1430, 1450]),
        ("2027-02-28 23:50", "2027-03-01 00:10", [1430, 1450]),
        ("31/12/2026 23:50", "01/01/2027 00:10", [1430, 1450]),
        ("01.02.2027 23:50", "02.02.2027 00:10", [1430, 1450]),
        ("03:10", "05:00", [190, 300]),
        ("05:00", "23:59", [300, 1439]),
        ("12:10 AM", "12:10 PM", [10, 730]),
    ],
)
def test_early_late_and_overnight_trips(read, first, second, minutes):
    (day,) = read(two_trips(first, second))
    assert (day.clock + day.scenario.starts).tolist() == minutes
    assert day.scenario.starts.min() >= 0


def test_scenarios_are_separate_days_and_a_given_route_is_kept(read):
    days = read(
        "scenario,truck,origin,destination,departure,route\n"
        "Mon,A,shanghai,nantong,6:00,shanghai>suzhou-jiangsu>nantong\nTue,A,shanghai,nantong,6:00,\n"
        "TUE ,B,wuxi,changzhou,7:00,\n"
    )
    assert {day.name: hubs(day) for day in days} == {
        "Mon": ["suzhou-jiangsu", "nantong"],
        "Tue": ["nantong", "changzhou"],
    }
    assert [day.scenario.free.tolist() for day in days] == [[False], [True, True]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (two_trips("23:50", "00:10"), "row 3: is 00:10 before or after the departure at 23:50"),
        (two_trips("1/2/2027 23:50", "2/2/2027 0:10"), "row 3, departure: it is unclear whether the day, the month"),
        (two_trips("2027-02-30 5:00", "2027-03-01 5:00"), "row 2, departure: .* is not a date"),
        (two_trips("2027-03-01 5:00", "6:00"), "row 3: some departures have a date"),
        (two_trips("2027-03-01 5:00", "2072-03-01 5:00"), "row 3: this trip ends over 694 days"),
        (two_trips("19:30", "00:10"), "row 3: is 00:10 before or after"),
        (two_trips("23:50", "00:10") + "C,wuxi,hefei,24:30\n", "row 3: is 00:10 before or after"),
        (two_trips("27-03-14 23:50", "27-03-15 0:10"), "row 3, departure: it is unclear"),
        (two_trips("05:30-06:00", "07:00-07:30"), "row 2: '05:30-06:00' is not one time"),
        (two_trips("2027-03-01 07:00-07:30", "6:00"), "row 2: .* is not one time"),
        (two_trips("17:00", "00:10"), "row 3: is 00:10 before or after"),
        (two_trips("13/03/2027 5:00", "03/14/2027 5:00"), "is not a date"),
        (two_trips("14 Mar 5:00", "15 Mar 5:00"), "row 2, departure: '14 mar' is not a date"),
        (two_trips("Sun 23:50", "Mon 00:10"), "row 2: this trip could meet those that begin the week"),
        (two_trips("2027-03-01", "2027-03-02"), "row 2: '2027-03-01' is not one time"),
        (two_trips("5.30", "6:00"), "row 2: '5.30' is not one time"),
        (two_trips("5:75", "6:00"), "row 2: '5:75' is not one time"),
        (two_trips("", "6:00"), "row 2: departure is empty"),
        (f"{HEADER}A,shanghai,nanjin,5:00\n", "row 2: there is no hub 'nanjin'. Nearest names: nanjing"),
        (f"{HEADER}A,shanghai,Suzhou,5:00\n", "suzhou-anhui.*suzhou-jiangsu|suzhou-jiangsu.*suzhou-anhui"),
        (f"{HEADER}A,wuxi,wuxi,5:00\n", "both wuxi"),
        (f"{HEADER}A,wuxi,hefei,5:00\n\nA,wuxi,hefei,6:00\n", "row 4: truck 'A' leaves 208 minutes before .*row 2"),
        (f"{HEADER[:-1]},route\nA,wuxi,hefei,5:00,wuxi>hefei\n", "no road leads straight from wuxi to hefei"),
        (f"{HEADER[:-1]},route\nA,wuxi,hefei,5:00,wuxi>changzhou\n", "must run from the origin"),
        (f'{HEADER}"A,wuxi,hefei,5:00\nB,wuxi,hefei,5:00\n', "row"),
        (f'{HEADER[:-1]},note\nA,wuxi,hefei,5:00,"urgent\nB,wuxi,hefei,5:00,\n', "row 2"),
    ],
)
def test_bad_trips_are_refused_with_their_row(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
