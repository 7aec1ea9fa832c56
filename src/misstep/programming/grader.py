"""Compares what a predicted program does with what the student's did."""

from collections.abc import Callable, Sequence
from statistics import fmean

from misstep.core.records import HEADLINE, Grade, Metric
from misstep.core.text import MAX_REPLY_CHARS
from misstep.courses.records import CourseRules, PublicProblem
from misstep.judge.outcomes import Judgement, Outcome, Verdict
from misstep.programming.extraction import extract_code
from misstep.programming.records import Mistake

METRICS = (
    Metric(name=HEADLINE, title="error accuracy"),
    Metric(name="pass_agreement", title="pass agreement"),
    Metric(name="compiles", title="compiles"),
)


def error_accuracy(predicted: Sequence[Outcome | None], target: Mistake, rules: CourseRules) -> float:
    """Of the tests that the student fails stably, the share failed in just the same way. Higher is better."""
    signatures = [outcome and outcome.signature(rules) for outcome in predicted]
    return fmean(signatures[place] == error for place, error in target.errors(rules).items())


def pass_agreement(predicted: Sequence[Outcome], target: Mistake) -> float:
    """Of the student's stable tests, the share that both pass or both fail. Not compiling agrees with nothing."""
    pairs = [
        (ours.verdict, theirs.verdict)
        for ours, theirs in zip(predicted, target.outcomes, strict=True)
        if theirs and theirs.verdict is not Verdict.DID_NOT_COMPILE
    ]
    return fmean(
        ours is not Verdict.DID_NOT_COMPILE and (ours is Verdict.PASSED) == (theirs is Verdict.PASSED)
        for ours, theirs in pairs
    )


def grade(
    reply: str, target: Mistake, problem: PublicProblem, rules: CourseRules, judge: Callable[[str], Judgement]
) -> Grade:
    if len(reply) > MAX_REPLY_CHARS:
        return _rejected(f"the reply is longer than {MAX_REPLY_CHARS:,} characters")
    code = extract_code(reply, whole_program=problem.template is None)
    if code is None:
        return _rejected("the reply holds no code")
    judgement = judge(code)
    metrics = {
        HEADLINE: error_accuracy(judgement.outcomes, target, rules),
        "pass_agreement": pass_agreement(judgement.outcomes, target),
        "compiles": float(judgement.compiles),
    }
    return Grade(metrics=metrics, detail=judgement.model_dump(mode="json", exclude={"stable"}))


def _rejected(reason: str) -> Grade:
    return Grade(metrics={metric.name: 0.0 for metric in METRICS}, invalid=reason)
