"""Puts each student's submissions in order, and judges them until their mistakes are known."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from misstep.core.errors import BadInput
from misstep.core.parallel import map_in_order
from misstep.core.progress import Progress
from misstep.courses.course import Course
from misstep.courses.records import Problem, Submission
from misstep.judge.judge import Judge
from misstep.judge.outcomes import Judgement
from misstep.programming.records import Mistake, TopicRecord, stable_outcomes


class Attempt(NamedTuple):
    """`moment` ranks it among its student's submissions; equal means simultaneous."""

    moment: int
    submission: Submission
    judgement: Judgement | None = None
    is_first_mistake: bool = False

    @property
    def passes(self) -> str:
        """By the course's record where there is one."""
        return self.submission.passes or (self.judgement.passes if self.judgement else "")

    def as_mistake(self) -> Mistake:
        assert self.judgement
        work = self.submission
        return Mistake(
            id=work.id,
            student_id=work.student_id,
            problem_id=work.problem_id,
            source=work.source,
            outcomes=stable_outcomes(self.judgement),
        )


@dataclass(frozen=True)
class Timeline:
    student_id: str
    attempts: Sequence[Attempt]

    def first_mistakes(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.is_first_mistake]

    def profile(self, problems: Mapping[str, Problem], before: int) -> tuple[TopicRecord, ...]:
        by_topic: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in self.attempts:
            if attempt.moment < before:
                by_topic[problems[attempt.submission.problem_id].topic].append(attempt)
        return tuple(
            TopicRecord(
                topic=topic,
                problems=len({attempt.submission.problem_id for attempt in work}),
                solved=len({attempt.submission.problem_id for attempt in work if "0" not in attempt.passes}),
                submissions=len(work),
                pass_rate=round(fmean(attempt.passes.count("1") / len(attempt.passes) for attempt in work), 4),
            )
            for topic, work in by_topic.items()
        )


def read_timelines(course: Course) -> list[Timeline]:
    by_student: dict[str, list[Submission]] = defaultdict(list)
    ids: set[str] = set()
    for submission in course.submissions():
        if submission.id in ids:
            raise BadInput(f'{course.submissions_file}: the id "{submission.id}" is used twice.')
        ids.add(submission.id)
        by_student[submission.student_id].append(submission)
    return [Timeline(student, _in_order(work, course)) for student, work in sorted(by_student.items())]


def _in_order(work: Sequence[Submission], course: Course) -> list[Attempt]:
    where = f'{course.submissions_file}: the submissions of student "{work[0].student_id}"'
    clock = next((c for c in ("submitted_at", "order") if all(getattr(s, c) is not None for s in work)), None)
    if clock is None:
        raise BadInput(f'{where} cannot be put in order. Give all of them "submitted_at", or all of them "order".')
    try:
        moments = {time: moment for moment, time in enumerate(sorted({getattr(s, clock) for s in work}))}
    except TypeError:
        raise BadInput(f"{where} have times both with and without a zone. Give all of them a zone, or none.") from None
    return _sorted(Attempt(moments[getattr(submission, clock)], submission) for submission in work)


def _sorted(attempts: Iterable[Attempt]) -> list[Attempt]:
    """Ids settle ties, shorter first so that 9 precedes 10, and the order of the file's lines never matters."""
    return sorted(attempts, key=lambda attempt: (attempt.moment, len(attempt.submission.id), attempt.submission.id))


def judge_timelines(
    timelines: Iterable[Timeline], course: Course, judge: Judge, progress: Progress
) -> Generator[Timeline, None, None]:
    """The same timelines, judged only as they are asked for."""

    def judge_series(series: Sequence[Attempt]) -> list[Attempt]:
        problem = course.problems[series[0].submission.problem_id]
        judged, found = [], False
        for attempt in series:
            if not found or attempt.submission.passes is None:
                judgement = judge.judge(problem, attempt.submission.source, check_stability=not found)
                is_first = judgement.compiles_and_fails and not found
                attempt, found = (
                    attempt._replace(judgement=judgement, is_first_mistake=is_first),
                    found or is_first,
                )
            judged.append(attempt)
        return judged

    every_series = (series for timeline in timelines for series in _by_problem(timeline))
    with closing(map_in_order(judge_series, every_series, judge.jobs)) as results:
        for student, group in groupby(results, key=lambda series: series[0].submission.student_id):
            attempts = _sorted(attempt for series in group for attempt in series)
            progress.advance(len(attempts))
            yield Timeline(student, attempts)


def _by_problem(timeline: Timeline) -> Iterable[list[Attempt]]:
    series: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in timeline.attempts:
        series[attempt.submission.problem_id].append(attempt)
    return series.values()
