"""Chooses the problems that best tell procedures apart."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from misstep.subtraction.classroom.population import behaviours
from misstep.subtraction.diagnosis.records import Problem
from misstep.subtraction.problems import seeded, tricky_problems, without
from misstep.subtraction.procedure import Integers
from misstep.subtraction.slips import Chances
from misstep.subtraction.table import Answers

DIGITS = range(2, 6)

_DOUBT_LEFT = 0.3
"""The share of the doubt between two procedures that outlasts one problem on which they differ, given slips."""
_PAIR_WEIGHT = 0.1
_WORKSHEET_POOL, _NEXT_POOL = 1200, 250
_CONTENDERS = 20
_LEAST_CHANCE = 1e-3


def best_worksheet(count: int, digits: int) -> list[Problem]:
    """Sets each bug against every other and against correct work, and each pair against its two halves."""
    procedures, pool = behaviours(), _pool(digits, _WORKSHEET_POOL)
    simple = np.column_stack(np.triu_indices(int((procedures.sizes < 2).sum()), 1))
    row = {bugs[0].name: number for number, bugs in enumerate(procedures.bugs) if len(bugs) == 1}
    halves = [(number, row[bug.name]) for number, bugs in enumerate(procedures.bugs) if len(bugs) == 2 for bug in bugs]
    doubts = np.repeat([1.0, _PAIR_WEIGHT], [len(simple), len(halves)])
    return _most_telling(pool, procedures.pupils.solve(pool).answers, np.concatenate([simple, halves]), doubts, count)


def ask_next(chances: Chances, asked: Sequence[Problem], count: int) -> list[Problem]:
    """New problems, no longer than the pupil has met, on which the likeliest procedures differ."""
    digits = int(np.clip(max(len(str(problem.a)) for problem in asked), DIGITS[0], DIGITS[-1]))
    old = np.array([(problem.a, problem.b) for problem in asked])
    if len(pool := without(_pool(digits, _NEXT_POOL), old)) < count:
        pool = without(_pool(digits, _WORKSHEET_POOL), old)
    # The correct procedure always contends, so that a bug that is already clear is at least confirmed.
    contenders = np.union1d([0], np.argsort(-chances, kind="stable")[:_CONTENDERS])
    rivals = np.column_stack(np.triu_indices(len(contenders), 1))
    doubts = np.maximum(chances[contenders], _LEAST_CHANCE)[rivals].prod(axis=1)
    return _most_telling(pool, behaviours().pupils.select(contenders).solve(pool).answers, rivals, doubts, count)


@cache
def _pool(digits: int, each: int) -> Integers:
    """Smallest first, so that of equally telling problems the easier is chosen."""
    pool = tricky_problems(seeded("worksheet"), dict.fromkeys(range(max(2, digits - 1), digits + 1), each))
    return pool[np.lexsort(pool.T[::-1])]


def _most_telling(pool: Integers, sheets: Answers, rivals: Integers, doubts: Chances, count: int) -> list[Problem]:
    """Takes, again and again, the problem that removes most doubt between the two rows of each of the `rivals`."""
    differ = np.array([sheets[first] != sheets[second] for first, second in rivals.tolist()])
    chosen: list[int] = []
    for _ in range(count):
        # In whole numbers, so that every machine chooses alike.
        whole = (doubts / doubts.max() * (1 << 18)).astype(np.int32)
        removed = np.einsum("r,rp->p", whole, differ)
        removed[chosen] = -1
        chosen.append(int(removed.argmax()))
        doubts = np.where(differ[:, chosen[-1]], doubts * _DOUBT_LEFT, doubts)
    return [Problem(a=a, b=b) for a, b in pool[sorted(chosen)].tolist()]
