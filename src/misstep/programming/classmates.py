"""The floor: the attempt that best stands for the rest of the class."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from math import lcm

from misstep.courses.records import CourseRules
from misstep.programming.kinds import CODE_EFFICIENCY, EDGE_CASE
from misstep.programming.records import Work
from misstep.programming.syntax import features

Items = frozenset[Hashable]


def items(work: Work, kind: str, rules: CourseRules) -> Items:
    """What a prediction should have in common with this work. Time is not known beforehand, so syntax stands in."""
    if kind == EDGE_CASE:
        return frozenset({work.only_failure} - {None})
    if kind == CODE_EFFICIENCY:
        nodes = features(work.source) if work.passed_all else []
        return frozenset(zip(nodes, nodes[1:], nodes[2:], strict=False))
    return frozenset(work.errors(rules).items())


class Classmates:
    def __init__(self, works: Iterable[Work], kind: str, rules: CourseRules) -> None:
        self.items: dict[str, Items] = {}
        by_problem: dict[str, list[tuple[Work, Items]]] = defaultdict(list)
        for work in works:
            self.items[work.id] = items(work, kind, rules)
            by_problem[work.problem_id].append((work, self.items[work.id]))
        self._polls = {id: _Poll(ballots) for id, ballots in by_problem.items()}

    def representative(self, target: Work) -> Work | None:
        """The other student's work that scores best on the others' work. The target's student has no vote."""
        return self._polls[target.problem_id].winner_without(target.student_id)


class _Poll:
    """One problem's works. Each has one vote, split among its items. Whole numbers keep ties exact."""

    def __init__(self, ballots: Sequence[tuple[Work, Items]]) -> None:
        self._vote = lcm(*{len(its) for _, its in ballots if its})
        self._votes = self._count(its for _, its in ballots)
        self._by_student: dict[str, list[Items]] = defaultdict(list)
        self._offers: dict[Items, list[Work]] = defaultdict(list)
        for work, its in ballots:
            self._by_student[work.student_id].append(its)
            if all(work.outcomes):
                self._offers[its].append(work)
        standings = {its: (_score(its, self._votes), works[0].id) for its, works in self._offers.items()}
        self._best_first = sorted(standings.items(), key=lambda entry: entry[1], reverse=True)

    def winner_without(self, student_id: str) -> Work | None:
        own = self._by_student[student_id]
        withdrawn, best, winner = self._count(own), (-1, ""), None
        # Withdrawing votes raises no score, so the search stops at the first that stood below the best so far.
        for its, standing in chain(((its, None) for its in own), self._best_first):
            if standing and standing < best:
                break
            work = next((w for w in self._offers.get(its, ()) if w.student_id != student_id), None)
            if work and (merit := (_score(its, self._votes) - _score(its, withdrawn), work.id)) > best:
                best, winner = merit, work
        return winner

    def _count(self, ballots: Iterable[Items]) -> Counter[Hashable]:
        votes: Counter[Hashable] = Counter()
        for its, count in Counter(ballots).items():
            votes.update({item: count * self._vote // len(its) for item in its})
        return votes


def _score(its: Items, votes: Counter[Hashable]) -> int:
    return sum(votes[item] for item in its)
