"""Makes a suite of HELM's instances. None is left out for what Misstep's judge finds."""

from collections.abc import Mapping, Sequence
from typing import Any

from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.parallel import map_with_progress
from misstep.core.records import digest
from misstep.core.suite import Suite
from misstep.core.track import SuiteRequest
from misstep.courses.codeinsight.importer import RULES
from misstep.courses.course import Course
from misstep.courses.pseudonyms import Pseudonyms
from misstep.courses.records import CourseRules, Problem
from misstep.courses.rosters import read_roster
from misstep.interop.helm import HELM_INSTANCES
from misstep.interop.helm.donors import donors_for
from misstep.interop.helm.finished_runs import FinishedRun
from misstep.interop.helm.instances import HelmKey, Instance, task_id
from misstep.interop.helm.scenarios import select
from misstep.judge.judge import Judge
from misstep.judge.templates import is_judgeable
from misstep.programming.assembling import ChosenTask, Evidence, assemble
from misstep.programming.records import Work, stable_outcomes
from misstep.programming.solutions import on_record, with_solutions

_LEAKS = "These are HELM's instances: a history or profile can come from after the target, and can leak it."


def build_suite(request: SuiteRequest, helm_tests: int, machine: Machine) -> Suite:
    assert request.course
    course, left_out = Course.open(request.course), dict[str, int]()
    instances = select(request.kind, request.course, helm_tests, left_out)
    if request.students:
        listed = read_roster(request.students, sorted({work.student_id for work in course.submissions()}))
        instances = [instance for instance in instances if instance.student_id in listed]
    instances = sorted(instances, key=lambda instance: digest(request.seed, instance.id))[: request.tasks]
    if not instances:
        raise BadInput(f"{request.course} gives HELM no {request.kind} instance.")
    ours = {id: p.model_copy(update={"tests": p.tests[: request.tests]}) for id, p in course.problems.items()}
    caveats = [_LEAKS, "The prompts are Misstep's, not HELM's."]
    return _suite(request.kind, instances, course.rules, ours, course, machine, caveats=caveats, left_out=left_out)


def suite_of_run(run: FinishedRun, course: Course | None, machine: Machine) -> Suite:
    caveats = [_LEAKS, "The replies are to HELM's own prompts."]
    most = max(len(instance.target.problem.tests) for instance in run.instances)
    if course is None and any(len(each.passes) > most for each in run.instances):
        caveats.append(f"The run holds only {most} of each problem's tests. With --course, Misstep's metrics use all.")
    for instance in run.instances if course else ():
        theirs, ours = instance.target.problem, course and course.problems.get(instance.target.problem.id)
        if ours and (ours.template or "").split() != (theirs.template or "").split():
            raise BadInput(f"problem {theirs.id} differs between the course and HELM's run. Leave out --course.")
    rules, problems = (course.rules, course.problems) if course else (RULES.model_copy(update={"public": True}), {})
    return _suite(run.kind, run.instances, rules, problems, course, machine, caveats=caveats)


def _suite(
    kind: str,
    instances: Sequence[Instance],
    rules: CourseRules,
    ours: Mapping[str, Problem],
    course: Course | None,
    machine: Machine,
    **header: Any,
) -> Suite:
    instances = sorted(instances, key=lambda instance: task_id(kind, instance.id))
    theirs = {past.problem.id: past.problem for instance in instances for past in instance.history}
    theirs |= {instance.target.problem.id: instance.target.problem for instance in instances}
    problems = {id: ours.get(id, problem) for id, problem in theirs.items()}
    judgeable = {id for id, problem in problems.items() if is_judgeable(problem)}
    pseudonyms = Pseudonyms(each.student_id for each in instances if each.student_id)
    unjudged = [
        Work(
            id=f"{each.id}/{n}",
            student_id=each.student_id,
            problem_id=problem.id,
            moment=n,
            source=pseudonyms.applied(source, problem, each.student_id),
            outcomes=(),
        )
        for each in instances
        if each.student_id is not None
        for n, (problem, source) in enumerate([*each.history, each.target])
    ]
    candidates = on_record(course) if course else lambda _: ()

    def judged(work: Work) -> Work:
        problem = problems[work.problem_id]
        found = judge.judge(problem, work.source, check_stability=True) if problem.id in judgeable else None
        return work.model_copy(update={"outcomes": stable_outcomes(found) if found else (None,) * len(problem.tests)})

    asked = [problems[id] for id in sorted(judgeable.intersection(each.target.problem.id for each in instances))]
    with Judge(rules, machine) as judge:
        done = map_with_progress(f"judging {rules.label}", judged, unjudged, judge.jobs, machine)
        works = {work.id: work for work in done}
        problems |= with_solutions(asked, candidates, judge, machine)

    def evidence(instance: Instance | None) -> Evidence:
        if instance is None:
            return Evidence()
        return Evidence([works[f"{instance.id}/{n}"] for n in range(len(instance.history))], instance.profile)

    chosen, keys = [], []
    for each, donor in zip(instances, donors_for(instances), strict=True):
        id, (problem, source) = task_id(kind, each.id), each.target
        target = works.get(f"{each.id}/{len(each.history)}")
        chosen.append(ChosenTask(id, problem.id, target, evidence(each), evidence(donor)))
        keys.append(
            HelmKey(
                id=id,
                instance=each.id,
                template=problem.template or "",
                tests=problem.tests,
                passes=each.passes,
                reference=source,
                judgeable=problem.id in judgeable,
            )
        )
    rules = rules.model_copy(update={"name": f"{rules.name}, like HELM"})
    header |= {"shareable": True, "toolchain": judge.toolchain}
    return assemble(kind, "helm", chosen, rules, problems, list(works.values()), {HELM_INSTANCES: keys}, **header)
