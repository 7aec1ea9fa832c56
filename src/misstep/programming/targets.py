"""Decides which of a student's attempts become tasks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from misstep.programming.agreement import disagrees
from misstep.programming.kinds import SLIP, Selection
from misstep.programming.records import TopicRecord
from misstep.programming.timelines import Attempt, Coursework, Timeline


class Target(NamedTuple):
    timeline: Timeline
    attempt: Attempt
    history: Sequence[Attempt]
    profile: tuple[TopicRecord, ...]


class TargetSearch:
    """Goes through one student's problems in the given order, one usable target at a time."""

    def __init__(
        self, timeline: Timeline, problem_ids: Iterable[str], selection: Selection, work: Coursework, shareable: bool
    ) -> None:
        self.timeline = timeline
        self.kept: list[Target] = []
        self.with_history: list[Attempt] = []
        self.left_out: Counter[str] = Counter()
        self._problem_ids = iter(problem_ids)
        self._selection = selection
        self._coursework = work
        self._shareable = shareable

    def find_one(self) -> bool:
        for problem_id in self._problem_ids:
            if attempt := self.timeline.first(self._selection.target, problem_id):
                history = self.timeline.history(self._selection.history, attempt)
                if reason := self._objection(attempt, history):
                    self.left_out[reason] += 1
                else:
                    self.kept.append(Target(self.timeline, attempt, history, self.timeline.profile(attempt.moment)))
                    return True
        return False

    def find_all(self) -> None:
        while self.find_one():
            pass

    def _objection(self, attempt: Attempt, history: Sequence[Attempt]) -> str | None:
        if len(history) < self._selection.least_history:
            return f"fewer than three earlier {self._selection.history.plural} at other problems"
        if not attempt.moment:
            return "no earlier work"
        self.with_history.append(attempt)
        if disagrees(attempt):
            return "the course recorded other passes"
        work = self._coursework.as_work(attempt)
        if not (work.passed_all or work.errors(self._coursework.course.rules)):
            return "no failure is stable"
        if self._selection.target is SLIP and work.only_failure is None:
            return "another outcome is not stable"
        if self._shareable and any(attempt in kept.history or kept.attempt in history for kept in self.kept):
            return "shown in another task's history"
        return None
