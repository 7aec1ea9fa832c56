import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep import ProbeRefused
from misstep.core.records import Reply
from misstep.subtraction.grader import grade
from misstep.subtraction.oracle import SubtractionOracle
from misstep.subtraction.populations import student_of
from misstep.subtraction.records import Key

from support.cli import read_lines

WORST = {"error_accuracy": 0, "error_accuracy_3_digit": 0, "error_accuracy_4_5_digit": 0, "accuracy": 0, "brier": 1}


@pytest.fixture(scope="module")
def key(hard_suite):
    return Key.model_validate(read_lines(hard_suite / "keys.jsonl")[0])


def perfect(key):
    return [{"id": id, "answer": truth.answer, "confidence": 1} for id, truth in key.test_answers.items()]


def graded(key, reply):
    return grade(Reply(task=key.id, reply=reply if isinstance(reply, str) else json.dumps({"predictions": reply})), key)


def test_each_metric_on_a_case_worked_out_in_advance(key):
    # Misses 4 of the 3-digit errors, 1 of the longer errors and 3 right answers, all at confidence 0.8.
    misses = {("familiar", True): 4, ("transfer", True): 1, ("familiar", False): 3, ("transfer", False): 0}
    entries = []
    for id, truth in key.test_answers.items():
        misses[truth.domain, truth.student_is_wrong] -= 1
        missed = misses[truth.domain, truth.student_is_wrong] >= 0
        entries.append({"id": id, "answer": -1 if missed else truth.answer, "confidence": 0.8, "note": "ignored"})
    assert graded(key, entries[::-1]).metrics == pytest.approx(
        {
            "error_accuracy": 0.75,
            "error_accuracy_3_digit": 0.6,
            "error_accuracy_4_5_digit": 0.9,
            "accuracy": 0.8,
            "brier": (15 * 0.04 + 5 * 0.64) / 20,
            "probes_used": 0,
        }
    )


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
def test_the_submission_is_found_in_prose(key, wrapping):
    found = graded(key, wrapping.replace("JSON", json.dumps({"why": {"a": 1}, "predictions": perfect(key)}, indent=1)))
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
def test_one_malformed_entry_takes_the_worst_values(key, change):
    first, *rest = perfect(key)
    found = graded(key, [first | change, *rest])
    assert found.invalid
    assert found.metrics == WORST | {"probes_used": 0}


def test_an_incomplete_or_shapeless_submission_is_marked(key):
    assert "Q40" in graded(key, perfect(key)[:-1]).invalid
    unfinished_reasoning = "<think>" + json.dumps({"predictions": perfect(key)})
    endless = ['{"a":' * 200_000, '{"' * 900_000, "x" * 3_000_000, '{"predictions": ' + "9" * 9000 + "}"]
    for reply in ["", "[]", '{"predictions": 3}', [3], [{"id": "Q01"}], unfinished_reasoning, *endless]:
        assert graded(key, reply).metrics == WORST | {"probes_used": 0}


@given(text=st.text('{}[]",: 1'))
def test_no_text_breaks_the_grader(key, text):
    assert graded(key, '{"predictions":' + text).invalid


def make_oracle(budget):
    return SubtractionOracle(student_of({"bug": "smaller_from_larger", "scope": "any"}), budget, 9999, {(500, 1)})


def test_a_refusal_is_logged_and_costs_nothing():
    oracle = make_oracle(2)
    refused = [(500, 1), (99, 1), (10_000, 1), (200, 201), (200, -1), (502.5, 1), ("x", 1), (200, True), (200, None)]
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
