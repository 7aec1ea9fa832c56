"""Every procedure that the catalogue allows: the correct one, each bug alone, and bugs in pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from misstep.subtraction.classroom.catalogue import CATALOGUE, NamedBug
from misstep.subtraction.classroom.columns import Pupils
from misstep.subtraction.problems import seeded, tricky_problems
from misstep.subtraction.procedure import Integers
from misstep.subtraction.slips import Chances
from misstep.subtraction.table import group_alike

Bugs = tuple[NamedBug, ...]


@dataclass(frozen=True)
class Procedures:
    bugs: Sequence[Bugs]

    @cached_property
    def pupils(self) -> Pupils:
        return Pupils.of(self.bugs)

    @cached_property
    def sizes(self) -> Integers:
        return np.array([len(bugs) for bugs in self.bugs])

    def shared_out(self, by_size: Sequence[float], weights: Chances | None = None) -> Chances:
        """Chances under which the procedures of no, one and two bugs have these totals."""
        weights = np.ones(len(self.bugs)) if weights is None else weights
        return np.asarray(np.array(by_size)[self.sizes] * weights / np.bincount(self.sizes, weights)[self.sizes])


@cache
def everyone() -> Procedures:
    pairs = combinations([bug for bug in CATALOGUE if not bug.alone], 2)
    return Procedures([(), *combinations(CATALOGUE, 1), *pairs])


@cache
def behaviours() -> Procedures:
    """Of procedures that answer alike, the simplest. One bug of a pair often hides the other."""
    problems = tricky_problems(seeded("telling problems"), {4: 2000})
    return Procedures([everyone().bugs[group[0]] for group in group_alike(everyone().pupils.solve(problems).answers)])


def can_be_drawn(bugs: Bugs) -> bool:
    """A task's student errs, and always writes a whole number."""
    return bool(bugs) and not any(bug.leaves_gaps for bug in bugs)


@cache
def drawable() -> Procedures:
    return Procedures(list(filter(can_be_drawn, behaviours().bugs)))
