"""The subtraction track, as the runner sees it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial
from statistics import fmean
from typing import cast

from misstep.core.machine import Machine
from misstep.core.predictor import AnswerFile, Brief
from misstep.core.prompts import write_prompt
from misstep.core.records import Bound, Bounds, Grade, Reply, View
from misstep.core.sections import Section
from misstep.core.suite import KEYS, TASKS, Suite
from misstep.core.track import Baseline, Grader, SuiteRequest, Track
from misstep.subtraction import grader, reasoners
from misstep.subtraction.description import describe_task
from misstep.subtraction.kinds import DESIGNS, IMPORTED_DESIGNS
from misstep.subtraction.method import describe_method
from misstep.subtraction.oracle import SMALLEST_PROBE, SubtractionOracle
from misstep.subtraction.records import Key, KeySummary, Task
from misstep.subtraction.suites import build_suite

_ANSWER_FILE = AnswerFile("submission.json", "the JSON object alone")


class SubtractionTrack(Track):
    metrics = grader.METRICS
    prompt_version = 1
    grader_version = 1
    has_oracle = True

    def __init__(self, suite: Suite, machine: Machine) -> None:
        super().__init__(suite, machine)
        self._summaries = {key.id: key for key in suite.records(KeySummary, KEYS)}
        self._ceilings = [key.ceiling.best_without_probes for key in self._summaries.values() if key.ceiling]
        self._design = (DESIGNS if self._ceilings else IMPORTED_DESIGNS)[suite.header.kind]
        self._tasks = suite.by_id(Task, TASKS, self._summaries)
        self._keys = suite.by_id(Key, KEYS, self._summaries)
        # A private page describes each task once for every run.
        self._described = lru_cache(2048)(lambda id: (self._tasks(id), self._keys(id)))
        self._students = {id: id for id in self._summaries}

    @classmethod
    def build(cls, request: SuiteRequest, machine: Machine) -> Suite:
        return build_suite(request, machine)

    @classmethod
    def method(cls, kind: str) -> Sequence[Section]:
        return describe_method(kind)

    def describe(self, reply: Reply, grade: Grade, view: View) -> Sequence[Section]:
        return describe_task(*self._described(reply.task), reply)

    def students(self) -> Mapping[str, str]:
        return self._students

    def brief(self, task_id: str, view: View) -> Brief:
        task, largest = self._tasks(task_id), self._design.largest_probe
        oracle = None
        if view.probes:
            questions = {(question.a, question.b) for question in task.test_questions}
            oracle = SubtractionOracle(self._design, self._summaries[task_id], view.probes, questions)
        limits = {"probes": view.probes, "smallest": SMALLEST_PROBE, "largest": largest}
        return Brief(task, partial(write_prompt, __package__, task=task, **limits), oracle, _ANSWER_FILE)

    def baselines(self) -> Mapping[str, Baseline]:
        design = self._design
        return {
            "correct": Baseline(lambda brief: reasoners.correct(_task(brief)), privileged=False),
            "classmates": Baseline(lambda brief: reasoners.classmates(_task(brief), design), privileged=True),
            "ideal": Baseline(lambda brief: reasoners.ideal(_task(brief), design, brief.oracle), privileged=True),
            "bayes": Baseline(lambda brief: reasoners.bayes(_task(brief), design, brief.oracle), privileged=True),
        }

    def bounds(self, view: View) -> Bounds:
        floor = Bound(score=fmean(key.floor for key in self._summaries.values()), source="classmates")
        if view.probes or not self._ceilings:
            source = "with probes" if view.probes else "the best possible is not known"
            return Bounds(floor=floor, ceiling=Bound(score=1.0, source=source))
        ceiling = Bound(score=fmean(self._ceilings), source="expected of bayes, without probes")
        return Bounds(floor=floor, ceiling=ceiling)

    def grader(self) -> AbstractContextManager[Grader]:
        return nullcontext(
            Grader(lambda reply: grader.grade(reply, self._tasks(reply.task), self._keys(reply.task), self._design))
        )


def _task(brief: Brief) -> Task:
    return cast(Task, brief.task)
