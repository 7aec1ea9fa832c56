"""Seeded random problems."""

import numpy as np
from numpy.typing import NDArray

from misstep.core.records import digest
from misstep.subtraction.procedure import Integers

# NumPy promises that this class, unlike `Generator`, draws the same numbers in every release.
Random = np.random.RandomState

_POWERS_OF_TEN = 10 ** np.arange(1, 19, dtype=np.int64)


def seeded(*what: object) -> Random:
    return Random(np.random.PCG64(int(digest(*what), 16)))


def random_problems(random: Random, counts: dict[int, int]) -> Integers:
    """Different `[a, b]` pairs in random order; up to `counts[k]` of them have k digits."""
    a = np.concatenate([random.randint(10 ** (k - 1), 10**k, n, dtype=np.int64) for k, n in counts.items()])
    return _shuffled_without_repeats(np.column_stack([a, random.randint(0, a + 1, dtype=np.int64)]), random)


def tricky_problems(random: Random, counts: dict[int, int]) -> Integers:
    """As `random_problems`, but rich in zeros, ones, equal digits and short bottom numbers, and with `0 < b < a`."""
    problems = []
    for digits, count in counts.items():
        shape, powers = (2 * count, digits), 10 ** np.arange(digits, dtype=np.int64)
        top = random.choice([0, 0, 0, 0, 0, 1, 1, *range(1, 10)], shape)
        top[:, -1] = random.choice([1, *range(1, 10)], len(top))
        bottom = np.where(random.random_sample(shape) < 0.12, top, random.choice([0, *range(10)], shape))
        widths = random.choice([*range(1, digits), digits - 1, *[digits] * 4], len(top))
        a, b = top @ powers, bottom @ powers % 10 ** widths.astype(np.int64)
        problems.append(np.column_stack([a, b])[(b > 0) & (b < a)][:count])
    return _shuffled_without_repeats(np.concatenate(problems), random)


def _shuffled_without_repeats(problems: Integers, random: Random) -> Integers:
    _, firsts = np.unique(_as_one_number(problems), return_index=True)
    return problems.take(random.permutation(firsts), axis=0)


def lengths(numbers: Integers) -> Integers:
    """How many digits each number has."""
    return np.searchsorted(_POWERS_OF_TEN, numbers, side="right") + 1


def differences(problems: Integers) -> Integers:
    return problems[:, 0] - problems[:, 1]


def is_familiar(problems: Integers) -> NDArray[np.bool_]:
    return problems[:, 0] < 1000


def without(problems: Integers, others: Integers) -> Integers:
    kept: Integers = problems[~(_as_one_number(problems)[:, None] == _as_one_number(others)).any(axis=1)]
    return kept


def _as_one_number(problems: Integers) -> Integers:
    return problems[:, 0] << 32 | problems[:, 1]
