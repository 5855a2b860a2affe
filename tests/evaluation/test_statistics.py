import math

import numpy as np
import pytest
from worlds import load_case

from platoonbench.evaluation import statistics
from platoonbench.evaluation.scores import measures, waiting_habits
from platoonbench.evaluation.statistics import estimate, improvement, interquartile_mean, mean, share, share_gained
from platoonbench.world.playing import follow


def test_known_values():
    scores, reference = np.array([[1.0, 2, 3, 100], [4, 5, 6, 7]]), np.array([[1.0, 5, 4, 6]])
    optimum = np.full((1, 4), 100.0)
    assert estimate(mean, scores).value == 16
    assert estimate(interquartile_mean, scores).value == 4.5
    assert estimate(share, scores, optimum).value == 0.16
    assert estimate(share_gained, scores, reference, optimum).value == 0.12
    assert estimate(improvement, scores, reference).value == 5 / 8


def test_pairing_cancels_what_scenarios_share_and_intervals_repeat():
    days = np.random.default_rng(0).uniform(50, 150, (1, 40))
    found = estimate(share_gained, 0.92 * days, 0.9 * days, days)
    assert found == pytest.approx((0.02, 0.02, 0.02))
    assert estimate(mean, days) == estimate(mean, days)
    assert math.isnan(estimate(mean, days, interval=False).low)


@pytest.mark.parametrize(
    ("seeds", "scenarios", "seed_spread", "scenario_spread"),
    [
        (10, 40, 1, 1),
        (10, 40, 1, 0.1),
        (5, 30, 1, 0.1),
        (3, 30, 1, 0.1),
        (2, 30, 1, 0.1),
        (5, 5, 0.1, 1),
        (1, 30, 0, 1),
    ],
)
def test_intervals_cover_the_truth(seeds, scenarios, seed_spread, scenario_spread, monkeypatch):
    monkeypatch.setattr(statistics, "RESAMPLES", 300)
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        scores = rng.normal(0, seed_spread, (seeds, 1)) + rng.normal(0, scenario_spread, (1, scenarios))
        _, low, high = estimate(mean, scores + rng.normal(0, 0.3, scores.shape))
        covered.append(low <= 0 <= high)
    assert 0.92 <= np.mean(covered) <= 0.995


def test_measures_and_habits_of_a_known_day():
    case = load_case("three")  # 116 minutes of driving, of which 93 in a platoon of three
    (schedule,) = follow([case.waits], [case.scenario], case.rules)
    expected = {"return": 87.8, "platoon_share": 93 / 116, "follower_share": 62 / 116, "mean_delay": 4 / 3}
    assert {name: measures([schedule])[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    # The first truck is alone with a partner 2 minutes off; the second has company and one a minute off.
    assert np.argwhere(waiting_habits(schedule)).tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 1], [1, 1, 0]]
