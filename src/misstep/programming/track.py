"""The programming track, as the runner sees it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from statistics import fmean

from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.predictor import Brief
from misstep.core.prompts import fenced, write_prompt
from misstep.core.records import Bound, Bounds, Grade, Reply, View
from misstep.core.suite import KEYS, TASKS, Suite
from misstep.core.track import Baseline, Grader, SuiteRequest, Track
from misstep.courses.records import CourseRules, Problem
from misstep.judge.judge import Judge
from misstep.programming import grader
from misstep.programming.classmates import Classmates
from misstep.programming.records import (
    EXTRACT_MISTAKES,
    EXTRACT_PROBLEMS,
    EXTRACT_RULES,
    Key,
    Mistake,
    Task,
    stable_outcomes,
)


class ProgrammingTrack(Track):
    metrics = grader.METRICS
    prompt_version = 1
    grader_version = 1
    has_history = True
    needs_course = True

    def __init__(self, suite: Suite, machine: Machine) -> None:
        super().__init__(suite, machine)
        [self._rules] = suite.records(CourseRules, EXTRACT_RULES)
        self._problems = {problem.id: problem for problem in suite.records(Problem, EXTRACT_PROBLEMS)}
        self._mistakes = {mistake.id: mistake for mistake in suite.records(Mistake, EXTRACT_MISTAKES)}
        self._keys = {key.id: key for key in suite.records(Key, KEYS)}
        self._tasks = suite.by_id(Task, TASKS, self._keys)
        self._students = {id: key.student for id, key in self._keys.items()}

    @classmethod
    def build(cls, request: SuiteRequest, machine: Machine) -> Suite:
        from misstep.programming.suites import build_suite

        return build_suite(request, machine)

    def students(self) -> Mapping[str, str]:
        return self._students

    def check(self, view: View) -> None:
        if view.history == "swapped" and not all(key.swapped_history_ids for key in self._keys.values()):
            raise BadInput(f"{self.suite.folder} has too few students with three mistakes for --history swapped.")

    def brief(self, task_id: str, view: View) -> Brief:
        task, key = self._tasks(task_id), self._keys[task_id]
        if view.history == "none":
            task = task.model_copy(update={"profile": (), "history": ()})
        elif view.history == "swapped":
            mistakes = (self._mistakes[id] for id in key.swapped_history_ids)
            history = tuple(mistake.shown(self._problems[mistake.problem_id]) for mistake in mistakes)
            task = task.model_copy(update={"profile": key.swapped_profile, "history": history})
        return Brief(task, partial(write_prompt, __package__, task=task))

    def baselines(self) -> Mapping[str, Baseline]:
        def answering(code_for: Callable[[Mistake], str | None]) -> Baseline:
            def reply(brief: Brief) -> str:
                code = code_for(self._target(brief.task.id))
                return "" if code is None else fenced(code, self._rules.language)

            return Baseline(reply, privileged=True)

        return {
            "replay": answering(lambda target: target.source),
            "classmates": answering(self._typical_source),
            "correct": answering(lambda target: self._problems[target.problem_id].solution),
            "empty": Baseline(lambda _: "", privileged=False),
        }

    def bounds(self, view: View) -> Bounds:
        return Bounds(
            floor=Bound(error_accuracy=fmean(key.floor for key in self._keys.values()), source="classmates"),
            ceiling=Bound(error_accuracy=1.0, source="replay"),
        )

    @contextmanager
    def grader(self) -> Iterator[Grader]:
        with Judge(self._rules, self.machine) as judge:
            judge_once = lru_cache(1024)(lambda problem_id, code: judge.judge(self._problems[problem_id], code))

            def grade(reply: Reply) -> Grade:
                target = self._target(reply.task)
                problem, note = self._problems[target.problem_id], None
                if judge.toolchain != self.suite.header.toolchain:
                    target, note = self._judge_again(target, judge)
                    if not target.errors(self._rules):
                        return Grade(metrics={}, note=note)
                found = grader.grade(reply.reply, target, problem, self._rules, partial(judge_once, problem.id))
                return found.model_copy(update={"note": note})

            yield Grader(grade, judge.jobs)

    def _judge_again(self, target: Mistake, judge: Judge) -> tuple[Mistake, str]:
        """A prediction is compared with what the student's code does under the same compiler."""
        judgement = judge.judge(self._problems[target.problem_id], target.source, check_stability=True)
        here = target.model_copy(update={"outcomes": stable_outcomes(judgement)})
        errors = here.errors(self._rules)
        if errors == target.errors(self._rules):
            change = "unchanged"
        else:
            change = "changed, and graded as they are now" if errors else "no longer failing stably, and not scored"
        return here, f"targets judged again with {judge.toolchain} (built with {self.suite.header.toolchain}): {change}"

    def _target(self, task_id: str) -> Mistake:
        return self._mistakes[self._keys[task_id].submission_id]

    @cached_property
    def _classmates(self) -> Classmates:
        return Classmates(self._mistakes.values(), self._rules)

    def _typical_source(self, target: Mistake) -> str | None:
        typical = self._classmates.representative(target)
        return typical.source if typical else None
