"""Decides which of a student's mistakes become tasks."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

from misstep.core.records import digest
from misstep.courses.records import CourseRules
from misstep.programming.agreement import disagrees
from misstep.programming.records import HISTORY_LENGTH
from misstep.programming.timelines import Attempt, Timeline


class LeftOut(StrEnum):
    SHORT_HISTORY = "fewer than three earlier mistakes at other problems"
    DISAGREES = "the course recorded other passes"
    UNSTABLE = "no failure is stable"
    IN_A_HISTORY = "shown in another task's history"
    NOT_DRAWN = "not drawn for --tasks"


class Target(NamedTuple):
    timeline: Timeline
    attempt: Attempt
    history: Sequence[Attempt]


def with_history(timeline: Timeline, left_out: Counter[str]) -> list[Target]:
    """Each first mistake that has three strictly earlier ones, with the latest three."""
    mistakes = timeline.first_mistakes()
    targets = []
    for attempt in mistakes:
        earlier = [other for other in mistakes if other.moment < attempt.moment]
        if len(earlier) < HISTORY_LENGTH:
            left_out[LeftOut.SHORT_HISTORY] += 1
        else:
            targets.append(Target(timeline, attempt, earlier[-HISTORY_LENGTH:]))
    return targets


def usable(targets: Sequence[Target], rules: CourseRules, shareable: bool, left_out: Counter[str]) -> list[Target]:
    """Of one student's targets, those with a key that can be trusted and, if need be, shared."""
    kept: list[Target] = []
    shown: set[str] = set()
    for target in reversed(targets):
        if disagrees(target.attempt):
            left_out[LeftOut.DISAGREES] += 1
        elif not target.attempt.as_mistake().errors(rules):
            left_out[LeftOut.UNSTABLE] += 1
        elif shareable and target.attempt.submission.id in shown:
            left_out[LeftOut.IN_A_HISTORY] += 1
        else:
            kept.append(target)
            shown.update(past.submission.id for past in target.history)
    return kept


def draw(by_student: Sequence[Sequence[Target]], size: int | None, seed: str, left_out: Counter[str]) -> list[Target]:
    """One from each student in turn, since more students give narrower intervals than more tasks do."""
    shuffled = (sorted(targets, key=lambda t: digest(seed, "draw", t.attempt.submission.id)) for targets in by_student)
    everything = [target for turn in zip_longest(*shuffled) for target in turn if target]
    left_out[LeftOut.NOT_DRAWN] += len(everything[size:]) if size else 0
    return everything[:size]
