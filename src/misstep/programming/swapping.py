"""Finds, for a target, another student's history to show in place of its own."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from misstep.core.records import digest
from misstep.programming.kinds import Pick
from misstep.programming.records import TopicRecord
from misstep.programming.targets import Target
from misstep.programming.timelines import Attempt, Timeline, in_time, pass_share

_MOST_TRIED = 50
_AT_A_PROBLEM = np.dtype([("donor", np.intp), ("moment", np.intp), ("ability", np.float64)])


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
        self._donors = [_Donor(timeline, pick, hidden) for timeline in timelines]
        self._places = {timeline: place for place, timeline in enumerate(timelines)}
        self._is_preferred = np.array([timeline.student_id in preferred for timeline in timelines])
        self._offered = np.array([len(donor.moments) for donor in self._donors])
        self._abilities = cache(lambda until: np.array([donor.ability(until) for donor in self._donors]))
        entries = defaultdict(list)
        for place, donor in enumerate(self._donors):
            for id, moment in donor.moments.items():
                entries[id].append((place, moment, donor.ability(moment)))
        self._at_problem = defaultdict(
            lambda: np.zeros(0, _AT_A_PROBLEM), {id: np.array(rows, _AT_A_PROBLEM) for id, rows in entries.items()}
        )

    def swap(self, target: Target) -> Swap:
        for donor in islice(self._best_first(target), _MOST_TRIED):
            history = in_time(islice(self._offers(donor, target), len(target.history)))
            if len(history) == len(target.history):
                until = history[-1].moment if history else donor.until(target)
                return Swap(history, donor.timeline.profile(before=until + 1))
        return Swap()

    def _best_first(self, target: Target) -> Iterator[_Donor]:
        """Those who share most of the history's problems and, among them, the nearest in ability at that time."""
        work = [(topic.pass_rate, topic.submissions or 0) for topic in target.profile]
        own_ability = sum(rate * count for rate, count in work) / sum(count for _, count in work)
        shared, abilities = self._at_the_history(target)
        offered = self._offered.copy()
        offered[self._at_problem[target.attempt.problem_id]["donor"]] -= 1
        is_able = offered >= len(target.history)
        is_able[self._places[target.timeline]] = False
        for is_preferred, count in product((True, False), range(len(target.history), -1, -1)):
            tier = np.flatnonzero(is_able & (self._is_preferred == is_preferred) & (shared == count))
            theirs = abilities[tier] if count else self._abilities(target.attempt.moment - 1)[tier]
            for equals in _smallest_first(np.abs(theirs - own_ability)):
                yield from self._in_turn(tier[equals], target)

    def _in_turn(self, equals: NDArray[np.intp], target: Target) -> list[_Donor]:
        """Ties fall differently for each target, so that no one donor stands in for a whole class."""
        if len(equals) > _MOST_TRIED:
            equals = np.roll(equals, int(digest(target.attempt.id), 16) % len(equals))[:_MOST_TRIED]
        donors = (self._donors[place] for place in equals.tolist())
        return sorted(donors, key=lambda donor: digest(donor.timeline.student_id, target.attempt.id))

    def _at_the_history(self, target: Target) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """For each donor, how many of the history's problems it has, and its ability at the last of those."""
        size = len(self._donors)
        shared, until, abilities = np.zeros(size, np.intp), np.full(size, -1), np.zeros(size)
        for past in target.history:
            there = self._at_problem[past.problem_id]
            shared[there["donor"]] += 1
            later = there[there["moment"] > until[there["donor"]]]
            until[later["donor"]], abilities[later["donor"]] = later["moment"], later["ability"]
        return shared, abilities

    def _offers(self, donor: _Donor, target: Target) -> Iterator[Attempt]:
        same, until = [past.problem_id for past in target.history], donor.until(target)
        for id in sorted(donor.moments, key=lambda id: (id not in same, abs(donor.moments[id] - until))):
            attempt = id != target.attempt.problem_id and donor.timeline.first(self._pick, id)
            if attempt and attempt not in self._hidden:
                yield attempt


def _smallest_first(gaps: NDArray[np.float64]) -> Iterator[NDArray[np.intp]]:
    """The places of the gaps, in groups that are equal to three decimals."""

    def rounded(place: int) -> float:
        return round(float(gaps[place]), 3)

    order, start = np.argsort(gaps, kind="stable"), 0
    while start < len(order):
        end = bisect_right(order, rounded(order[start]), start, key=rounded)
        yield order[start:end]
        start = end
