"""The floor: the attempt that best stands for the rest of the class."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from math import lcm

from misstep.courses.records import CourseRules
from misstep.programming.kinds import CODE_EFFICIENCY, EDGE_CASE
from misstep.programming.records import Work
from misstep.programming.syntax import features


def items(work: Work, kind: str, rules: CourseRules) -> frozenset[Hashable]:
    """What a prediction should have in common with this work. Time is not known beforehand, so syntax stands in."""
    if kind == EDGE_CASE:
        return frozenset({work.only_failure} - {None})
    if kind == CODE_EFFICIENCY:
        nodes = features(work.source) if work.passed_all else []
        return frozenset(zip(nodes, nodes[1:], nodes[2:], strict=False))
    return frozenset(work.errors(rules).items())


class Classmates:
    def __init__(self, works: Iterable[Work], kind: str, rules: CourseRules) -> None:
        self.items: dict[str, frozenset[Hashable]] = {}
        self._by_problem: dict[str, list[Work]] = defaultdict(list)
        for work in works:
            self.items[work.id] = items(work, kind, rules)
            self._by_problem[work.problem_id].append(work)

    def representative(self, target: Work) -> Work | None:
        """The other student's work that scores best on the others' work. The target's student has no vote."""
        others = [
            (w, self.items[w.id]) for w in self._by_problem[target.problem_id] if w.student_id != target.student_id
        ]
        # Each has one vote, split among its items. Whole numbers keep ties exact.
        vote = lcm(*{len(its) for _, its in others if its})
        weights: Counter[Hashable] = Counter()
        for its, count in Counter(its for _, its in others).items():
            weights.update({item: count * vote // len(its) for item in its})
        offers = {its: work for work, its in reversed(others) if all(work.outcomes)}
        scores = [(sum(weights[item] for item in its), work) for its, work in offers.items()]
        return max(scores, key=lambda score: (score[0], score[1].id), default=(0, None))[1]
