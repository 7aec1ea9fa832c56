"""The programming predictors that need no model."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, cast

from misstep.core.predictor import Brief
from misstep.core.prompts import fenced
from misstep.core.track import Baseline
from misstep.programming.classmates import Classmates
from misstep.programming.course_extract import CourseExtract
from misstep.programming.kinds import CORRECT_CODE, EDGE_CASE
from misstep.programming.records import Key, Task, Work
from misstep.programming.repeats import is_inside_a_function

if TYPE_CHECKING:
    from misstep.programming.habits import Habits

_SILENT_PROGRAM = "int main(void) { return 0; }\n"
_END_HERE = "__builtin_exit(0);\n"
_END_BEFORE_MAIN = "__attribute__((constructor, used)) static void end_silently(void) { __builtin_exit(0); }\n"


class Baselines:
    def __init__(self, extract: CourseExtract, keys: Mapping[str, Key]) -> None:
        self._extract = extract
        self._keys = keys

    def by_name(self) -> dict[str, Baseline]:
        has_templates = any(problem.template for problem in self._extract.problems.values())
        of_students = {
            "replay": self._showing(lambda _, target: target),
            "habits": self._showing(lambda task, target: self._habits.predict(task, target.student_id)),
            "classmates": self._showing(lambda _, target: self._classmates.representative(target)),
        }
        of_problems = {
            "correct": Baseline(lambda brief: _as_reply(self._solution(brief)), privileged=True),
            "silent": Baseline(lambda brief: _as_reply(self._silent(brief)), privileged=has_templates),
        }
        return {
            **(of_students if self._extract.kind != CORRECT_CODE else {}),
            **(of_problems if self._extract.kind != EDGE_CASE else {}),
            "empty": Baseline(lambda _: "", privileged=False),
        }

    def _showing(self, choose: Callable[[Task, Work], Work | None]) -> Baseline:
        def reply(brief: Brief) -> str:
            target = self._extract.target(self._keys[brief.task.id])
            work = choose(cast(Task, brief.task), target) if target else None
            if self._extract.kind == EDGE_CASE:
                return str((work and work.only_failure) or 0)
            return _as_reply(work.source if work else None)

        return Baseline(reply, privileged=True)

    def _solution(self, brief: Brief) -> str | None:
        return self._extract.problems[self._keys[brief.task.id].problem_id].solution

    def _silent(self, brief: Brief) -> str:
        """A template's tests compile only against real declarations, so it borrows some, and never runs them."""
        problem = cast(Task, brief.task).problem
        if problem.template is None:
            return _SILENT_PROGRAM
        borrowed = (work.source for work in self._extract.works.values() if work.problem_id == problem.id)
        ending = _END_HERE if is_inside_a_function(problem.template) else _END_BEFORE_MAIN
        return ending + (self._solution(brief) or next(borrowed, ""))

    @cached_property
    def _classmates(self) -> Classmates:
        return Classmates(self._extract.works.values(), self._extract.kind, self._extract.rules)

    @cached_property
    def _habits(self) -> "Habits":
        from misstep.programming.habits import Habits

        return Habits(self._extract, self._classmates)


def _as_reply(code: str | None) -> str:
    return "" if code is None else fenced(code)
