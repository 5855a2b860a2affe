"""Each column of a trips file is read, refused by name, or listed as having no effect."""

import re
from datetime import date

import pytest

from platoonbench.errors import InputError
from platoonbench.world.settings import Rules

DAY = 24 * 60


def with_column(name, first, second, times=("07:00", "07:00")):
    """Shanghai to Suzhou takes 66 minutes."""
    rows = zip("AB", times, (first, second), strict=True)
    body = "".join(f'{truck},shanghai,suzhou-jiangsu,{time},"{cell}"\n' for truck, time, cell in rows)
    return f'truck,origin,destination,departure,"{name}"\n{body}'


@pytest.mark.parametrize(
    ("name", "first", "second", "first_day"),
    [
        ("date", "2027-03-01", "2027-03-03", date(2027, 3, 1)),
        ("Departure Date", "28/02/2027", "02/03/2027", date(2027, 2, 28)),
        ("service_date", "20270228", "20270302", date(2027, 2, 28)),
        ("ShipDate", "2/28/2027", "3/2/2027", date(2027, 2, 28)),
        ("trip_date", "2027-03-01 00:00:00", "2027-03-03 00:00:00", date(2027, 3, 1)),
        ("Date (dd/mm/yyyy)", "01/03/2027", "03/03/2027", date(2027, 3, 1)),
        ("Datum", "01.03.2027", "03.03.2027", date(2027, 3, 1)),
        ("日期", "2027年3月1日", "2027年3月3日", date(2027, 3, 1)),
        ("day", "March 1st, 2027", "3 Mar 2027", date(2027, 3, 1)),
        ("date", "46447", "46449", date(2027, 3, 1)),
        ("day", "1", "3", 1),
        ("day_no", "Day 4", "Day 6", 4),
        ("dayIndex", "0.0", "2.0", 0),
        ("weekday", "Tuesday", "THU", "Tue"),
        ("Day of week", "Mon", "Wed.", "Mon"),
        ("DOW", "周五", "星期日", "Fri"),
    ],
)
def test_a_column_of_days_keeps_trips_apart(read, name, first, second, first_day):
    (day,) = read(with_column(name, first, second))
    assert day.scenario.starts.tolist() == [120, 120 + 2 * DAY]
    assert day.first_day == first_day


def test_times_are_shown_as_they_were_given(read):
    (dated,), (named,) = read(with_column("date", "2027-02-28", "2027-03-01")), read(with_column("day", "Sat", "Sun"))
    assert (dated.moment(120 + DAY), named.moment(2 * DAY)) == ("2027-03-01 07:00", "Mon 05:00")
    (unclear,) = read(with_column("date", "03/04/2027", "03/04/2027"))
    assert (unclear.moment(120), unclear.moment(DAY)) == ("03/04/2027 07:00", "03/04/2027 (+1) 05:00")


@pytest.mark.parametrize("filler", ["1900-01-01", "1899-12-30", "1/0/1900", "30.12.1899"])
def test_a_date_that_a_program_put_before_a_time_is_no_date(read, filler):
    times = f"{filler} 23:50:00", f"{filler} 00:05:00"
    with pytest.raises(InputError, match="is 00:05 before or after"):
        read(with_column("cargo", "tea", "oil", times))
    assert read(with_column("day", "1", "2", times))[0].scenario.starts.tolist() == [50, 65]


def test_a_count_of_hours_that_may_be_a_clock_time_is_refused(read):
    text = "from,to,departure (hrs)\nwuxi,hefei,{}\nwuxi,hefei,{}\n"
    assert read(text.format("7.50", "7.75"))[0].scenario.starts.tolist() == [150, 165]
    for times in (("0730", "0745"), ("7.30", "7.45")):
        with pytest.raises(InputError, match="a clock time, or a count of hours"):
            read(text.format(*times))


def test_an_offset_of_days_beside_dates_is_not_ignored(read):
    with pytest.raises(InputError, match="the column 'day_offset'"):
        read(with_column("day_offset", "0", "1", ["2027-03-01 07:00"] * 2))


@pytest.mark.parametrize("placeholder", ["NA", "-", "#N/A"])
def test_a_placeholder_is_no_limit(read, placeholder):
    for name, cell in (("max_wait", "4"), ("deadline", "08:10")):
        assert read(with_column(name, cell, placeholder))[0].scenario.limits(Rules()).tolist() == [4, 20]


def test_columns_of_days_must_agree(read):
    text = "truck,from,to,time,date,weekday\nA,wuxi,hefei,7:00,2027-03-01,Mon\nB,wuxi,hefei,7:00,2027-03-09,{}\n"
    assert read(text.format("Tue"))[0].scenario.starts.tolist() == [120, 120 + 8 * DAY]
    with pytest.raises(InputError, match="row 3: date and weekday give different days"):
        read(text.format("Wed"))


@pytest.mark.parametrize(
    ("name", "cell", "budget"),
    [
        ("max_wait", "5", 5),
        ("Max. waiting time (min)", "5.9", 5),
        ("maxWaitHours", "0.25", 15),
        ("max_delay_s", "300", 5),
        ("wait_limit", "7 min", 7),
        ("slack", "0:07:00", 7),
        ("max_wait", "500", 20),
        ("deadline", "08:10", 4),
        ("Latest arrival", "8:06 am", 0),
        ("arrive_by", "08:10:59", 4),
        ("due_time", "23:00", 20),
        ("latest_departure", "07:03", 3),
        ("Depart by", "07:00", 0),
    ],
)
def test_a_trucks_own_limit_becomes_its_budget(read, name, cell, budget):
    (day,) = read(with_column(name, cell, ""))
    assert day.scenario.limits(Rules()).tolist() == [budget, 20]


@pytest.mark.parametrize(
    ("departure", "deadline"),
    [
        ("23:00", "00:10"),
        ("23:00", "24:10"),
        ("2027-03-01 23:00", "2027-03-02 00:10"),
        ("2027-03-01 23:00", "00:10"),
        ("2027-03-01 22:49", "2027-03-01"),
        ("Sun 23:00", "Mon 00:10"),
        ("2027-03-01T23:00+08:00", "2027-03-01T16:10Z"),
    ],
)
def test_deadlines_round_midnight(read, departure, deadline):
    (day,) = read(with_column("deadline", deadline, deadline, (departure, departure)))
    assert day.scenario.budgets.tolist() == [4, 4]


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [
        ("deadline", "08:00", "row 2: even without waiting, this trip misses its deadline by 6 minutes"),
        ("latest_departure", "06:00", "misses its latest_departure by 60 minutes"),
        ("deadline", "2027-03-01 09:00", "deadline has a day, but the departures have none"),
        ("deadline", "900", "'900' is not one time"),
        ("deadline_min", "90", "from midnight or from the departure"),
        ("max_wait", "-1", "must not be negative"),
        ("max_wait", "0:20", "could be hours or minutes"),
        ("max_wait (days)", "1", "does not name a known unit of time"),
        ("late", "yes", "late must be a number"),
        ("day", "Mon-Fri", "is not a date"),
        ("date", "", "row 2: date is empty"),
    ],
)
def test_limits_and_days_that_cannot_be_read(read, name, cell, message):
    with pytest.raises(InputError, match=message):
        read(with_column(name, cell, cell or "2027-03-01"))


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        *((name, "09:00", "10:00") for name in ("arrival", "ETA", "arrival_time", "time_window_end", "Soll")),
        *((name, "07:00", "07:10") for name in ("actual_departure", "earliest_departure", "ready_time")),
        *((name, "1", "2") for name in ("week", "month", "wait", "delay", "duration", "speed_kmh", "num_trucks")),
        *((name, "2027-03-01", "2027-03-08") for name in ("order_date", "created_at", "giorno", "when")),
        ("journée", "Monday", "Tuesday"),
        ("Tag", "1", "2"),
        ("when", "1 Mar", "8 Mar"),
        ("on", "3/1", "3/8"),
        ("Datum der Fahrt", "1", "2"),
        ("maxhold", "0", "5"),
        ("w_max", "0", "5"),
        ("room", "0 min", "5 min"),
        ("by", "08:10", "n/a"),
        ("active", "yes", "no"),
        ("can_wait", "no", "yes"),
        ("via", "wuxi", ""),
        ("timezone", "CET", "GMT"),
        ("half", "AM", "PM"),
        ("status", "ok", "Cancelled"),
        ("round_trip", "yes", "no"),
    ],
)
def test_a_column_that_matters_and_is_not_read_is_refused_by_name(read, name, first, second):
    with pytest.raises(InputError, match=re.escape(f"the column '{name}'")):
        read(with_column(name, first, second))
    assert read(with_column(f"note {name}", first, second))[0].scenario.starts.tolist() == [120, 120]


def test_harmless_columns_are_listed_once(read, capsys):
    extras = "driver,Cargo,weight_t,customer,trip_id,distance_km,tag,holiday_pay,week"
    text = f"truck,origin,destination,departure,{extras}\nA,wuxi,hefei,7:00,Li,tea,9,x,1,300,a,1,9\n"
    for _ in range(2):
        assert read(text + "B,wuxi,hefei,7:00,Wu,oil,8,y,2,300,b,0,9\n")[0].trucks == ["A", "B"]
    assert capsys.readouterr().err.count(f"have no effect: {extras.replace(',', ', ')}.") == 1


def test_a_trip_may_wait_only_until_its_trucks_next_one(read):
    rows = ["A,suzhou-jiangsu,shanghai,8:10", "A,shanghai,suzhou-jiangsu,7:00", "A,suzhou-jiangsu,wuxi,10:30"]
    (day,) = read("\n".join(["truck,origin,destination,departure", *rows]))
    assert day.trips == [2, 1, 3]
    # Back in Shanghai at 9:16, it needs 66 minutes to reach the third trip's origin.
    assert day.scenario.limits(Rules()).tolist() == [8, 4, 20]


def test_a_late_column(read):
    assert read(with_column("minutes_late", "4.2", ""))[0].scenario.late.tolist() == [5, 0]
