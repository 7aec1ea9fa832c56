import json
from pathlib import Path

import pytest
from scipy import stats

import misstep as api

from support.cli import misstep, read_lines, refusal, report


def test_only_finished_unprivileged_runs_are_ranked_and_close_ones_tie(study, hard_suite):
    api.run(hard_suite, ["correct", "ideal"])
    runs = json.loads(misstep("report", study.runs, "runs", "--json").stdout)
    ranks = {run["predictor"]: tuple(run["rank"].values()) for run in runs if run["rank"]}
    assert ranks == {"lab:all": (1, 2), "lab:most": (1, 2), f"={study.hostile}": (3, 3)}
    assert {"ideal", "other:cut", "correct"} < {run["predictor"] for run in runs}


def test_tables_fit_a_terminal_and_lose_no_column(study):
    table = api.as_tables([run for run in api.read_scores(study.runs) if run.folder != study.of["hostile"]])
    assert max(map(len, table.splitlines())) <= 120
    assert all(words in table for words in ("1-2   lab:most", "probe value", "other:cut (incomplete)", "cost"))


def test_controls_follow_their_run_and_problems_widen_the_interval(coding):
    runs = report(coding.runs)
    habits = [place for place, run in enumerate(runs) if run["predictor"] == "habits"]
    assert [runs[place]["history"] for place in range(habits[0], habits[0] + 3)] == ["own", "swapped", "none"]
    own = runs[habits[0]]
    assert sorted(own["over_problems"]) == ["error_accuracy", "personal_gain"]
    assert all(score["se"] >= own["metrics"][name]["se"] for name, score in own["over_problems"].items())
    assert "holds for these problems" in api.as_tables(api.read_scores(coding.runs))
    assert api.compare(coding.replay, coding.markup).over_problems.mean == 1


def test_a_standard_suite_is_marked_as_open_to_contamination(study):
    assert "Open to contamination: its seed is public" in api.as_tables(api.run("subtraction-easy", "correct"))
    assert "contamination" not in api.as_tables(api.read_scores(study.runs))


def test_compare_is_the_paired_t_test(study):
    found = json.loads(misstep("compare", study.of["lab:all"], study.of["ideal"], "--json").stdout)
    ideal = [grade["metrics"]["error_accuracy"] for grade in read_lines(Path(study.of["ideal"], "grades.jsonl"))]
    expected = stats.ttest_rel([1] * 16, ideal)
    gap = found["difference"]
    assert (gap["low"], gap["high"]) == pytest.approx(tuple(expected.confidence_interval()))
    assert expected.pvalue <= gap["p"] < 0.05
    assert (found["tasks"], found["first"]["mean"], found["over_problems"]) == (16, 1, None)


def test_compare_says_what_is_settled_and_what_it_would_take(study):
    close = api.compare(study.of["lab:all"], study.of["lab:most"])
    assert close.tasks_needed > 16
    assert f"within noise.\nAbout {close.tasks_needed} tasks" in str(close)
    assert "lab:all is higher" in str(api.compare(study.of["hostile"], study.of["lab:all"]))
    assert api.compare(study.of["lab:all"], study.of["hostile"], metric="brier").difference.mean == pytest.approx(-0.8)
    same = api.compare(study.of["lab:all"], study.of["cut"])
    assert (same.tasks, same.difference.p, same.tasks_needed) == (9, 1, None)
    assert "incomplete" in str(same)


def test_compare_refuses_what_cannot_be_paired(study, hard_suite):
    [elsewhere] = api.run(hard_suite, "correct")
    assert "different suites" in refusal("compare", study.of["ideal"], elsewhere.folder)
    with pytest.raises(api.BadInput, match=r"holds 7 runs\. Name one"):
        api.compare(study.runs, elsewhere)
    with pytest.raises(api.BadInput, match="Choose from error_accuracy"):
        api.compare(elsewhere, elsewhere, metric="luck")
