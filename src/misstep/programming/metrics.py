"""The programming metrics. Each is a share, a task's value is resampled by student, and higher is better.

Whether a metric applies to a task depends on the student's work alone, so no failure can raise a mean.
The two pass rates and `runtime_ratio` only describe.
"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from misstep.core.records import HEADLINE, Metric
from misstep.core.text import as_bytes
from misstep.courses.records import CourseRules, PublicProblem, Test
from misstep.judge.outcomes import Judgement, Outcome, Signature, Verdict
from misstep.programming.kinds import CODE_EFFICIENCY, CORRECT_CODE, EDGE_CASE, STUDENT_CODING, STUDENT_MISTAKE
from misstep.programming.records import Work


def _metric(name: str, title: str = "", *, in_table: bool = True, percent: bool = True, share: bool = True) -> Metric:
    return Metric(name=name, title=title or name.replace("_", " "), in_table=in_table, percent=percent, share=share)


_COMPILES = _metric("compiles")
_SIMILARITIES = (
    _metric("ast_similarity", "AST", percent=False),
    _metric("asm_similarity", "assembly", percent=False, in_table=False),
)
_OF_AN_ATTEMPT = (
    _metric(HEADLINE),
    _metric("error_accuracy_whitespace", "on white space errors", in_table=False),
    _metric("error_accuracy_content", "on content errors", in_table=False),
    _metric("error_accuracy_crash", "on crashes and time-outs", in_table=False),
    _metric("pass_agreement"),
    _metric("balanced_pass_agreement", in_table=False),
    _metric("exact_pass_agreement", in_table=False),
    _metric("pass_rate", in_table=False),
    _metric("student_pass_rate", "student's pass rate", in_table=False),
    _COMPILES,
    *_SIMILARITIES,
)
CODEBERT = _metric("codebert_similarity", "CodeBERT", percent=False)
METRICS = {
    STUDENT_MISTAKE: _OF_AN_ATTEMPT,
    STUDENT_CODING: _OF_AN_ATTEMPT,
    EDGE_CASE: (_metric(HEADLINE),),
    CORRECT_CODE: (_metric("pass_rate"), _metric("solved"), _COMPILES),
    CODE_EFFICIENCY: (
        _metric("efficiency_alignment"),
        _metric("runtime_ratio", percent=False, share=False),
        _metric("pass_rate", in_table=False),
        _metric("solved"),
        _COMPILES,
        *_SIMILARITIES,
    ),
}


def correctness(predicted: Judgement) -> dict[str, float]:
    passes = predicted.passes
    return {
        "pass_rate": passes.count("1") / len(passes),
        "solved": float("0" not in passes),
        "compiles": float(predicted.compiles),
    }


def error_accuracies(
    predicted: Sequence[Outcome], target: Work, problem: PublicProblem, rules: CourseRules
) -> dict[str, float]:
    """Of the tests that the student fails stably, the share failed in just the same way; also by kind of error."""
    hits: dict[str, list[bool]] = defaultdict(list)
    for place, error in target.errors(rules).items():
        for name in HEADLINE, f"{HEADLINE}_{kind_of_error(error, problem.tests[place])}":
            hits[name].append(predicted[place].signature(rules) == error)
    return {name: fmean(values) for name, values in hits.items()}


def kind_of_error(error: Signature, test: Test) -> str:
    verdict, output = error
    if verdict is not Verdict.WRONG_OUTPUT:
        return "crash"
    return "whitespace" if same_but_for_space(output, as_bytes(test.expected_output)) else "content"


def same_but_for_space(output: bytes, expected: bytes) -> bool:
    return b"".join(output.split()) == b"".join(expected.split())


def pass_agreements(predicted: Sequence[Outcome], target: Work) -> dict[str, float]:
    """Over the student's stable tests. A prediction that does not compile agrees with nothing.

    The balanced one weighs passes and failures alike, so it needs a student who has both.
    """
    agrees: dict[bool, list[bool]] = defaultdict(list)
    for ours, theirs in zip(predicted, target.outcomes, strict=True):
        if theirs and theirs.verdict is not Verdict.DID_NOT_COMPILE:
            passed = theirs.verdict is Verdict.PASSED
            agrees[passed].append(ours.verdict is Verdict.PASSED if passed else ours.failed_at_run_time)
    every = [agreed for side in agrees.values() for agreed in side]
    if not every:
        return {}
    balanced = {"balanced_pass_agreement": fmean(map(fmean, agrees.values()))} if len(agrees) == 2 else {}
    return balanced | {
        "pass_agreement": fmean(every),
        "exact_pass_agreement": float(all(every)),
        "student_pass_rate": len(agrees[True]) / len(every),
    }
