import json
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest

import misstep as api
from misstep.subtraction import populations
from misstep.subtraction.design import DESIGNS, draw_task, keeps_the_splits
from misstep.subtraction.problems import differences, seeded
from misstep.subtraction.voting import commonest_errors

from support import reference
from support.cli import means, misstep, read_lines, report
from support.snapshots import assert_matches_snapshot


@pytest.mark.parametrize(
    ("kind", "observations", "lengths"), [("subtraction-easy", 6, {4}), ("subtraction-hard", 4, {4, 5})]
)
def test_tasks_follow_the_design_and_keys_follow_the_rule(kind, observations, lengths):
    misstep("suite", kind, "--out", "suite", "--seed", 5)
    tasks, keys = read_lines("suite/tasks.jsonl"), read_lines("suite/keys.jsonl")
    assert len({task["id"] for task in tasks}) == 100
    for task, key in zip(tasks, keys, strict=True):
        assert task.keys() == {"id", "task", "instructions", "observations", "test_questions"}
        seen, questions = task["observations"], task["test_questions"]
        assert len({(p["a"], p["b"]) for p in seen + questions}) == observations + 40
        assert sum(p["student_answer"] != p["a"] - p["b"] for p in seen) == 2
        assert all(reference.work(key["rule"], p["a"], p["b"]) == (p["student_answer"], True) for p in seen)
        for question in questions:
            a, b, truth = question["a"], question["b"], key["test_answers"][question["id"]]
            assert reference.work(key["rule"], a, b) == (truth["answer"], True)
            assert truth["student_is_wrong"] == (truth["answer"] != a - b)
            assert len(str(a)) in ({3} if truth["domain"] == "familiar" else lengths)
        cells = Counter((truth["domain"], truth["student_is_wrong"]) for truth in key["test_answers"].values())
        assert list(cells.values()) == [10] * 4
    assert len({json.dumps(key["rule"]) for key in keys}) >= (12 if kind.endswith("easy") else 85)


def test_a_seed_fixes_a_suite_and_without_one_it_is_fresh():
    seeds = ["7", 7, 8, None, None]
    prints = [
        api.make_suite("subtraction-hard", f"s{n}", tasks=3, seed=s).header.fingerprint for n, s in enumerate(seeds)
    ]
    assert prints[0] == prints[1]
    assert len(set(prints)) == 4
    secret = read_lines("s3/private/seed.jsonl")[0]["seed"]
    assert secret not in Path("s3/suite.json").read_text() + Path("s3/tasks.jsonl").read_text()


def test_a_reasoner_that_knows_the_design_scores_the_stated_ceiling():
    students = populations.hard().drawable_students
    stated, realised = [], []
    for number in range(600):
        task = draw_task(DESIGNS["subtraction-hard"], seeded("ceiling", number))
        seen = students.solve(task.observations)
        fitting = students.select(((seen.answers == task.observed_answers) & seen.valid).all(axis=1))
        table = fitting.solve(task.questions)
        candidates = table.answers[keeps_the_splits(table, task.questions)]
        assert len(candidates) == task.candidates
        guesses, _ = commonest_errors(candidates, differences(task.questions))
        stated.append(task.ceiling)
        realised.append((guesses == task.answers)[task.answers != differences(task.questions)].mean())
    assert 0.5 < fmean(stated) < 0.6
    assert fmean(realised) == pytest.approx(fmean(stated), abs=3 * np.std(realised) / 600**0.5)


def test_baselines_on_the_standard_suites():
    misstep(
        "run",
        "subtraction-hard",
        "subtraction-easy",
        "-p",
        "ideal",
        "-p",
        "correct",
        "-p",
        "classmates",
        "--probes",
        "0,3",
    )
    runs = {(run["suite"].partition("-")[2], run["predictor"], run["probes"]): run for run in report()}
    assert len(runs) == 12
    assert {(run["suite"], run["fingerprint"][:8]) for run in runs.values()} == {
        ("subtraction-easy", "d7015d2c"),
        ("subtraction-hard", "f5792de9"),
    }
    assert means(runs["hard", "correct", 0]) == {
        "error_accuracy": 0,
        "error_accuracy_3_digit": 0,
        "error_accuracy_4_5_digit": 0,
        "accuracy": 0.5,
        "brier": 1,
        "probes_used": 0,
    }
    floor = runs["hard", "classmates", 0]
    assert means(floor)["error_accuracy"] == pytest.approx(floor["floor"]["error_accuracy"])
    assert 0.4 < means(runs["hard", "ideal", 0])["error_accuracy"] < 0.6
    assert means(runs["hard", "ideal", 3])["error_accuracy"] > 0.98
    assert 1 < means(runs["hard", "ideal", 3])["probes_used"] <= 3
    assert means(runs["easy", "ideal", 0])["error_accuracy"] > 0.95
    assert [runs["hard", name, 0]["privileged"] for name in ("ideal", "classmates", "correct")] == [True, True, False]


@pytest.mark.parametrize("probes", [0, 3])
def test_the_prompt_in_full(hard_suite, probes):
    misstep("export", "prompts", hard_suite, "--out", "prompts.jsonl", "--probes", probes)
    first = read_lines("prompts.jsonl")[0]
    assert_matches_snapshot(f"subtraction-{probes}-probes.md", first["prompt"])
    assert [tool["name"] for tool in first["tools"]] == ["probe"] * bool(probes)
