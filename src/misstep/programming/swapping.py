"""Finds, for a target, another student's history to show in place of its own."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from misstep.courses.records import Problem
from misstep.programming.records import HISTORY_LENGTH, TopicRecord
from misstep.programming.targets import Target
from misstep.programming.timelines import Attempt, Timeline


class Swap(NamedTuple):
    history: Sequence[Attempt] = ()
    profile: tuple[TopicRecord, ...] = ()


class Donors:
    """`hidden` holds the ids of submissions that no history may show."""

    def __init__(self, timelines: Sequence[Timeline], problems: Mapping[str, Problem], hidden: Collection[str]) -> None:
        self._timelines = timelines
        self._problems = problems
        self._rows = {timeline.student_id: row for row, timeline in enumerate(timelines)}
        self._columns = {id: column for column, id in enumerate(problems)}
        self._mistakes = [[a for a in t.first_mistakes() if a.submission.id not in hidden] for t in timelines]
        self._has_mistake = np.zeros((len(timelines), len(problems)), dtype=np.int8)
        for row, mistakes in enumerate(self._mistakes):
            self._has_mistake[row, [self._column(attempt) for attempt in mistakes]] = 1
        self._counts = self._has_mistake.sum(axis=1)
        self._ability = np.array([_ability(t.profile(problems, before=len(t.attempts))) for t in timelines])

    def swap(self, target: Target, own_profile: Sequence[TopicRecord]) -> Swap:
        """The student who erred on most of the same problems and, among those, is nearest in ability."""
        same = [self._column(attempt) for attempt in target.history]
        eligible = self._counts - self._has_mistake[:, self._column(target.attempt)] >= HISTORY_LENGTH
        eligible[self._rows[target.timeline.student_id]] = False
        if not eligible.any():
            return Swap()
        merit = 2.0 * self._has_mistake[:, same].sum(axis=1) - np.abs(self._ability - _ability(own_profile))
        row = int(np.where(eligible, merit, -np.inf).argmax())
        offered = [a for a in self._mistakes[row] if self._column(a) != self._column(target.attempt)]
        shared = [attempt.moment for attempt in offered if self._column(attempt) in same]
        around = max(shared, default=0)
        chosen = sorted(offered, key=lambda a: (self._column(a) not in same, abs(a.moment - around)))[:HISTORY_LENGTH]
        history = sorted(chosen, key=lambda attempt: attempt.moment)
        return Swap(history, self._timelines[row].profile(self._problems, before=history[-1].moment + 1))

    def _column(self, attempt: Attempt) -> int:
        return self._columns[attempt.submission.problem_id]


def _ability(profile: Sequence[TopicRecord]) -> float:
    return sum(topic.pass_rate * topic.submissions for topic in profile) / sum(t.submissions for t in profile)
