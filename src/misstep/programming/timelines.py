"""Each student's submissions in order, judged only as far as a question about them needs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from misstep.core.errors import BadInput
from misstep.courses.course import Course
from misstep.courses.log import Log
from misstep.courses.pseudonyms import Pseudonyms
from misstep.courses.records import Problem, Submission
from misstep.judge.judge import Judge
from misstep.judge.outcomes import Judgement
from misstep.programming.kinds import ATTEMPT, MISTAKE, Pick
from misstep.programming.records import HISTORY_LENGTH, TopicRecord, Work, stable_outcomes


@dataclass(slots=True, eq=False)
class Attempt:
    """`moment` ranks it among its student's submissions; equal means simultaneous."""

    id: str
    student_id: str
    problem_id: str
    moment: int
    row: int
    recorded: str | None
    passes: str
    """By the course's record where there is one, or else by the `judgement`. Empty if unknown."""
    judgement: Judgement | None = None
    work: Work | None = None

    @property
    def place(self) -> tuple[int, int, str]:
        """Ids settle ties, shorter first so that 9 precedes 10, and the order of the file's lines never matters."""
        return self.moment, len(self.id), self.id


@dataclass(frozen=True)
class Coursework:
    """`problems` may have fewer tests than the course's."""

    course: Course
    problems: Mapping[str, Problem]
    log: Log
    judge: Judge

    def source(self, attempt: Attempt) -> str:
        """Without names. This is also what is judged, so that no output holds one."""
        source, problem = self.log.at(attempt.row).source, self.course.problems[attempt.problem_id]
        return self._pseudonyms.applied(source, problem, attempt.student_id)

    @cached_property
    def _pseudonyms(self) -> Pseudonyms:
        return Pseudonyms(self.log.students)

    def judged(self, attempt: Attempt, *, check_stability: bool = False) -> Judgement:
        known = attempt.judgement
        if known is None or (check_stability and known.compiles_and_fails and not known.stable):
            problem, source = self.problems[attempt.problem_id], self.source(attempt)
            known = self.judge.judge(problem, source, check_stability=check_stability)
            attempt.judgement, attempt.passes = known, attempt.recorded or known.passes
        return known

    def as_work(self, attempt: Attempt) -> Work:
        attempt.work = attempt.work or Work(
            id=attempt.id,
            student_id=attempt.student_id,
            problem_id=attempt.problem_id,
            moment=attempt.moment,
            source=self.source(attempt),
            outcomes=stable_outcomes(self.judged(attempt, check_stability=True)),
        )
        return attempt.work


class Timeline:
    def __init__(self, student_id: str, coursework: Coursework) -> None:
        self.student_id = student_id
        self._coursework = coursework
        self.attempts = _in_order(student_id, coursework)
        self.series: dict[str, list[Attempt]] = {}
        for attempt in self.attempts:
            self.series.setdefault(attempt.problem_id, []).append(attempt)
        self.found: dict[tuple[Pick, str], Attempt | None] = {}

    def may_have(self, pick: Pick, problem_id: str) -> bool:
        """As far as is known without judging anything more."""
        if (pick, problem_id) in self.found:
            return self.found[pick, problem_id] is not None
        return any(a.recorded is None or pick.may_fit(a.recorded) for a in self.series.get(problem_id, ()))

    def first(self, pick: Pick, problem_id: str) -> Attempt | None:
        if (pick, problem_id) not in self.found:
            judged = self._coursework.judged
            # Where any failure ends the search, its stability is checked in the same build.
            ends = pick in (MISTAKE, ATTEMPT)
            found = next((a for a in self.series[problem_id] if pick.fits(judged(a, check_stability=ends))), None)
            if found:
                judged(found, check_stability=True)
            self.found[pick, problem_id] = found
        return self.found[pick, problem_id]

    def history(self, pick: Pick, target: Attempt) -> list[Attempt]:
        """The three latest picks at other problems that are strictly earlier than the target."""
        last_chances = {
            attempt.problem_id: attempt.place
            for attempt in self.attempts
            if attempt.moment < target.moment and attempt.problem_id != target.problem_id
        }
        latest: list[Attempt] = []
        for problem_id in sorted(last_chances, key=last_chances.__getitem__, reverse=True):
            if len(latest) == HISTORY_LENGTH and latest[0].place > last_chances[problem_id]:
                break
            found = self.first(pick, problem_id) if self.may_have(pick, problem_id) else None
            if found and found.moment < target.moment:
                latest = in_time([*latest, found])[-HISTORY_LENGTH:]
        return latest

    def profile(self, before: int) -> tuple[TopicRecord, ...]:
        by_topic: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in self.attempts:
            if attempt.moment < before:
                if not attempt.passes:
                    self._coursework.judged(attempt)
                by_topic[self._coursework.problems[attempt.problem_id].topic].append(attempt)
        return tuple(_summary(topic, attempts) for topic, attempts in by_topic.items())


def pass_share(attempt: Attempt) -> float:
    return attempt.passes.count("1") / len(attempt.passes)


def in_time(attempts: Iterable[Attempt]) -> list[Attempt]:
    return sorted(attempts, key=lambda attempt: attempt.place)


def _summary(topic: str, attempts: list[Attempt]) -> TopicRecord:
    tried = {attempt.problem_id for attempt in attempts}
    solved = {attempt.problem_id for attempt in attempts if "0" not in attempt.passes}
    return TopicRecord(
        topic=topic,
        pass_rate=round(fmean(map(pass_share, attempts)), 4),
        solved_rate=round(len(solved) / len(tried), 4),
        problems=len(tried),
        submissions=len(attempts),
    )


def _in_order(student: str, coursework: Coursework) -> list[Attempt]:
    work = dict(coursework.log.of(student))
    where = f'{coursework.course.submissions_file}: the submissions of student "{student}"'
    clock = next((c for c in ("submitted_at", "order") if all(getattr(s, c) is not None for s in work.values())), None)
    if clock is None:
        raise BadInput(f'{where} cannot be put in order. Give all of them "submitted_at", or all of them "order".')
    try:
        moments = {time: moment for moment, time in enumerate(sorted({getattr(s, clock) for s in work.values()}))}
    except TypeError:
        raise BadInput(f"{where} have times both with and without a zone. Give all of them a zone, or none.") from None

    def as_attempt(row: int, submission: Submission) -> Attempt:
        problem = coursework.problems[submission.problem_id]
        recorded = submission.passes and submission.passes[: len(problem.tests)]
        moment = moments[getattr(submission, clock)]
        return Attempt(submission.id, student, problem.id, moment, row, recorded, recorded or "")

    return in_time(as_attempt(row, submission) for row, submission in work.items())
