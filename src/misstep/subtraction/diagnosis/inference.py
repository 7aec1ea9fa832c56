"""How likely each procedure is, given a pupil's answers.

A pupil follows one procedure, slips at a rate of their own, and skips problems at another. Those who would have
to slip on more than about a third of their answers count as following no known procedure.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import lgamma
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from misstep.subtraction.classroom.columns import NO_ANSWER
from misstep.subtraction.classroom.population import behaviours
from misstep.subtraction.diagnosis.records import Attempt
from misstep.subtraction.problems import differences, lengths
from misstep.subtraction.procedure import Integers
from misstep.subtraction.slips import Chances, chance_of_slip_to

# Assumed, and not fitted to children. docs/diagnosis.md explains each.
_SHARE_BY_SIZE = (0.55, 0.30, 0.15)
_COMMON_BUGS = {"Smaller-From-Larger", "Borrow-No-Decrement", "Borrow-Across-Zero", "Borrow-From-Zero"}
_COMMON_WEIGHT = 5.0
_STEADY_SLIP_RATES = {0.03: 0.55, 0.12: 0.35}
_ERRATIC_SLIP_RATES = {0.4: 0.03, 0.7: 0.03, 0.95: 0.04}
_NEAR_MISS, _OTHER_DIGIT, _RIGHT_AFTER_ALL, _ANY_NUMBER = 0.3, 0.3, 0.15, 0.25
_SKIP_RATE_BETA = (0.5, 3.0)

_BELOW_ZERO = 10**18
"""Stands for any negative answer, which no procedure gives."""


class Posterior(NamedTuple):
    """One entry a behaviour: the chance that the pupil follows it steadily, or only erratically.

    `gives` says, for each attempt, whether the behaviour has that answer.
    """

    steady: Chances
    erratic: Chances
    gives: NDArray[np.bool_]


def infer(attempts: Sequence[Attempt]) -> Posterior:
    problems = np.array([(attempt.a, attempt.b) for attempt in attempts], dtype=np.int64)
    shown = np.array([_as_number(attempt.answer) for attempt in attempts], dtype=np.int64)
    meant = _answers(problems.tobytes())
    gives, written = meant == shown, shown != NO_ANSWER
    slipped = ~gives & written
    log_weight = (
        _log_prior()
        + (np.log(_chance_if_slipped(shown, meant, problems)) * slipped).sum(axis=1)
        + _log_chance_of_skips(int(written.sum()), len(attempts))[(~gives & ~written).sum(axis=1)]
    )
    slips, matches = slipped.sum(axis=1), gives.sum(axis=1)
    steady, erratic = (
        np.logaddexp.reduce([np.log(share) + slips * np.log(r) + matches * np.log1p(-r) for r, share in rates.items()])
        + log_weight
        for rates in (_STEADY_SLIP_RATES, _ERRATIC_SLIP_RATES)
    )
    chances = np.exp([steady, erratic] - max(steady.max(), erratic.max()))
    chances /= chances.sum()
    return Posterior(chances[0], chances[1], gives)


def _as_number(answer: int | None) -> int:
    return NO_ANSWER if answer is None else _BELOW_ZERO if answer < 0 else answer


@lru_cache(maxsize=8)
def _answers(problems: bytes) -> Integers:
    """Cached, since a class mostly shares one worksheet."""
    return np.asarray(behaviours().pupils.solve(np.frombuffer(problems, dtype=np.int64)).answers, dtype=np.int64)


@cache
def _log_prior() -> Chances:
    weights = [_COMMON_WEIGHT ** sum(bug.name in _COMMON_BUGS for bug in bugs) for bugs in behaviours().bugs]
    return np.log(behaviours().shared_out(_SHARE_BY_SIZE, np.array(weights)))


def _chance_if_slipped(shown: Integers, meant: Integers, problems: Integers) -> Chances:
    """A slip is 1 or 2 out in a column, another digit there, the right answer for once, or any number."""
    places = lengths(problems[:, 0])
    gap = np.abs(shown - meant)
    unit = 10 ** (lengths(gap) - 1)
    near = ((gap == unit) | (gap == 2 * unit)) & (meant != NO_ANSWER)
    return np.asarray(
        _NEAR_MISS * near / (4 * places)
        + _OTHER_DIGIT * chance_of_slip_to(shown, meant)
        + _RIGHT_AFTER_ALL * (shown == differences(problems))
        + _ANY_NUMBER / 10.0**places
    )


def _log_chance_of_skips(written: int, attempts: int) -> Chances:
    """For each number of skips beside the `written` answers, up to a constant, with the rate of skipping unknown."""
    skip, write = _SKIP_RATE_BETA
    return np.array([lgamma(k + skip) - lgamma(k + skip + written + write) for k in range(attempts - written + 1)])
