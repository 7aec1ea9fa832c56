"""The floor: the wrong attempt that best stands for the rest of the class."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import lcm

from misstep.courses.records import CourseRules
from misstep.judge.outcomes import Signature
from misstep.programming.records import Mistake

_Error = tuple[int, Signature]


class Classmates:
    def __init__(self, mistakes: Iterable[Mistake], rules: CourseRules) -> None:
        self._rules = rules
        self._weights: dict[str, Counter[_Error]] = defaultdict(Counter)
        self._alike: dict[str, dict[frozenset[_Error], list[Mistake]]] = defaultdict(lambda: defaultdict(list))
        for mistake in mistakes:
            shares = self._shares(mistake)
            self._weights[mistake.problem_id].update(shares)
            if all(mistake.outcomes):
                self._alike[mistake.problem_id][frozenset(shares)].append(mistake)

    def representative(self, target: Mistake) -> Mistake | None:
        """The other student's mistake that scores best on the others' mistakes. The target has no vote."""
        weights = self._weights[target.problem_id] - Counter(self._shares(target))
        offers = (
            (sum(weights[error] for error in errors), other)
            for errors, group in self._alike[target.problem_id].items()
            if (other := next((m for m in group if m.student_id != target.student_id), None))
        )
        return max(offers, key=lambda offer: (offer[0], offer[1].id), default=(0, None))[1]

    def _shares(self, mistake: Mistake) -> dict[_Error, int]:
        """Each student has one vote, split among their errors. Whole numbers keep ties exact."""
        errors = mistake.errors(self._rules)
        vote = lcm(*range(1, len(mistake.outcomes) + 1))
        return {error: vote // len(errors) for error in errors.items()}
