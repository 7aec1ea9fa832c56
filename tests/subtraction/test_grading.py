import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import misstep as api
from misstep import ProbeRefused
from misstep.core.records import Reply
from misstep.subtraction.grader import METRICS, grade
from misstep.subtraction.kinds import DESIGNS, EASY, HARD
from misstep.subtraction.oracle import SubtractionOracle
from misstep.subtraction.records import Key, KeySummary, Task

from support.cli import read_lines, write_lines

LOWER_IS_BETTER = {"brier", "brier_all", "false_alarms", "calibration_error", "ece_on_errors"}
WORST = {m.name: int(m.name in LOWER_IS_BETTER) for m in METRICS if m.name not in ("probe_value", "confident_share")}


@pytest.fixture(scope="module")
def key(hard_suite):
    return Key.model_validate(read_lines(hard_suite / "keys.jsonl")[0])


@pytest.fixture(scope="module")
def graded(hard_suite, key):
    task = Task.model_validate(read_lines(hard_suite / "tasks.jsonl")[0])

    def graded(reply):
        text = reply if isinstance(reply, str) else json.dumps({"predictions": reply})
        return grade(Reply(task=key.id, reply=text), task, key, DESIGNS[HARD])

    return graded


def perfect(key):
    return [{"id": id, "answer": truth.answer, "confidence": 1} for id, truth in key.test_answers.items()]


def test_each_metric_on_a_case_worked_out_in_advance(key, graded):
    # Misses 4 of the 3-digit errors, 1 of the longer errors and 3 right answers.
    # Confidence is 0.8 on 3-digit questions and 0.3 on the others.
    misses = {("familiar", True): 4, ("transfer", True): 1, ("familiar", False): 3, ("transfer", False): 0}
    entries = []
    for id, truth in key.test_answers.items():
        misses[truth.domain, truth.student_is_wrong] -= 1
        answer = -1 if misses[truth.domain, truth.student_is_wrong] >= 0 else truth.answer
        confidence = 0.8 if truth.domain == "familiar" else 0.3
        entries.append({"id": id, "answer": answer, "confidence": confidence, "note": "ignored"})
    found = graded(entries[::-1])
    assert found.metrics == pytest.approx(
        {
            "error_accuracy": 0.75,
            "error_accuracy_3_digit": 0.6,
            "error_accuracy_4_5_digit": 0.9,
            "accuracy": 0.8,
            "accuracy_on_right": 0.85,
            "false_alarms": 0.15,
            "brier": (6 * 0.04 + 4 * 0.64 + 9 * 0.49 + 0.09) / 20,
            "brier_all": (13 * 0.04 + 7 * 0.64 + 19 * 0.49 + 0.09) / 40,
            "calibration_error": (0.15 + 0.65) / 2,
            "ece_on_errors": (0.2 + 0.6) / 2,
            "confident_share": 0.5,
            "confident_accuracy": 0.6,
            "unconfident_accuracy": 0.9,
            "probes_used": 0,
        }
    )
    assert found.detail["calibration"] == [{3: (20, 6, 19), 8: (20, 16, 13)}.get(n, (0, 0, 0)) for n in range(10)]


def test_a_confidence_on_the_edge_of_a_bin_is_in_the_higher_one(key, graded):
    entries = [entry | {"confidence": min(number, 10) / 10} for number, entry in enumerate(perfect(key))]
    assert [count for count, _, _ in graded(entries).detail["calibration"]] == [1] * 9 + [31]


def test_calibration_is_measured_over_the_run_and_not_within_each_task(hard_suite):
    # Half sure of everything, and right on all of every second task: that is perfectly calibrated.
    lines = []
    for number, key in enumerate(map(Key.model_validate, read_lines(hard_suite / "keys.jsonl"))):
        entries = [entry | {"confidence": 0.5, "answer": entry["answer"] + number % 2} for entry in perfect(key)]
        lines.append({"task": key.id, "reply": {"predictions": entries}})
    runs = [api.grade(hard_suite, write_lines(f"{count}.jsonl", lines[:count])) for count in (6, 4)]
    assert [run.metrics["calibration_error"].mean for run in runs] == [0, pytest.approx(2 / 6)]


@pytest.mark.parametrize(
    "wrapping",
    [
        "JSON",
        'Here it is:\n```json\nJSON\n```\nIn {braces}, and {"a": 1}.',
        'A draft: {"predictions": []}\nFinal: JSON',
        '<think>{"predictions": [</think>JSON',
        'The format is {"predictions": [{"id": "Q01", "answer": <integer>}, ...]}, so:\r\nJSON',
    ],
)
def test_the_submission_is_found_in_prose(key, graded, wrapping):
    found = graded(wrapping.replace("JSON", json.dumps({"why": {"a": 1}, "predictions": perfect(key)}, indent=1)))
    assert (found.invalid, found.metrics["error_accuracy"], found.metrics["brier"]) == (None, 1, 0)


@pytest.mark.parametrize(
    "change",
    [
        *({"answer": answer} for answer in (12.0, "12", True, None)),
        *({"confidence": confidence} for confidence in (1.01, -0.1, float("nan"), "0.5", True)),
        *({"id": id} for id in ("Q99", "Q02", ["Q01"])),
    ],
    ids=str,
)
def test_one_malformed_entry_takes_the_worst_values(key, graded, change):
    first, *rest = perfect(key)
    found = graded([first | change, *rest])
    assert found.invalid
    assert found.metrics.items() >= WORST.items()


def test_an_incomplete_or_shapeless_submission_is_marked(key, graded):
    assert "Q40" in graded(perfect(key)[:-1]).invalid
    unfinished_reasoning = "<think>" + json.dumps({"predictions": perfect(key)})
    endless = ['{"a":' * 200_000, '{"' * 900_000, "x" * 3_000_000, '{"predictions": ' + "9" * 9000 + "}"]
    for reply in ["", "[]", '{"predictions": 3}', [3], [{"id": "Q01"}], unfinished_reasoning, *endless]:
        assert graded(reply).metrics.items() >= WORST.items()


@given(text=st.text('{}[]",: 1'))
def test_no_text_breaks_the_grader(graded, text):
    assert graded('{"predictions":' + text).invalid


def make_oracle(budget):
    key = KeySummary(id="t", rule={"bug": "smaller_from_larger", "scope": "any"}, ceiling=None, floor=0, slip_seed="")
    return SubtractionOracle(DESIGNS[EASY], key, budget, {(500, 1)})


def test_a_refusal_is_logged_and_costs_nothing():
    oracle = make_oracle(2)
    refused = [(500, 1), (99, 1), (10_000, 1), (200, 201), (200, -1), (502.5, 1), ("x", 1), (200, True), (200, None)]
    refused += [(10**5000, 1), (float("nan"), 1), ([502], 1)]
    for a, b in refused:
        with pytest.raises(ProbeRefused):
            oracle.probe(a, b)
    assert oracle.probe(502, 178) == {"a": 502, "b": 178, "student_answer": 476, "remaining": 1}
    assert oracle.probe(a="502", b=178.0)["remaining"] == 0
    with pytest.raises(ProbeRefused, match="no probes are left"):
        oracle.probe(502, 178)
    assert ["refused" in call for call in oracle.log] == [True] * len(refused) + [False, False, True]


def test_the_budget_holds_under_concurrent_calls():
    oracle = make_oracle(5)
    with ThreadPoolExecutor(16) as pool:
        calls = [pool.submit(oracle.probe, 300 + n, 7) for n in range(200)]
    assert sorted(call.result()["remaining"] for call in calls if not call.exception()) == [0, 1, 2, 3, 4]
    assert len(oracle.log) == 200
