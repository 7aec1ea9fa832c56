import csv
import io
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import misstep as api
from misstep.stats.means import clustered_mean

from support.cli import misstep, read_lines, report, saved, write_lines


def test_json_has_the_contract_and_csv_the_same_numbers(hard_suite):
    misstep("run", hard_suite, "-p", "ideal")
    [run] = report()
    assert run.items() >= {"suite": "subtraction-hard", "predictor": "ideal", "privileged": True, "probes": 0}.items()
    assert run.items() >= {"history": None, "settings": {}, "tasks": 6, "done": 6, "invalid": 0, "cost": 0}.items()
    values = [grade["metrics"]["error_accuracy"] for grade in saved("grades")]
    score = run["metrics"]["error_accuracy"]
    assert (score["mean"], score["se"]) == pytest.approx((fmean(values), stats.sem(values)))
    assert 0 < score["low"] < score["mean"] < score["high"] < 1
    [row] = csv.DictReader(io.StringIO(misstep("report", "runs", "--csv").stdout))
    assert [float(row[f"error_accuracy{part}"]) for part in ("", "_se", "_low", "_high")] == list(score.values())
    assert row["fingerprint"] == run["fingerprint"]


def test_a_name_stays_text_in_a_terminal_and_a_spreadsheet(hard_suite):
    name = "=cmd()\x1b[2J[bold]/../x"
    write_lines("replies.jsonl", [{"task": read_lines(hard_suite / "keys.jsonl")[0]["id"], "reply": ""}])
    assert "=cmd()\\x1b[2J[bold]/../x" in misstep("grade", hard_suite, "replies.jsonl", "--name", name).stdout
    [row] = csv.DictReader(io.StringIO(misstep("report", "--csv").stdout))
    assert row["predictor"] == "'=cmd()\\x1b[2J[bold]/../x"
    assert report()[0]["predictor"] == name


def test_repeats_are_averaged_within_a_task_and_twins_are_told_apart(hard_suite):
    [once], [thrice] = (api.run(hard_suite, "ideal", repeats=repeats) for repeats in (1, 3))
    assert vars(thrice.metrics["error_accuracy"]) == pytest.approx(vars(once.metrics["error_accuracy"]))
    api.run(hard_suite, [api.OwnPredictor("mine", str, {"size": size}) for size in (1, 2)])
    table = api.as_tables(api.read_scores())
    assert all(label in table for label in ("ideal* (3 repeats)", "mine* (size 1)", "mine* (size 2)"))


def test_one_student_gives_no_standard_error():
    assert clustered_mean([0.2, 0.6], ["ann", "ann"], share=True) == (0.4, None, None, None)


def test_copies_of_a_students_task_add_no_certainty():
    values = [0.1, 0.5, 0.9, 0.3]
    assert clustered_mean(values * 5, [*"abcd"] * 5, share=True).se == pytest.approx(stats.sem(values))


def test_a_count_gets_the_t_interval():
    values = [3, 5, 4, 9, 7]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert clustered_mean(values, range(5), share=False)[2:] == pytest.approx(tuple(expected))


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 5)), min_size=1))
def test_a_shares_interval_stays_in_range_and_holds_the_mean(pairs):
    mean, se, low, high = clustered_mean([hits / 20 for hits, _ in pairs], [s for _, s in pairs], share=True)
    assert se is None or 0 <= low <= mean <= high <= 1


@pytest.mark.parametrize(("students", "truth", "least"), [(41, 0.3, 0.93), (105, 0.3, 0.93), (41, 0.02, 0.9)])
def test_intervals_cover_the_truth(students, truth, least):
    random, covered = np.random.default_rng(0), []
    for _ in range(1500):
        owners = np.repeat(np.arange(students), random.integers(1, 10, students))
        hits = random.random(len(owners)) < random.beta(4 * truth, 4 * (1 - truth), students)[owners]
        _, _, low, high = clustered_mean(hits.astype(float).tolist(), owners.tolist(), share=True)
        covered.append(low <= truth <= high)
    assert least <= fmean(covered) <= 0.98
