"""A programming task, its key, and the suite's private extract of the course."""

from misstep.core.records import Identified, Record
from misstep.courses.records import Comparison, CourseRules, Language, PublicProblem, Test
from misstep.judge.outcomes import Judgement, Outcome, Signature, Verdict

EXTRACT_RULES = "private/course.jsonl"
EXTRACT_PROBLEMS = "private/problems.jsonl"
EXTRACT_MISTAKES = "private/submissions.jsonl"

HISTORY_LENGTH = 3


class TopicRecord(Record):
    """A student's earlier work on one topic. `pass_rate` is the mean share of tests passed, by submission."""

    topic: str
    problems: int
    solved: int
    submissions: int
    pass_rate: float


class Failure(Record):
    test: Test
    outcome: Outcome


class PastAttempt(Record):
    """An earlier wrong submission, as a predictor sees it."""

    name: str
    topic: str
    statement: str
    source: str
    first_failure: Failure | None


class Task(Identified):
    language: Language
    flags: tuple[str, ...]
    compare: Comparison
    profile: tuple[TopicRecord, ...]
    history: tuple[PastAttempt, ...]
    problem: PublicProblem


class Key(Identified):
    """`floor` is what the `classmates` baseline scores on the task."""

    submission_id: str
    history_ids: tuple[str, ...]
    swapped_history_ids: tuple[str, ...]
    swapped_profile: tuple[TopicRecord, ...]
    student: str
    floor: float


class Mistake(Identified):
    """A student's first attempt at a problem that compiles and fails. An unstable outcome is None."""

    student_id: str
    problem_id: str
    source: str
    outcomes: tuple[Outcome | None, ...]

    def errors(self, rules: CourseRules) -> dict[int, Signature]:
        """The items that error accuracy counts, by the test's place."""
        return {
            place: outcome.signature(rules)
            for place, outcome in enumerate(self.outcomes)
            if outcome and outcome.failed_at_run_time
        }

    def shown(self, problem: PublicProblem) -> PastAttempt:
        results = zip(problem.tests, self.outcomes, strict=True)
        failures = (Failure(test=test, outcome=got) for test, got in results if got and got.failed_at_run_time)
        return PastAttempt(
            name=problem.name,
            topic=problem.topic,
            statement=problem.statement,
            source=self.source,
            first_failure=next(failures, None),
        )


def stable_outcomes(judgement: Judgement) -> tuple[Outcome | None, ...]:
    """Only what every judging would repeat, so that the same course and seed give the same suite."""
    return tuple(
        None if not stable else outcome if outcome.verdict is Verdict.WRONG_OUTPUT else Outcome(verdict=outcome.verdict)
        for outcome, stable in zip(judgement.outcomes, judgement.stable or (), strict=False)
    )
