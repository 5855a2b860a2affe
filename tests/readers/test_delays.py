import numpy as np
import pytest

from platoonbench.errors import InputError

TRIPS = "scenario,truck,origin,destination,departure\nMon,A,wuxi,changzhou,6:00\nTue,A,wuxi,changzhou,23:30\n"
HEADER = "from,to,hour,minutes,scenario\n"


def recorded(scenario):
    """Minutes by the scenario's hour and the road."""
    return {
        (hour, *scenario.network.edges[edge][:2]): scenario.delays[hour, edge]
        for hour, edge in np.argwhere(scenario.delays).tolist()
    }


def test_the_files_hours_are_the_clocks_and_a_row_is_one_direction(read):
    rows = "Wuxi,常州,6,9.5,\nwuxi,changzhou,06:00,3,MON\nchangzhou,wuxi,7,4,Mon\nwuxi,changzhou,24,7,Tue\n"
    monday, tuesday = read(TRIPS, delays=HEADER + rows)
    assert recorded(monday.scenario) == {(1, "wuxi", "changzhou"): 3, (2, "changzhou", "wuxi"): 4}
    assert (tuesday.clock, recorded(tuesday.scenario)) == (23 * 60, {(1, "wuxi", "changzhou"): 7})


def test_recorded_delays_replace_drawn_ones(load):
    environment = load(delays=HEADER + "wuxi,changzhou,5,9.5,\nwuxi,changzhou,8,2,1\n", delay_rate=0.5)
    always = {(0, "wuxi", "changzhou"): 10}
    assert recorded(environment.scenario("test", 0)) == recorded(environment.fresh_scenario(1)) == always
    assert recorded(environment.scenario("test", 1)) == always | {(3, "wuxi", "changzhou"): 2}
    with pytest.raises(InputError, match="delays for scenario mon, but the scenarios are 0, 1"):
        load(delays=HEADER + "wuxi,changzhou,5,9,Mon\n").scenarios("test")


@pytest.mark.parametrize(
    ("delays", "message"),
    [
        (HEADER + "wuxi,hefei,6,5,\n", "row 2: no road leads straight from wuxi to hefei"),
        (HEADER + "wuxi,changzou,6,5,\n", "row 2: there is no hub 'changzou'"),
        (HEADER + "wuxi,changzhou,6:30,5,\n", "row 2: the hour must be a whole one"),
        (HEADER + "wuxi,changzhou,6,-5,\n", "must not be negative"),
        (HEADER + "wuxi,changzhou,6,inf,\n", "a delay may be 1,000,000 minutes at most"),
        (HEADER + "wuxi,changzhou,6,5,\nwuxi,changzhou,6,8,\n", "row 3: .* already has another delay in hour 6"),
        (HEADER + "wuxi,changzhou,6,5,Wed\n", "delays for scenario wed, but the scenarios are Mon, Tue"),
        ("from,to,hour,minutes,day\nwuxi,changzhou,6,5,1\nwuxi,changzhou,7,5,2\n", "the column 'day'"),
    ],
)
def test_bad_delays_are_refused(read, delays, message):
    with pytest.raises(InputError, match=message):
        read(TRIPS, delays=delays)
