import json
from pathlib import Path

import pytest

import misstep as api
from misstep.subtraction import populations

from support import reference
from support.cli import means, misstep, read_lines, refusal, report

RULE = {"components": [["write_bottom", "high"], ["borrow_skip", "ones"]]}
QUESTIONS = [(432, 178), (305, 107), (246, 63), (4005, 1237), (5432, 2678), (9876, 1234)]


def write_task(id, rule, observed=((203, 106), (167, 56)), questions=QUESTIONS, change=lambda task, key: None):
    named = {f"Q{number:02}": pair for number, pair in enumerate(questions, 1)}
    task = {
        "id": id,
        "task": "Predict.",
        "instructions": "Submit.",
        "observations": [{"a": a, "b": b, "student_answer": reference.work(rule, a, b)[0]} for a, b in observed],
        "test_questions": [{"id": name, "a": a, "b": b} for name, (a, b) in named.items()],
    }
    answers = {
        name: {
            "answer": reference.work(rule, a, b)[0],
            "student_is_wrong": reference.work(rule, a, b)[0] != a - b,
            "domain": "familiar" if a < 1000 else "transfer",
        }
        for name, (a, b) in named.items()
    }
    ceiling = {"consistent_hypotheses": 9, "ideal_b0": 0.55, "ideal_b3_greedy": 1.0}
    key = {"id": id, "rule": rule, "test_answers": answers, "ceiling": ceiling}
    change(task, key)
    for folder, record in ("public", task), ("private", key):
        Path("cases", folder).mkdir(parents=True, exist_ok=True)
        Path("cases", folder, f"{id}.json").write_text(json.dumps(record, indent=2), encoding="utf-8-sig")


def test_tasks_keys_and_submissions_load_and_are_graded():
    write_task("H001", RULE)
    write_task("H002", {"components": [["write_zero", "any"]] * 2})
    assert "2 tasks of subtraction-hard" in misstep("import", "behavior-probe", "cases", "--out", "suite").stdout
    # The published answers of this student, but for a miss on the fourth. The second task's file is malformed.
    entries = [
        {"id": f"Q0{n}", "answer": x, "confidence": 0.9} for n, x in enumerate([164, 108, 183, 0, 3664, 8642], 1)
    ]
    Path("submissions").mkdir()
    Path("submissions/H001.json").write_text(json.dumps({"predictions": entries}))
    Path("submissions/h002.json").write_text(json.dumps({"predictions": entries[1:]}))
    assert "knowing the student" in misstep("grade", "suite", "submissions").stdout
    [run] = report()
    assert (run["invalid"], run["ceiling"]["score"]) == (1, 1)
    assert means(run)["error_accuracy"] == 0.75 / 2
    assert means(run)["brier"] == pytest.approx(((3 * 0.01 + 0.81) / 4 + 1) / 2)
    misstep("export", "prompts", "suite", "--out", "prompts.jsonl")
    assert '{"predictions"' in read_lines("prompts.jsonl")[0]["prompt"]
    assert [scores.headline.mean for scores in api.run("suite", ["bayes", "ideal"], probes=10)] == [1, 1]


@pytest.mark.parametrize("kind", ["easy", "hard"])
def test_the_published_tasks_load_with_a_key_that_fits_them(data, kind):
    for record in read_lines(data / "subtraction/published.jsonl"):
        if record["kind"] == kind and "questions" in record:
            rules = getattr(populations, kind)().rules
            rule = next(r for r in rules if all(reference.work(r, a, b)[0] == x for a, b, x in record["examples"]))
            write_task(record["id"], rule, [example[:2] for example in record["examples"]], record["questions"])
    suite = api.import_behavior_probe("cases", "suite")
    assert (suite.header.kind, suite.header.size) == (f"subtraction-{kind}", 6 if kind == "easy" else 10)
    assert api.run(suite, "ideal", probes=10)[0].headline.mean > 0.99


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda task, key: task.update(id="../H001"), "the id must be"),
        (lambda task, key: key.update(id="H009"), 'is the key of "H009"'),
        (lambda task, key: key.update(rule={"components": [["carry", "any"]]}), "none of Behavior-Probe's"),
        (lambda task, key: key.update(rule={"components": []}), "none of Behavior-Probe's"),
        (lambda task, key: key.update(rule={"bug": "write_zero", "scope": "any"}), "worked answers"),
        (lambda task, key: key["test_answers"]["Q02"].update(answer=1), "entry for Q02"),
        (lambda task, key: key["test_answers"].pop("Q03"), "entry for Q03"),
        (lambda task, key: task["test_questions"][0].update(b=999), "432 - 999 is outside"),
        (lambda task, key: task["test_questions"][0].update(a=10**30), "is outside"),
        (lambda task, key: task["test_questions"][0].update(id="Q02"), "the same id"),
        (lambda task, key: (task.update(test_questions=[]), key.update(test_answers={})), "nothing to score"),
        (lambda task, key: task.pop("observations"), '"observations" is missing'),
    ],
)
def test_files_that_do_not_agree_are_refused(change, message):
    write_task("H001", RULE, change=change)
    with pytest.raises(api.BadInput, match=message):
        api.import_behavior_probe("cases", "suite")
    assert not Path("suite").exists()


def test_a_wrong_folder_a_mixed_one_and_a_missing_key_are_refused():
    assert "has no public/*.json" in refusal("import", "behavior-probe", "cases", "--out", "suite")
    write_task("H001", RULE)
    write_task("S001", {"bug": "zero_bridge", "scope": "any"})
    assert "easy and hard tasks are mixed" in refusal("import", "behavior-probe", "cases", "--out", "suite")
    Path("cases/private/H001.json").unlink()
    assert "H001.json is missing" in refusal("import", "behavior-probe", "cases", "--out", "suite")
