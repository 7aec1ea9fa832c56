"""The programming track, as the runner sees it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from statistics import fmean

from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.predictor import AnswerFile, Brief
from misstep.core.prompts import fenced, write_prompt
from misstep.core.records import Bound, Bounds, Grade, Reply, View, opaque_id
from misstep.core.sections import Section
from misstep.core.suite import KEYS, TASKS, Suite
from misstep.core.track import Baseline, Grader, SuiteRequest, Track
from misstep.judge.cache import OutcomeCache, cache_file
from misstep.judge.judge import Judge
from misstep.programming.baselines import Baselines
from misstep.programming.course_extract import CourseExtract
from misstep.programming.description import describe_task
from misstep.programming.grader import CodeGrader, Embedded, grade_test_number
from misstep.programming.kinds import CORRECT_CODE, EDGE_CASE
from misstep.programming.method import describe_method
from misstep.programming.metrics import CODEBERT, METRICS
from misstep.programming.records import Key, Task, Work, stable_outcomes


class ProgrammingTrack(Track):
    prompt_version = 1
    grader_version = 2
    needs_course = True

    def __init__(self, suite: Suite, machine: Machine) -> None:
        super().__init__(suite, machine)
        self.kind = suite.header.kind
        self.metrics = METRICS[self.kind]
        self.has_history = self.kind != CORRECT_CODE
        self.extract = CourseExtract(suite)
        self.keys = {key.id: key for key in suite.records(Key, KEYS)}
        self._tasks = suite.by_id(Task, TASKS, self.keys)
        self._students = {id: key.student for id, key in self.keys.items()}
        self._baselines = Baselines(self.extract, self.keys).by_name()

    @classmethod
    def build(cls, request: SuiteRequest, machine: Machine) -> Suite:
        from misstep.programming.suites import build_suite

        return build_suite(request, machine)

    @classmethod
    def method(cls, kind: str) -> Sequence[Section]:
        return describe_method(kind)

    def describe(self, reply: Reply, grade: Grade, view: View) -> Sequence[Section]:
        target = self.extract.target(self.keys[reply.task])
        return describe_task(self._as_shown(reply.task, view), target, grade, self.extract.rules)

    def students(self) -> Mapping[str, str]:
        return self._students

    def check(self, view: View) -> None:
        if view.history == "swapped" and not all(
            k.swapped_history_ids or k.swapped_profile for k in self.keys.values()
        ):
            raise BadInput(f"{self.suite.folder} has too few students with enough earlier work for --history swapped.")

    def use_encoder(self, model: str) -> None:
        if self.kind not in (CORRECT_CODE, EDGE_CASE):
            self.encoder = model
            self.metrics = (*self.metrics, CODEBERT)

    def _as_shown(self, task_id: str, view: View) -> Task:
        task, key = self._tasks(task_id), self.keys[task_id]
        if view.history == "none":
            task = task.model_copy(update={"profile": (), "history": ()})
        elif view.history == "swapped":
            works = (self.extract.works[id] for id in key.swapped_history_ids)
            history = tuple(work.shown(self.extract.problems[work.problem_id]) for work in works)
            task = task.model_copy(update={"profile": key.swapped_profile, "history": history})
        return task

    def brief(self, task_id: str, view: View) -> Brief:
        task = self._as_shown(task_id, view)
        source = AnswerFile(f"answer.{task.language}", "the code alone, with no fence", fenced)
        answer_file = AnswerFile() if self.kind == EDGE_CASE else source
        return Brief(task, partial(write_prompt, __package__, task=task), answer_file=answer_file)

    def baselines(self) -> Mapping[str, Baseline]:
        return self._baselines

    def bounds(self, view: View) -> Bounds:
        floors = [key.floor for key in self.keys.values() if key.floor is not None]
        return Bounds(
            floor=Bound(score=fmean(floors or [0]), source="classmates" if floors else "empty"),
            ceiling=Bound(score=1.0, source="replay" if self.has_history else "correct"),
        )

    @contextmanager
    def grader(self) -> Iterator[Grader]:
        with ExitStack() as stack:
            if not self.encoder:
                yield self._naming_problems(self.start_grader(stack, None))
                return
            from misstep.programming.codebert import BATCH, Encoder

            cache = stack.enter_context(closing(OutcomeCache(cache_file() if self.machine.cache else None)))
            grade, jobs = self.start_grader(stack, Encoder(self.encoder, cache).similarity)
            yield self._naming_problems(Grader(grade, jobs + BATCH))

    def _naming_problems(self, grader: Grader) -> Grader:
        def grade(reply: Reply) -> Grade:
            problem = opaque_id(self.suite.header.fingerprint, "problem", self.keys[reply.task].problem_id)
            return grader.grade(reply).model_copy(update={"problem": problem})

        # Where each task is a problem of its own, the usual interval already treats problems as a sample.
        return Grader(grade, grader.jobs) if self.has_history else grader

    def start_grader(self, stack: ExitStack, embedded: Embedded | None) -> Grader:
        if self.kind == EDGE_CASE:
            works = self.extract.works
            return Grader(lambda reply: grade_test_number(reply.reply, works[str(self.keys[reply.task].submission_id)]))
        judge = stack.enter_context(Judge(self.extract.rules, self.machine))
        code_grader = CodeGrader(self.kind, self.extract.rules, judge, embedded)

        def grade(reply: Reply) -> Grade:
            key = self.keys[reply.task]
            problem, target, note = self.extract.problems[key.problem_id], self.extract.target(key), None
            if target and judge.toolchain != self.suite.header.toolchain:
                target, note = self._judge_again(target, judge)
            found = code_grader.grade(reply.reply, problem, target)
            return found.model_copy(update={"note": note or found.note})

        return Grader(grade, judge.jobs)

    def _judge_again(self, target: Work, judge: Judge) -> tuple[Work, str]:
        """A prediction is compared with what the student's code does under the same compiler."""
        judgement = judge.judge(self.extract.problems[target.problem_id], target.source, check_stability=True)
        here = target.model_copy(update={"outcomes": stable_outcomes(judgement)})
        errors = here.errors(self.extract.rules)
        if (errors, here.passed_all) == (target.errors(self.extract.rules), target.passed_all):
            change = "unchanged"
        else:
            change = "changed, and graded as they are now" if errors else "no longer failing stably, and not scored"
        return here, f"targets judged again with {judge.toolchain} (built with {self.suite.header.toolchain}): {change}"
