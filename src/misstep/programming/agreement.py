"""Holds the judge's verdicts against the course's own record of passes."""

from collections import Counter
from collections.abc import Sequence

from scipy.special import bdtr

from misstep.core.errors import BadInput
from misstep.core.suite import Agreement
from misstep.courses.course import Course
from misstep.judge.outcomes import Verdict
from misstep.programming.timelines import Attempt

MIN_AGREEMENT = 0.9
_BY_CHANCE = 0.05


def disagrees(attempt: Attempt) -> bool:
    return attempt.judgement is not None and attempt.passes != attempt.judgement.passes


def measure(attempts: Sequence[Attempt]) -> Agreement | None:
    checked = [attempt for attempt in attempts if attempt.judgement and attempt.recorded]
    return Agreement(checked=len(checked), agreed=sum(not disagrees(a) for a in checked)) if checked else None


def is_hopeless(attempts: Sequence[Attempt]) -> bool:
    """Whether so many disagree already that judging the rest of a large course would be wasted."""
    so_far = measure(attempts)
    return so_far is not None and so_far.checked >= 100 and so_far.agreed < so_far.checked / 2


def require_agreement(attempts: Sequence[Attempt], what: str, course: Course, *, sampled: bool) -> None:
    """A `sampled` few must fall short by more than chance, or one odd program would condemn a sound course."""
    agreement = measure(attempts)
    if agreement is None or agreement.agreed >= MIN_AGREEMENT * agreement.checked:
        return
    if sampled and bdtr(agreement.agreed, agreement.checked, MIN_AGREEMENT) > _BY_CHANCE:
        return
    causes = [(_cause(attempt, course), attempt) for attempt in attempts if disagrees(attempt)]
    [(cause, count)] = Counter(cause for cause, _ in causes).most_common(1)
    example = next(attempt for its_cause, attempt in causes if its_cause == cause)
    assert example.judgement
    found = example.judgement.compiler_error or f"{example.judgement.passes} here, {example.passes} on record"
    raise BadInput(
        f"only {agreement.agreed:,} of {agreement.checked:,} {what} pass the same tests here as in the course's "
        f"record, and {MIN_AGREEMENT:.0%} must. Likely cause, in {count:,} of them: {cause} "
        f'("{example.id}": {found}). '
        "To go on without the targets that disagree, pass --accept-disagreement."
    )


def _cause(attempt: Attempt, course: Course) -> str:
    assert attempt.judgement
    tests = course.problems[attempt.problem_id].tests
    results = zip(tests, attempt.judgement.outcomes, attempt.passes, strict=False)
    test, outcome = next((t, o) for t, o, digit in results if (o.verdict is Verdict.PASSED) != (digit == "1"))
    match outcome.verdict:
        case Verdict.DID_NOT_COMPILE:
            return "they do not compile here, so check the flags and language in course.toml"
        case Verdict.TIMED_OUT:
            return "they run out of time here, so check cpu_seconds and the optimisation flags in course.toml"
        case Verdict.CRASHED:
            return "they crash or exit with a status other than 0 here, so check the flags in course.toml"
        case Verdict.PASSED if outcome.stdout != test.expected_output:
            return 'the course seems to count white space, so try the comparison compare = "exact" in course.toml'
        case Verdict.PASSED:
            return "they pass tests here that they failed there, so the course may use stricter flags or other tests"
        case _ if outcome.stdout.strip() == test.expected_output.strip():
            return 'they differ only in outer white space, so try the comparison compare = "trimmed" in course.toml'
        case _ if outcome.stdout.split() == test.expected_output.split():
            return "they differ only in inner white space or line ends, so the course's comparison is looser than ours"
        case _:
            return "they print something else here, so check the tests, the comparison and the flags"
