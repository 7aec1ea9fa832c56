"""A slip puts another digit in one place of an answer, any place and any digit alike."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from misstep.subtraction.problems import Random, lengths

Chances = NDArray[np.float64]


def maybe_slip(answer: int, rate: float, random: Random) -> int:
    if random.random_sample() >= rate:
        return answer
    digits = list(str(answer))
    place = random.randint(len(digits))
    digits[place] = str((int(digits[place]) + random.randint(1, 10)) % 10)
    return int("".join(digits))


def chance_of_slip_to(shown: ArrayLike, meant: ArrayLike) -> Chances:
    """The chance that a slip in `meant` gives `shown`."""
    shown, meant = np.asarray(shown, dtype=np.int64), np.asarray(meant, dtype=np.int64)
    places = lengths(meant)
    # One changed digit leaves a gap like 300, and the same digits to its left.
    gap = np.abs(shown - meant)
    place = lengths(gap)
    unit = 10 ** (place - 1)
    one_digit = (gap > 0) & (gap % unit == 0) & (shown // unit // 10 == meant // unit // 10) & (place <= places)
    return np.asarray(one_digit / (9 * places))


def chance_of_showing(shown: ArrayLike, meant: ArrayLike, rate: float) -> Chances:
    same = np.equal(shown, meant)
    return np.asarray((1 - rate) * same + rate * chance_of_slip_to(shown, meant) if rate else same, dtype=np.float64)
