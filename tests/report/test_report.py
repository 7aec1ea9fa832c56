import csv
import io
from statistics import fmean

import pytest
from scipy import stats

import misstep as api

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
