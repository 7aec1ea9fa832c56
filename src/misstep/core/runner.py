"""Takes a run from wherever it stands to done."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from queue import SimpleQueue

from misstep.core.errors import WRONG_PLACE, TaskFailed, TaskTooLarge, Unfinished
from misstep.core.predictor import Predict, Predictor
from misstep.core.progress import Progress
from misstep.core.records import Reply, SavedGrade
from misstep.core.run import Run, RunWriter
from misstep.core.spending import Budget, Meter, metering
from misstep.core.track import Grader, Track
from misstep.core.turns import Turns, keeping_turns

FAILURES_IN_A_ROW = 10


def finish(run: Run, track: Track, predictor: Predictor, budget: Budget | None) -> None:
    """Asks for each missing reply and grades each ungraded one, or raises `Unfinished`."""
    wanted = [(task, repeat) for repeat in range(run.header.repeats) for task in track.students()]
    if run.has_current_grades() and {(g.task, g.repeat) for g in run.grades()}.issuperset(wanted):
        return
    try:
        _take_up(run, track, predictor, budget or Budget(), wanted)
    except OSError as error:
        if isinstance(error, WRONG_PLACE):
            raise
        raise Unfinished(f"{error.filename or run.folder}: {error.strerror or error}.") from error


def _take_up(run: Run, track: Track, predictor: Predictor, budget: Budget, wanted: list[tuple[str, int]]) -> None:
    with ExitStack() as stack:
        # A machine that cannot grade must say so before anything is paid for.
        grading_context = stack.enter_context(ExitStack())
        grader = grading_context.enter_context(track.grader())
        writer = stack.enter_context(run.claim(track, durable=predictor.costly))
        graded = {(g.task, g.repeat) for g in run.grades()}
        replies = {(r.task, r.repeat): _for_grading(r) for r in run.replies()}
        progress = stack.enter_context(
            Progress(f"{predictor.name} on {run.header.suite.kind}", len(wanted), track.machine, len(graded))
        )
        meter = stack.enter_context(metering(run.folder, budget, progress, writer.spare))
        for reply in replies.values():
            meter.learn(reply.cost)
        unasked = deque(item for item in wanted if item not in replies)
        turns_of = stack.enter_context(keeping_turns(run.folder, set(unasked), writer.spare))
        asking = stack.enter_context(ThreadPoolExecutor(predictor.concurrency))
        grading = stack.enter_context(ThreadPoolExecutor(grader.jobs))
        # On Ctrl-C these unwind first, so that the pools have nothing long to wait for.
        stack.callback(grading_context.close)
        stack.callback(grading.shutdown, wait=False, cancel_futures=True)
        if unasked and predictor.costly:
            writer.spare.hold(run.folder)
            # Once, before every thread compiles the same template for itself.
            track.brief(unasked[0][0], run.header.view).write_prompt()
        predict = stack.enter_context(predictor.start(meter)) if unasked else None
        work = _Work(run, track, predictor, writer, turns_of, grader, progress, meter, asking, grading)
        work.carry_out(predict, unasked, [reply for item, reply in replies.items() if item not in graded])


def _for_grading(reply: Reply) -> Reply:
    """Without what no grader reads. An agent's transcript can have megabytes."""
    return reply.model_copy(update={"prompt": None, "transcript": None})


@dataclass
class _Work:
    run: Run
    track: Track
    predictor: Predictor
    writer: RunWriter
    turns_of: Callable[[str, int], Turns]
    grader: Grader
    progress: Progress
    meter: Meter
    asking: ThreadPoolExecutor
    grading: ThreadPoolExecutor

    def carry_out(self, predict: Predict | None, unasked: deque[tuple[str, int]], ungraded: list[Reply]) -> None:
        ended: SimpleQueue[Future[Reply | None]] = SimpleQueue()
        questions: set[Future[Reply | None]] = set()
        under_way = failures_in_a_row = 0
        skipped: BaseException | None = None
        fatal: BaseException | None = None

        def start(pool: ThreadPoolExecutor, step: Callable[..., Reply | None], *args: object) -> None:
            nonlocal under_way
            under_way += 1
            future = pool.submit(step, *args)
            if pool is self.asking:
                questions.add(future)
            future.add_done_callback(ended.put)

        for reply in ungraded:
            start(self.grading, self._grade, reply)
        # After a fatal error nothing new is asked, but replies under way are paid for, so they are awaited.
        while under_way or (unasked and not fatal):
            try:
                while unasked and not fatal and self._has_room(len(questions)):
                    start(self.asking, self._ask, predict, *unasked.popleft())
            except Unfinished as out_of_money_or_room:
                fatal = out_of_money_or_room
                continue
            future = ended.get()
            under_way -= 1
            questions.discard(future)
            if isinstance(error := future.exception(), TaskFailed):
                skipped = error
                failures_in_a_row += not isinstance(error, TaskTooLarge)
                fatal = fatal or (error if failures_in_a_row >= FAILURES_IN_A_ROW else None)
            elif error:
                fatal = fatal or error
            elif new := future.result():
                failures_in_a_row = 0
                self.meter.learn(new.cost)
                start(self.grading, self._grade, new)
            else:
                self.progress.advance()
        if cause := fatal or skipped:
            raise cause

    def _has_room(self, asking: int) -> bool:
        if self.writer.spare.is_given_up:
            raise Unfinished(f"the disk that holds {self.run.folder.parent} is full. Free some space.")
        return asking < self.predictor.concurrency and self.meter.admits_task(asking)

    def _ask(self, predict: Predict, task_id: str, repeat: int) -> Reply:
        brief = replace(self.track.brief(task_id, self.run.header.view), turns=self.turns_of(task_id, repeat))
        started = time.monotonic()
        answer = predict(brief)
        reply = Reply(
            **vars(answer),
            task=task_id,
            repeat=repeat,
            probes=list(brief.oracle.log) if brief.oracle else [],
            probe_budget=self.run.header.view.probes,
            seconds=round(time.monotonic() - started, 3),
        )
        self.writer.save_reply(reply)
        return _for_grading(reply)

    def _grade(self, reply: Reply) -> None:
        student = self.track.students()[reply.task]
        grade = self.grader.grade(reply)
        self.writer.save_grade(SavedGrade(**vars(grade), task=reply.task, repeat=reply.repeat, student=student))
