"""Compares a submission with the key."""

from statistics import fmean

from misstep.core.records import HEADLINE, Grade, Metric, Reply
from misstep.subtraction.records import Key
from misstep.subtraction.submission import Malformed, read_submission

METRICS = (
    Metric(name=HEADLINE, title="error accuracy"),
    Metric(name="error_accuracy_3_digit", title="3-digit"),
    Metric(name="error_accuracy_4_5_digit", title="4-5-digit"),
    Metric(name="accuracy", title="all 40"),
    Metric(name="brier", title="Brier", percent=False),
    Metric(name="probes_used", title="probes used", share=False, percent=False),
)


def grade(reply: Reply, key: Key) -> Grade:
    """Error accuracy and Brier count only the questions that the student gets wrong, as in Behavior-Probe.

    Accuracies run from 0 to 1, and higher is better. Brier runs from 0 to 1, and lower is better.
    """
    used = {"probes_used": sum("refused" not in probe for probe in reply.probes)}
    try:
        predicted = read_submission(reply.reply, key.test_answers)
    except Malformed as fault:
        return Grade(metrics={metric.name: 0.0 for metric in METRICS} | {"brier": 1.0} | used, invalid=str(fault))
    hit = {id: predicted[id].answer == truth.answer for id, truth in key.test_answers.items()}
    errors = {id: truth.domain for id, truth in key.test_answers.items() if truth.student_is_wrong}
    metrics = {
        HEADLINE: fmean(hit[id] for id in errors),
        "error_accuracy_3_digit": fmean(hit[id] for id in errors if errors[id] == "familiar"),
        "error_accuracy_4_5_digit": fmean(hit[id] for id in errors if errors[id] == "transfer"),
        "accuracy": fmean(hit.values()),
        "brier": fmean((predicted[id].confidence - hit[id]) ** 2 for id in errors),
    }
    return Grade(metrics=metrics | used)
