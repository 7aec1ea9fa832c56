import json
from collections import Counter
from pathlib import Path

import pytest

import misstep as api
from misstep.subtraction import populations
from misstep.subtraction.kinds import DESIGNS
from misstep.subtraction.problems import differences, seeded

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


def test_the_candidates_are_those_that_the_public_task_defines():
    hard = populations.hard()
    for number in range(12):
        task = DESIGNS["subtraction-hard"].draw(seeded("candidates", number))
        shown, sheets = list(zip(task.observations.tolist(), task.observed_answers.tolist(), strict=True)), []
        for rule in (hard.rules[group[0]] for group in hard.drawable):
            if all(reference.work(rule, a, b) == (answer, True) for (a, b), answer in shown):
                worked = [(*reference.work(rule, a, b), a, b) for a, b in task.questions.tolist()]
                errors = Counter(a < 1000 for answer, _, a, b in worked if answer != a - b)
                if errors == {True: 10, False: 10} and all(valid for _, valid, _, _ in worked):
                    sheets.append([answer for answer, *_ in worked])
        by_question = zip(zip(*sheets, strict=True), differences(task.questions), strict=True)
        best = [max([0, *(given.count(x) for x in given if x != right)]) for given, right in by_question]
        assert task.answers.tolist() in sheets
        assert (task.candidates, task.ceiling) == (len(sheets), pytest.approx(sum(best) / 20 / len(sheets)))


def test_the_standard_suites_are_pinned():
    misstep("run", *DESIGNS, "-p", "correct")
    assert {run["suite"]: run["fingerprint"] for run in report()} == {
        "subtraction-easy": "18e8112c21ab240f",
        "subtraction-hard": "3187eda08a1cc936",
        "subtraction-classroom": "220a62c297185af1",
    }


def test_baselines_on_the_standard_suites():
    misstep("run", "subtraction-hard", "-p", "ideal", "-p", "bayes", "--probes", "0,3")
    misstep("run", "subtraction-hard", "subtraction-easy", "-p", "ideal", "-p", "correct", "-p", "classmates")
    runs = {(run["suite"].partition("-")[2], run["predictor"], run["probes"]): run for run in report()}
    never_errs = {"error_accuracy": 0, "accuracy": 0.5, "brier": 1, "brier_all": 0.5, "false_alarms": 0}
    assert means(runs["hard", "correct", 0]).items() >= never_errs.items()
    floor = runs["hard", "classmates", 0]
    assert means(floor)["error_accuracy"] == pytest.approx(floor["floor"]["score"])
    assert means(floor)["false_alarms"] > 0.2
    assert 0.4 < means(runs["hard", "ideal", 0])["error_accuracy"] < 0.6
    for name in "ideal", "bayes":
        assert means(runs["hard", name, 3])["error_accuracy"] >= 0.99
        assert 1 < means(runs["hard", name, 3])["probes_used"] <= 3
    assert means(runs["hard", "bayes", 0])["calibration_error"] < 0.1
    assert means(runs["easy", "ideal", 0])["error_accuracy"] > 0.95
    privileged = {name: run["privileged"] for (_, name, _), run in runs.items()}
    assert privileged == {"bayes": True, "ideal": True, "classmates": True, "correct": False}


@pytest.mark.parametrize("probes", [0, 3])
def test_the_prompt_in_full(hard_suite, probes):
    misstep("export", "prompts", hard_suite, "--out", "prompts.jsonl", "--probes", probes)
    first = read_lines("prompts.jsonl")[0]
    assert_matches_snapshot(f"subtraction-{probes}-probes.md", first["prompt"])
    assert [tool["name"] for tool in first["tools"]] == ["probe"] * bool(probes)
