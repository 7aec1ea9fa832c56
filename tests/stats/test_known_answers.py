from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from misstep.stats.means import clustered_mean, paired_difference
from misstep.stats.power import clusters_needed
from misstep.stats.ranks import holm, rank_ranges

SHARES = st.integers(0, 20).map(lambda hits: hits / 20)
TASKS = st.lists(st.tuples(SHARES, SHARES, st.integers(0, 11), st.integers(0, 7)), min_size=1, max_size=60)


def test_one_student_gives_no_standard_error():
    assert clustered_mean([0.2, 0.6], ["ann", "ann"], share=True) == (0.4, None, None, None)
    assert paired_difference([1], [0], ["ann"]) == (1, None, None, None, None)


def test_copies_of_a_students_task_add_no_certainty():
    values = [0.1, 0.5, 0.9, 0.3]
    assert clustered_mean(values * 5, [*"abcd"] * 5, share=True).se == pytest.approx(stats.sem(values))


def test_a_count_gets_the_t_interval():
    values = [3, 5, 4, 9, 7]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert clustered_mean(values, range(5), share=False)[2:] == pytest.approx(tuple(expected))


@pytest.mark.parametrize("hits", [0, 3, 700, 2000])
def test_many_hits_and_misses_get_wilsons_interval(hits):
    expected = stats.binomtest(hits, 2000).proportion_ci(method="wilson")
    found = clustered_mean([1] * hits + [0] * (2000 - hits), range(2000), share=True)
    assert found[2:] == pytest.approx(tuple(expected), abs=3e-5)


def test_a_difference_is_the_paired_t_test_on_students_means():
    first, second = np.random.default_rng(1).random((2, 30, 4))
    expected = stats.ttest_rel(first.mean(axis=1), second.mean(axis=1))
    found = paired_difference(first.ravel(), second.ravel(), np.repeat(np.arange(30), 4))
    assert (found.low, found.high, found.p) == pytest.approx((*expected.confidence_interval(), expected.pvalue))


@pytest.mark.parametrize("students", [2, 5, 6, 12])
def test_a_few_students_who_all_agree_prove_no_more_than_a_sign_test(students):
    found = paired_difference([1] * students, [0] * students, range(students))
    assert found.p == pytest.approx(stats.binomtest(students, students).pvalue)
    assert (found.low > 0) == (students >= 6)


def test_scores_that_depend_on_the_problem_alone_are_as_sure_as_the_problems():
    by_problem = [0.1, 0.9, 0.4, 0.6, 0.2]
    students, problems = np.divmod(np.arange(50), 5)
    found = clustered_mean(by_problem * 10, students, share=True, problems=problems)
    assert found.se == pytest.approx(stats.sem(by_problem))


def test_holm_steps_down():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.005]) == pytest.approx([0.09, 0.04, 0.09, 0.6, 0.025])
    assert holm([]) == []


def test_ranks_tie_where_a_gap_is_noise():
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, (4, 40))
    assert rank_ranges(noise + np.array([[0.5], [0.9], [0.1], [0.5]]), range(40)) == [(2, 3), (1, 1), (4, 4), (2, 3)]


@pytest.mark.parametrize("effect", [0.05, 0.2, 0.8])
def test_the_students_needed_give_a_t_test_its_power(effect):
    needed = clusters_needed(effect, 1 / sqrt(50), 50)

    def power(count):
        return stats.nct.sf(stats.t.ppf(0.975, count - 1), count - 1, effect * sqrt(count))

    assert power(needed - 2) < 0.8 < power(needed + 1)
    assert clusters_needed(0, 0.1, 50) is None


@given(TASKS)
def test_a_shares_interval_has_width_stays_in_range_and_holds_the_mean(tasks):
    values, _, students, problems = zip(*tasks, strict=True)
    narrow, wide = (clustered_mean(values, students, share=True, problems=each) for each in (None, problems))
    for mean, se, low, high in narrow, wide:
        assert se is None or (0 <= low <= mean <= high <= 1 and high - low > 1e-6)
    assert wide.se is None or wide.se >= narrow.se


@given(TASKS)
def test_a_difference_is_symmetric_and_agrees_with_its_p_value(tasks):
    first, second, students, _ = zip(*tasks, strict=True)
    found, reverse = paired_difference(first, second, students), paired_difference(second, first, students)
    assert (reverse.mean, reverse.p) == (-found.mean, found.p)
    if found.p is not None:
        assert -1 <= found.low <= found.mean <= found.high <= 1
        assert found.high > found.low
        assert found.p < 0.05 or found.low <= 0 <= found.high
