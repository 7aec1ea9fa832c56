"""A programming task, its key, and the suite's private extract of the course."""

from misstep.core.records import Identified, Record
from misstep.courses.records import Comparison, CourseRules, Language, PublicProblem, Test
from misstep.judge.outcomes import Judgement, Outcome, Signature, Verdict

EXTRACT_RULES = "private/course.jsonl"
EXTRACT_PROBLEMS = "private/problems.jsonl"
EXTRACT_WORK = "private/submissions.jsonl"

HISTORY_LENGTH = 3


class TopicRecord(Record):
    """A student's earlier work on one topic: the mean share of tests passed, and the share of problems solved."""

    topic: str
    pass_rate: float
    solved_rate: float
    problems: int | None = None
    submissions: int | None = None


class Failure(Record):
    test: Test
    outcome: Outcome


class PastAttempt(Record):
    """An earlier submission, as a predictor sees it."""

    problem_id: str
    name: str
    topic: str
    statement: str
    source: str
    passed_all: bool
    first_failure: Failure | None


class Task(Identified):
    kind: str
    language: Language
    flags: tuple[str, ...]
    compare: Comparison
    profile: tuple[TopicRecord, ...]
    history: tuple[PastAttempt, ...]
    problem: PublicProblem


class Key(Identified):
    """`floor` is what the `classmates` baseline scores on the task, where that is known beforehand."""

    problem_id: str
    student: str
    submission_id: str | None = None
    history_ids: tuple[str, ...] = ()
    swapped_history_ids: tuple[str, ...] = ()
    swapped_profile: tuple[TopicRecord, ...] = ()
    floor: float | None = None


class Work(Identified):
    """A judged submission. An unstable outcome is None. `moment` ranks it among its student's."""

    student_id: str
    problem_id: str
    moment: int
    source: str
    outcomes: tuple[Outcome | None, ...]

    @property
    def passed_all(self) -> bool:
        return {outcome and outcome.verdict for outcome in self.outcomes} == {Verdict.PASSED}

    @property
    def only_failure(self) -> int | None:
        """The place of the one test that it fails, if it surely passes all the others."""
        places = [place for place, got in enumerate(self.outcomes) if not got or got.verdict is not Verdict.PASSED]
        return places[0] if len(places) == 1 < len(self.outcomes) and self.outcomes[places[0]] else None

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
            problem_id=problem.id,
            name=problem.name,
            topic=problem.topic,
            statement=problem.statement,
            source=self.source,
            passed_all=self.passed_all,
            first_failure=next(failures, None),
        )


def stable_outcomes(judgement: Judgement) -> tuple[Outcome | None, ...]:
    """Only what every judging would repeat, so that the same course and seed give the same suite."""
    return tuple(
        None if not stable else outcome if outcome.verdict is Verdict.WRONG_OUTPUT else Outcome(verdict=outcome.verdict)
        for outcome, stable in zip(
            judgement.outcomes, judgement.stable or [True] * len(judgement.outcomes), strict=True
        )
    )
