"""Builds a suite of any programming kind from a course."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.parallel import map_with_progress
from misstep.core.records import digest, opaque_id
from misstep.core.suite import Suite
from misstep.core.track import SuiteRequest
from misstep.courses.course import Course
from misstep.courses.log import Log
from misstep.courses.records import Problem
from misstep.courses.rosters import read_roster
from misstep.judge.judge import Judge
from misstep.programming import agreement
from misstep.programming.assembling import ChosenTask, Evidence, assemble
from misstep.programming.kinds import CORRECT_CODE, SELECTIONS
from misstep.programming.solutions import on_record, unsolved_caveats, with_solutions
from misstep.programming.survey import Survey
from misstep.programming.swapping import Donors
from misstep.programming.syntax import MAX_CODE_CHARS
from misstep.programming.timelines import Attempt, Coursework, in_time


def build_suite(request: SuiteRequest, machine: Machine) -> Suite:
    assert request.course
    course = Course.open(request.course)
    problems = {id: p.model_copy(update={"tests": p.tests[: request.tests]}) for id, p in course.problems.items()}
    if request.kind == CORRECT_CODE:
        return _of_problems(course, problems, request, machine)
    with Log(course, MAX_CODE_CHARS) as log:
        students = read_roster(request.students, log.students) if request.students else log.students
        with Judge(course.rules, machine) as judge:
            return _of_students(Coursework(course, problems, log, judge), students, request, machine)


def _of_problems(course: Course, problems: dict[str, Problem], request: SuiteRequest, machine: Machine) -> Suite:
    if request.students:
        raise BadInput(f"{CORRECT_CODE} asks about no student. Leave out --students.")
    if not problems:
        raise BadInput(f"{request.course} has no problems.")
    asked = sorted(problems, key=lambda id: digest(request.seed, "draw", id))[: request.tasks]
    candidates = on_record(course, request.tests)
    with Judge(course.rules, machine) as judge:
        problems = with_solutions([problems[id] for id in asked], candidates, judge, machine)
    chosen = [ChosenTask(opaque_id(request.seed, request.kind, id), id) for id in asked]
    return assemble(
        request.kind,
        request.seed,
        chosen,
        course.rules,
        problems,
        [],
        shareable=True,
        toolchain=judge.toolchain,
        caveats=unsolved_caveats(problems.values()),
    )


def _of_students(coursework: Coursework, students: list[str], request: SuiteRequest, machine: Machine) -> Suite:
    survey, course = Survey(coursework, students, request, machine), coursework.course
    targets = [target for search in survey.searches for target in search.kept]
    considered = [attempt for search in survey.searches for attempt in search.with_history]
    left_out = sum((search.left_out for search in survey.searches), Counter[str]())
    if not request.accept_disagreement:
        # Wrong flags can leave no targets at all, so everything judged is held to the record too.
        agreement.require_agreement(survey.judged(), "submissions", course, sampled=bool(request.tasks))
        agreement.require_agreement(considered, "targets", course, sampled=bool(request.tasks))
    if not targets:
        raise BadInput(_why_empty(request, survey.judged(), left_out))

    asked = sorted({target.attempt.problem_id for target in targets})
    survey.judge_classmates(asked)
    hidden = {target.attempt for target in targets} if request.shareable else set()
    donors = Donors(survey.timelines, SELECTIONS[request.kind].history, hidden, set(students))
    swaps = map_with_progress("matching students", donors.swap, targets, coursework.judge.jobs, machine)

    def passing_sources(problem_id: str) -> Iterator[str]:
        attempts = (attempt for timeline in survey.timelines for attempt in timeline.series.get(problem_id, ()))
        likely = (a for a in attempts if "0" not in (a.judgement.passes if a.judgement else a.passes))
        return (coursework.source(a) for a in sorted(likely, key=lambda a: (not a.judgement, not a.passes)))

    solved = with_solutions([coursework.problems[id] for id in asked], passing_sources, coursework.judge, machine)
    found = chain.from_iterable(in_time({a for a in timeline.found.values() if a}) for timeline in survey.timelines)
    works = {attempt: coursework.as_work(attempt) for attempt in found}
    chosen = [
        ChosenTask(
            opaque_id(request.seed, request.kind, target.attempt.id),
            target.attempt.problem_id,
            works[target.attempt],
            *(Evidence([works[past] for past in shown.history], shown.profile) for shown in (target, swap)),
        )
        for target, swap in zip(targets, swaps, strict=True)
    ]
    return assemble(
        request.kind,
        request.seed,
        chosen,
        course.rules,
        {**coursework.problems, **solved},
        list(works.values()),
        shareable=request.shareable,
        toolchain=coursework.judge.toolchain,
        left_out=dict(left_out.most_common()),
        agreement=agreement.measure(considered),
        caveats=_too_long_caveats(coursework.log) + unsolved_caveats(solved.values()),
    )


def _too_long_caveats(log: Log) -> list[str]:
    caveat = f"Submissions of more than {MAX_CODE_CHARS:,} characters, which are passed over: {log.too_long:,}."
    return [caveat] * bool(log.too_long)


def _why_empty(request: SuiteRequest, judged: Iterable[Attempt], left_out: Counter[str]) -> str:
    judgements = [attempt.judgement for attempt in judged if attempt.judgement]
    if judgements and not any(judgement.compiles for judgement in judgements):
        why = f"no submission compiles ({judgements[0].compiler_error}). Check the flags in course.toml"
    elif left_out:
        why = "every target was left out: " + "; ".join(f"{reason} ({n:,})" for reason, n in left_out.items())
    else:
        why = f"no submission {SELECTIONS[request.kind].target.does}"
    return f"{request.course} gives no tasks, as {why}."
