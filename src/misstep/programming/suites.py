"""Builds a suite of any programming kind from a course."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.parallel import map_in_order
from misstep.core.records import digest, opaque_id
from misstep.core.suite import Suite
from misstep.core.track import SuiteRequest
from misstep.courses.course import Course
from misstep.courses.log import Log
from misstep.courses.records import Problem
from misstep.courses.rosters import read_roster
from misstep.judge.judge import Judge
from misstep.programming import agreement
from misstep.programming.cases import Case, Evidence, assemble
from misstep.programming.kinds import CORRECT_CODE, SELECTIONS
from misstep.programming.solutions import with_solution
from misstep.programming.survey import Survey
from misstep.programming.swapping import Donors
from misstep.programming.timelines import Attempt, Coursework, in_time

_SOLUTIONS_KEPT = 20


def build_suite(request: SuiteRequest, machine: Machine) -> Suite:
    assert request.course
    course = Course.open(request.course)
    problems = {id: p.model_copy(update={"tests": p.tests[: request.tests]}) for id, p in course.problems.items()}
    if request.kind == CORRECT_CODE:
        return _of_problems(course, problems, request, machine)
    with Log(course) as log:
        students = read_roster(request.students, log.students) if request.students else log.students
        with Judge(course.rules, machine) as judge:
            return _of_students(Coursework(course, problems, log, judge), students, request, machine)


def _of_problems(course: Course, problems: dict[str, Problem], request: SuiteRequest, machine: Machine) -> Suite:
    if request.students:
        raise BadInput(f"{CORRECT_CODE} asks about no student. Leave out --students.")
    if not problems:
        raise BadInput(f"{request.course} has no problems.")
    asked = sorted(problems, key=lambda id: digest(request.seed, "draw", id))[: request.tasks]
    likely: dict[str, list[tuple[bool, str, str]]] = defaultdict(list)
    for work in course.submissions():
        if "0" not in (work.passes or "")[: request.tests]:
            kept = likely[work.problem_id]
            kept[:] = sorted([*kept, (work.passes is None, work.id, work.source)])[:_SOLUTIONS_KEPT]
    with Judge(course.rules, machine) as judge:
        solved = map_in_order(
            lambda id: with_solution(problems[id], (source for *_, source in likely[id]), judge), asked, judge.jobs
        )
        problems = {problem.id: problem for problem in solved}
    cases = [Case(opaque_id(request.seed, request.kind, id), id) for id in asked]
    unsolved = sum(problem.solution is None for problem in problems.values())
    caveats = [f"Problems with no known solution that passes here: {unsolved:,}."] * bool(unsolved)
    return assemble(
        request.kind,
        request.seed,
        cases,
        course.rules,
        problems,
        [],
        shareable=True,
        toolchain=judge.toolchain,
        caveats=caveats,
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
    swaps = survey.each("matching students", donors.swap, targets)

    def passing_sources(problem_id: str) -> Iterator[str]:
        attempts = (attempt for timeline in survey.timelines for attempt in timeline.series.get(problem_id, ()))
        likely = (a for a in attempts if "0" not in (a.judgement.passes if a.judgement else a.passes))
        return (coursework.source(a) for a in sorted(likely, key=lambda a: (not a.judgement, not a.passes)))

    solved = survey.each(
        "finding solutions",
        lambda id: with_solution(coursework.problems[id], passing_sources(id), coursework.judge),
        asked,
    )
    found = chain.from_iterable(in_time({a for a in timeline.found.values() if a}) for timeline in survey.timelines)
    works = {attempt: coursework.as_work(attempt) for attempt in found}
    cases = [
        Case(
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
        cases,
        course.rules,
        {**coursework.problems, **{problem.id: problem for problem in solved}},
        list(works.values()),
        shareable=request.shareable,
        toolchain=coursework.judge.toolchain,
        left_out=dict(left_out.most_common()),
        agreement=agreement.measure(considered),
    )


def _why_empty(request: SuiteRequest, judged: Iterable[Attempt], left_out: Counter[str]) -> str:
    judgements = [attempt.judgement for attempt in judged if attempt.judgement]
    if judgements and not any(judgement.compiles for judgement in judgements):
        why = f"no submission compiles ({judgements[0].compiler_error}). Check the flags in course.toml"
    elif left_out:
        why = "every target was left out: " + "; ".join(f"{reason} ({n:,})" for reason, n in left_out.items())
    else:
        why = f"no submission {SELECTIONS[request.kind].target.does}"
    return f"{request.course} gives no tasks, as {why}."
