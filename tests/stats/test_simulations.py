"""Seeded draws from classes whose truth is known. `pytest -s` prints the rates."""

from statistics import fmean

import numpy as np
import pytest

from misstep.stats.means import clustered_mean, paired_difference
from misstep.stats.ranks import rank_ranges

CLASSES = pytest.mark.parametrize("students", [20, 41, 500])


def scores(random, students, truth, runs=1):
    """As in C-Pack: a student has about five tasks and a few have many, and most tasks score 0 or 1."""
    owners = np.repeat(np.arange(students), 1 + random.negative_binomial(2, 0.35, students))
    chances = random.beta(4 * truth, 4 * (1 - truth), (runs, students))[:, owners]
    whole = random.random(chances.shape) < 0.7
    return np.where(whole, random.binomial(1, chances), random.binomial(4, chances) / 4), owners


def rate(what, trial, times=2000):
    random = np.random.default_rng(0)
    found = fmean(trial(random) for _ in range(times))
    print(f"{what}: {found:.1%}")
    return found


def coverage(students, truth):
    def covers(random):
        [values], owners = scores(random, students, truth)
        _, _, low, high = clustered_mean(values, owners, share=True)
        return low <= truth <= high

    return rate(f"{students} students, covers {truth}", covers)


@CLASSES
def test_intervals_cover_ordinary_scores(students):
    assert 0.93 <= coverage(students, 0.3) <= 0.97


@CLASSES
@pytest.mark.parametrize("truth", [0.02, 0.98])
def test_intervals_cover_scores_near_the_ends(students, truth):
    assert coverage(students, truth) >= 0.9


@CLASSES
@pytest.mark.parametrize("truth", [0.3, 0.02])
def test_equal_predictors_are_seldom_called_different(students, truth):
    def is_called(random):
        (first, second), owners = scores(random, students, truth, runs=2)
        return paired_difference(first, second, owners).p < 0.05

    assert rate(f"{students} students, equals at {truth} are told apart", is_called) <= 0.06


def test_six_equal_predictors_seldom_get_different_ranks():
    def is_split(random):
        return set(rank_ranges(*scores(random, 41, 0.3, runs=6))) != {(1, 6)}

    assert rate("41 students, six equals are split", is_split, 1000) <= 0.06


def test_only_the_wider_interval_covers_new_problems():
    def covers(random, *, wide):
        students, problems = np.nonzero(random.random((41, 20)) < 0.25)
        chances = 0.4 + random.uniform(-0.1, 0.1, 41)[students] + random.uniform(-0.3, 0.3, 20)[problems]
        _, _, low, high = clustered_mean(
            random.binomial(1, chances), students, share=True, problems=problems if wide else None
        )
        return low <= 0.4 <= high

    assert rate("new problems, usual interval", lambda random: covers(random, wide=False), 1000) < 0.9
    assert rate("new problems, wider interval", lambda random: covers(random, wide=True), 1000) >= 0.93
