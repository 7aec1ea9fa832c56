"""Builds a `student-mistake` suite from a course."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.progress import Progress
from misstep.core.records import Record, digest, opaque_id
from misstep.core.suite import Suite, SuiteHeader
from misstep.core.track import SuiteRequest
from misstep.courses.course import Course
from misstep.judge.judge import Judge
from misstep.programming import agreement, targets
from misstep.programming.classmates import Classmates
from misstep.programming.grader import error_accuracy
from misstep.programming.records import EXTRACT_MISTAKES, EXTRACT_PROBLEMS, EXTRACT_RULES, Key, Mistake, Task
from misstep.programming.solutions import with_solutions
from misstep.programming.swapping import Donors
from misstep.programming.targets import Target
from misstep.programming.timelines import Timeline, judge_timelines, read_timelines


@dataclass
class _Survey:
    """What judging the students found."""

    timelines: list[Timeline] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    usable_by_student: list[list[Target]] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)


def build_suite(request: SuiteRequest, machine: Machine) -> Suite:
    assert request.course
    course = Course.open(request.course)
    timelines = read_timelines(course)
    if request.tasks:
        timelines.sort(key=lambda timeline: digest(request.seed, "student", timeline.student_id))
    with Judge(course.rules, machine) as judge:
        survey = _survey(timelines, course, request, judge, machine)
        if not request.accept_disagreement:
            # Wrong flags can leave no targets at all, so everything judged is held to the record too.
            agreement.require_agreement([a for t in survey.timelines for a in t.attempts], "submissions", course)
            agreement.require_agreement([target.attempt for target in survey.targets], "targets", course)
        chosen = targets.draw(survey.usable_by_student, request.tasks, request.seed, survey.left_out)
        if not chosen:
            raise BadInput(_why_empty(request, survey))
        mistakes = {a.submission.id: a.as_mistake() for t in survey.timelines for a in t.first_mistakes()}
        asked = {target.attempt.submission.problem_id for target in chosen}
        everyone = survey.timelines + timelines[len(survey.timelines) :]
        solved = with_solutions((course.problems[id] for id in sorted(asked)), everyone, judge)
    tasks, keys = _tasks_and_keys(chosen, survey.timelines, mistakes, course, request)
    header = SuiteHeader(
        kind=request.kind,
        size=len(tasks),
        students=len({key.student for key in keys}),
        about=course.rules.name + (", simulated students" if course.rules.simulated else ""),
        shareable=request.shareable,
        toolchain=judge.toolchain,
        left_out=dict((+survey.left_out).most_common()),
        agreement=agreement.measure([target.attempt for target in survey.targets]),
    )
    problems = {**course.problems, **{problem.id: problem for problem in solved}}
    extract: dict[str, Sequence[Record]] = {
        EXTRACT_RULES: [course.rules],
        EXTRACT_PROBLEMS: [problems[id] for id in sorted({mistake.problem_id for mistake in mistakes.values()})],
        EXTRACT_MISTAKES: list(mistakes.values()),
    }
    return Suite.assemble(header, request.seed, tasks, keys, extract)


def _survey(
    timelines: Sequence[Timeline], course: Course, request: SuiteRequest, judge: Judge, machine: Machine
) -> _Survey:
    survey = _Survey()
    with (
        Progress(f"judging {course.rules.name}", sum(len(t.attempts) for t in timelines), machine) as progress,
        closing(judge_timelines(timelines, course, judge, progress)) as judged,
    ):
        for timeline in judged:
            found = targets.with_history(timeline, survey.left_out)
            survey.timelines.append(timeline)
            survey.targets += found
            if usable := targets.usable(found, course.rules, request.shareable, survey.left_out):
                survey.usable_by_student.append(usable)
            if len(survey.usable_by_student) == request.tasks:
                break
    return survey


def _tasks_and_keys(
    chosen: Sequence[Target],
    timelines: Sequence[Timeline],
    mistakes: dict[str, Mistake],
    course: Course,
    request: SuiteRequest,
) -> tuple[list[Task], list[Key]]:
    rules, problems = course.rules, course.problems
    by_id = {opaque_id(request.seed, request.kind, target.attempt.submission.id): target for target in chosen}
    hidden = {target.attempt.submission.id for target in chosen} if request.shareable else set()
    donors, classmates = Donors(timelines, problems, hidden), Classmates(mistakes.values(), rules)
    tasks, keys = [], []
    for id, target in sorted(by_id.items()):
        mistake = mistakes[target.attempt.submission.id]
        history = [mistakes[past.submission.id] for past in target.history]
        profile = target.timeline.profile(problems, before=target.attempt.moment)
        swap, typical = donors.swap(target, profile), classmates.representative(mistake)
        tasks.append(
            Task(
                id=id,
                language=rules.language,
                flags=rules.compile_flags + rules.link_flags,
                compare=rules.compare,
                profile=profile,
                history=tuple(past.shown(problems[past.problem_id]) for past in history),
                problem=problems[mistake.problem_id].public(),
            )
        )
        keys.append(
            Key(
                id=id,
                submission_id=mistake.id,
                history_ids=tuple(past.id for past in history),
                swapped_history_ids=tuple(past.submission.id for past in swap.history),
                swapped_profile=swap.profile,
                student=opaque_id(request.seed, "student", mistake.student_id),
                floor=error_accuracy(typical.outcomes, mistake, rules) if typical else 0.0,
            )
        )
    return tasks, keys


def _why_empty(request: SuiteRequest, survey: _Survey) -> str:
    judgements = [a.judgement for timeline in survey.timelines for a in timeline.attempts if a.judgement]
    if judgements and not any(judgement.compiles for judgement in judgements):
        why = f"no submission compiles ({judgements[0].compiler_error}). Check the flags in course.toml"
    elif left_out := +survey.left_out:
        why = "every target was left out: " + "; ".join(f"{reason} ({n:,})" for reason, n in left_out.items())
    else:
        why = "no submission compiles and fails a test"
    return f"{request.course} gives no tasks, as {why}."
