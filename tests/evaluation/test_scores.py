import numpy as np
import pytest
from worlds import load_case

from platoonbench.evaluation.scores import PARTS, measures, score_rows, waiting_habits
from platoonbench.world.playing import follow


def test_measures_and_habits_of_a_known_day():
    case = load_case("three")  # 116 minutes of driving, of which 93 in a platoon of three
    (schedule,) = follow([case.waits], [case.scenario], case.rules)
    expected = {"return": 87.8, "platoon_share": 93 / 116, "follower_share": 62 / 116, "mean_delay": 4 / 3}
    assert {name: measures([schedule])[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    # The first truck is alone with a partner 2 minutes off; the second has company and one a minute off.
    assert np.argwhere(waiting_habits(schedule)).tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 1], [1, 1, 0]]


def test_the_parts_of_a_known_day():
    case = load_case("three")  # two followers for 31 minutes, after 4 minutes of waiting
    (row,) = score_rows(follow([case.waits], [case.scenario], case.rules), "test")
    assert [row[part] for part in PARTS] == pytest.approx([2 * 31 * 1.7, 4 * 4.4, 0, 0])
