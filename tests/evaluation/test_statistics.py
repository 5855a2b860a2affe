import math

import numpy as np
import pytest
from scipy import stats

from platoonbench.evaluation.statistics import holm, improvement, interquartile_mean, mean, share, share_gained

TRIALS = 600  # a true coverage of 95% falls under 92.5% about once in 300 seeds


def covers(found, truth):
    return found.low <= truth <= found.high


def test_known_values():
    scores, reference = np.array([[1.0, 2, 3, 100], [4, 5, 6, 7]]), np.array([[1.0, 5, 4, 6]])
    optimum = np.full((1, 4), 100.0)
    assert mean(scores).value == 16
    assert interquartile_mean(scores).value == 4.5
    assert share(scores, optimum).value == 0.16
    assert share_gained(scores, reference, optimum).value == 0.12
    assert improvement(scores, reference).value == 5 / 8
    assert math.isnan(share(scores, 0 * optimum).value)


@pytest.mark.parametrize("shape", [(1, 7), (7, 1)])
def test_with_one_source_of_chance_it_is_the_paired_t_test(shape):
    theirs = np.random.default_rng(0).normal(size=7)
    ours = theirs + np.linspace(-1, 3, 7)  # with no skew
    found = share_gained(ours.reshape(shape), theirs.reshape(shape), np.ones((1, shape[1])), paired=True)
    expected = stats.ttest_rel(ours, theirs)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval())
    assert found.p == pytest.approx(expected.pvalue, rel=0.01)


def test_what_days_share_cancels():
    days = np.random.default_rng(0).uniform(50, 150, (1, 40))
    assert share_gained(0.92 * days, 0.9 * days, days) == pytest.approx((0.02, 0.02, 0.02, 0))
    assert share_gained(days, days, days) == (0, 0, 0, 1)
    assert math.isnan(mean(days[:, :1]).low)


@pytest.mark.parametrize(
    ("seeds", "days", "seed_spread", "day_spread"),
    [
        (10, 40, 1, 1),
        (10, 40, 1, 0.1),
        (10, 100, 0, 0),
        (5, 30, 1, 0.1),
        (3, 30, 1, 0.1),
        (2, 30, 1, 0.1),
        (5, 5, 0.1, 1),
        (10, 5, 0.1, 0.1),
        (1, 30, 0, 1),
    ],
)
def test_intervals_cover_the_truth(seeds, days, seed_spread, day_spread):
    rng, covered = np.random.default_rng(0), []
    for _ in range(TRIALS):
        ours, theirs = rng.normal(0, seed_spread, (2, seeds, 1)) + rng.normal(0, 0.3, (2, seeds, days))
        ours, theirs = (scores + rng.normal(0, day_spread, days) for scores in (ours, theirs))
        optimum = rng.uniform(15, 25, (1, days))
        chance = improvement(ours, theirs)
        covered.append(
            [
                covers(mean(ours), 0),
                covers(interquartile_mean(ours), 0),
                covers(share(0.8 * optimum + ours, optimum), 0.8),
                covers(share_gained(ours + 0.1 * optimum, theirs, optimum), 0.1),
                math.isnan(chance.low) if seeds in (2, 3) else covers(chance, 0.5),
            ]
        )
    coverage = np.mean(covered, axis=0)
    assert coverage.min() >= 0.925, coverage
    # Where one seed's luck on one day is all there is, it counts among both seeds and days.
    assert coverage[0] <= 0.99 or max(seed_spread, day_spread) <= 0.1


@pytest.mark.parametrize("days", [20, 100])
def test_intervals_cover_a_share_near_the_optimum(days):
    rng, optimum = np.random.default_rng(0), np.ones((1, days))
    losses = rng.exponential(0.02, (2000, 1, days)) * (rng.random((2000, 1, days)) < 0.5)  # half of the days tie
    assert np.mean([covers(share(1 - lost, optimum), 0.99) for lost in losses]) >= 0.925


def paired_trials(effect, trials=TRIALS):
    """Ten seeds whose luck is shared by both methods, so that they correlate at 0.98. Paired and unpaired estimates."""
    rng, optimum = np.random.default_rng(0), np.ones((1, 30))
    for _ in range(trials):
        shared = rng.normal(0, 1, (10, 1)) + rng.normal(0, 1, 30)
        ours, theirs = shared + rng.normal(0, 0.14, (2, 10, 1)) + rng.normal(0, 0.2, (2, 10, 30))
        yield [share_gained(ours + effect, theirs, optimum, paired) for paired in (True, False)]


def test_pairing_by_seed_keeps_its_coverage_and_finds_what_unpaired_seeds_hide():
    assert 0.925 <= np.mean([covers(paired, 0) for paired, _ in paired_trials(0)]) <= 0.99
    power = np.mean([[found.p < 0.05 for found in both] for both in paired_trials(0.25)], axis=0)
    assert power[0] > 0.85
    assert power[1] < 0.05


def test_holm_by_hand():
    np.testing.assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9])), [0.09, np.nan, 0.04, 0.09, 0.9])


def test_a_table_of_true_nulls_seldom_shows_a_finding():
    tables = np.reshape([paired.p for paired, _ in paired_trials(0, 2400)], (200, 12))
    assert np.mean(tables.min(axis=1) < 0.05) > 0.3
    assert np.mean([holm(table).min() < 0.05 for table in tables]) <= 0.08
