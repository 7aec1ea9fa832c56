"""Finds, for a target, another student's history to show in place of its own."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from misstep.core.records import digest
from misstep.programming.kinds import Pick
from misstep.programming.records import TopicRecord
from misstep.programming.targets import Target
from misstep.programming.timelines import Attempt, Timeline, in_time, pass_share

_MOST_TRIED = 50


class Swap(NamedTuple):
    history: Sequence[Attempt] = ()
    profile: tuple[TopicRecord, ...] = ()


class _Donor:
    """What is known of a student before any swap is sought, so that the order of the search changes nothing."""

    def __init__(self, timeline: Timeline, pick: Pick, hidden: Collection[Attempt]) -> None:
        self.timeline = timeline
        likely = (id for id in timeline.series if timeline.may_have(pick, id))
        attempts = {id: timeline.found.get((pick, id)) or timeline.series[id][0] for id in likely}
        self.moments = {id: attempt.moment for id, attempt in attempts.items() if attempt not in hidden}
        known = [attempt for attempt in timeline.attempts if attempt.passes]
        self._known_moments = np.array([attempt.moment for attempt in known])
        self._passed = np.cumsum([0.0, *map(pass_share, known)])

    def until(self, target: Target) -> int:
        """The moment of its last work on the target's history, or else of as much work as the target's student had."""
        shared = [self.moments[past.problem_id] for past in target.history if past.problem_id in self.moments]
        return max(shared, default=target.attempt.moment - 1)

    def ability(self, until: int) -> float:
        count = int(np.searchsorted(self._known_moments, until, "right"))
        return float(self._passed[count]) / count if count else np.inf


class Donors:
    """No history may show what is `hidden`. A student who is not `preferred` gives one only if no other can."""

    def __init__(
        self, timelines: Sequence[Timeline], pick: Pick, hidden: Collection[Attempt], preferred: Collection[str]
    ) -> None:
        self._pick = pick
        self._hidden = hidden
        self._preferred = preferred
        self._donors = [_Donor(timeline, pick, hidden) for timeline in timelines]

    def swap(self, target: Target) -> Swap:
        for donor in islice(self._best_first(target), _MOST_TRIED):
            history = in_time(islice(self._offers(donor, target), len(target.history)))
            if len(history) == len(target.history):
                until = history[-1].moment if history else donor.until(target)
                return Swap(history, donor.timeline.profile(before=until + 1))
        return Swap()

    def _best_first(self, target: Target) -> Iterator[_Donor]:
        """Those who share most of the history's problems and, among them, the nearest in ability at that time."""
        same = [past.problem_id for past in target.history]
        work = [(topic.pass_rate, topic.submissions or 0) for topic in target.profile]
        ability = sum(rate * count for rate, count in work) / sum(count for _, count in work)

        def tier(donor: _Donor) -> tuple[bool, int]:
            return donor.timeline.student_id in self._preferred, sum(id in donor.moments for id in same)

        def distance(donor: _Donor) -> tuple[float, str]:
            # Ties fall differently for each target, so that no one donor stands in for a whole class.
            gap = abs(donor.ability(donor.until(target)) - ability)
            return round(gap, 3), digest(donor.timeline.student_id, target.attempt.id)

        able = (
            donor
            for donor in self._donors
            if donor.timeline is not target.timeline
            and len(donor.moments) - (target.attempt.problem_id in donor.moments) >= len(same)
        )
        for _, equals in groupby(sorted(able, key=tier, reverse=True), key=tier):
            yield from sorted(equals, key=distance)

    def _offers(self, donor: _Donor, target: Target) -> Iterator[Attempt]:
        same, until = [past.problem_id for past in target.history], donor.until(target)
        for id in sorted(donor.moments, key=lambda id: (id not in same, abs(donor.moments[id] - until))):
            attempt = id != target.attempt.problem_id and donor.timeline.first(self._pick, id)
            if attempt and attempt not in self._hidden:
                yield attempt
