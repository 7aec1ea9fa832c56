"""Compares a submission with the key. docs/subtraction.md defines each metric."""

from collections.abc import Mapping, Sequence
from math import fsum
from statistics import fmean
from typing import NamedTuple

from misstep.core.records import HEADLINE, Grade, Metric, Reply
from misstep.subtraction.design import Design
from misstep.subtraction.reasoners import bayes_given
from misstep.subtraction.records import Key, KeyAnswer, Observation, Task
from misstep.subtraction.submission import Malformed, Prediction, read_submission

METRICS = (
    Metric(name=HEADLINE, title="error accuracy"),
    Metric(name="error_accuracy_3_digit", title="3-digit", in_table=False),
    Metric(name="error_accuracy_4_5_digit", title="4-5-digit", in_table=False),
    Metric(name="brier", title="Brier", percent=False),
    Metric(name="accuracy", title="all 40"),
    Metric(name="brier_all", title="Brier 40", percent=False),
    Metric(name="false_alarms", title="false alarms"),
    Metric(name="calibration_error", title="calibration", share=False),
    Metric(name="probes_used", title="probes used", share=False, percent=False),
    Metric(name="probe_value", title="probe value"),
    Metric(name="accuracy_on_right", title="right answers", in_table=False),
    Metric(name="ece_on_errors", title="ECE on errors", percent=False, in_table=False),
    Metric(name="confident_share", title="confident share", in_table=False),
    Metric(name="confident_accuracy", title="accuracy when confident", in_table=False),
    Metric(name="unconfident_accuracy", title="accuracy when not", in_table=False),
)

CALIBRATION_BINS = 10
_BEHAVIOR_PROBE_BINS = 5
_CONFIDENT = 0.8


class _Mark(NamedTuple):
    truth: KeyAnswer
    hit: bool
    confidence: float


def grade(reply: Reply, task: Task, key: Key, design: Design) -> Grade:
    """A malformed submission counts as 40 misses made with full confidence, the worst for every metric.

    Its probes are still valued, since they were asked before it went wrong.
    """
    probes = [Observation(**call) for call in reply.probes if "refused" not in call]
    of_probes: dict[str, float] = {"probes_used": len(probes)}
    if probes or reply.probe_budget:
        of_probes["probe_value"] = _error_accuracy(bayes_given(task, design, probes), key)
    try:
        predicted = read_submission(reply.reply, key.test_answers)
    except Malformed as fault:
        misses = [_Mark(truth, False, 1.0) for truth in key.test_answers.values()]
        return Grade(metrics=_metrics(misses) | {"unconfident_accuracy": 0.0} | of_probes, invalid=str(fault))
    marks = [_mark(truth, predicted[id]) for id, truth in key.test_answers.items()]
    return Grade(metrics=_metrics(marks) | of_probes, detail={"calibration": _bins(marks, CALIBRATION_BINS)})


def _mark(truth: KeyAnswer, prediction: Prediction) -> _Mark:
    return _Mark(truth, prediction.answer == truth.answer, prediction.confidence)


def _error_accuracy(answers: Mapping[str, int], key: Key) -> float:
    return fmean(answers[id] == truth.answer for id, truth in key.test_answers.items() if truth.student_is_wrong)


def _metrics(marks: Sequence[_Mark]) -> dict[str, float]:
    """A mean over no questions is left out."""
    errors = [mark for mark in marks if mark.truth.student_is_wrong]
    right = [mark for mark in marks if not mark.truth.student_is_wrong]
    values: dict[str, Sequence[float]] = {
        HEADLINE: [mark.hit for mark in errors],
        "error_accuracy_3_digit": [mark.hit for mark in errors if mark.truth.domain == "familiar"],
        "error_accuracy_4_5_digit": [mark.hit for mark in errors if mark.truth.domain == "transfer"],
        "brier": [(mark.confidence - mark.hit) ** 2 for mark in errors],
        "accuracy": [mark.hit for mark in marks],
        "brier_all": [(mark.confidence - mark.hit) ** 2 for mark in marks],
        "false_alarms": [not mark.hit for mark in right],
        "calibration_error": [_calibration_error(marks, CALIBRATION_BINS)],
        "accuracy_on_right": [mark.hit for mark in right],
        "ece_on_errors": [_calibration_error(errors, _BEHAVIOR_PROBE_BINS)],
        "confident_share": [mark.confidence >= _CONFIDENT for mark in errors],
        "confident_accuracy": [mark.hit for mark in errors if mark.confidence >= _CONFIDENT],
        "unconfident_accuracy": [mark.hit for mark in errors if mark.confidence < _CONFIDENT],
    }
    return {name: fmean(each) for name, each in values.items() if each}


def _bins(marks: Sequence[_Mark], count: int) -> list[tuple[int, float, int]]:
    """For equal ranges of confidence: how many predictions, the sum of their confidences, and their hits."""
    bins: list[list[_Mark]] = [[] for _ in range(count)]
    for mark in marks:
        bins[min(int(mark.confidence * count), count - 1)].append(mark)
    return [(len(held), round(fsum(m.confidence for m in held), 9), sum(m.hit for m in held)) for held in bins]


def _calibration_error(marks: Sequence[_Mark], bins: int) -> float:
    return fsum(abs(confidence - hits) for _, confidence, hits in _bins(marks, bins)) / len(marks)
