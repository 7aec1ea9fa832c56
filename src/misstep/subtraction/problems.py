"""Seeded random problems."""

import numpy as np
from numpy.typing import NDArray

from misstep.core.records import digest
from misstep.subtraction.procedure import Integers

# NumPy promises that this class, unlike `Generator`, draws the same numbers in every release.
Random = np.random.RandomState


def seeded(*what: object) -> Random:
    return Random(np.random.PCG64(int(digest(*what), 16)))


def random_problems(random: Random, counts: dict[int, int]) -> Integers:
    """Different `[a, b]` pairs in random order; up to `counts[k]` of them have k digits."""
    a = np.concatenate([random.randint(10 ** (k - 1), 10**k, n, dtype=np.int64) for k, n in counts.items()])
    problems = np.column_stack([a, random.randint(0, a + 1, dtype=np.int64)])
    _, firsts = np.unique(_as_one_number(problems), return_index=True)
    return problems.take(random.permutation(firsts), axis=0)


def differences(problems: Integers) -> Integers:
    return problems[:, 0] - problems[:, 1]


def is_familiar(problems: Integers) -> NDArray[np.bool_]:
    return problems[:, 0] < 1000


def without(problems: Integers, others: Integers) -> Integers:
    kept: Integers = problems[~(_as_one_number(problems)[:, None] == _as_one_number(others)).any(axis=1)]
    return kept


def _as_one_number(problems: Integers) -> Integers:
    return problems[:, 0] << 32 | problems[:, 1]
