"""Counting which answers a group of students give. One row is a student, and one column a problem."""

from typing import NamedTuple

import numpy as np

from misstep.subtraction.procedure import Integers
from misstep.subtraction.slips import Chances
from misstep.subtraction.table import Answers

_ROW_BITS = 16
_LAST_ROW = (1 << _ROW_BITS) - 1
# Whole votes add up alike on every machine, so ties break alike too.
_VOTES_IN_ALL = 1 << 40


class _Groups(NamedTuple):
    """Problem by problem, the `rows` with equal answers brought together, earliest first.

    A group begins at each of `starts` in the flattened rows, and a problem's groups at each of `firsts` in those.
    """

    rows: Integers
    starts: Integers
    firsts: Integers


def _group(answers: Answers) -> _Groups:
    students, problems = answers.shape
    ranked = np.sort((answers.T.astype(np.int64, order="C") << _ROW_BITS) + np.arange(students), axis=1)
    opens_group = np.ones(ranked.shape, dtype=np.bool_)
    opens_group[:, 1:] = ranked[:, 1:] >> _ROW_BITS != ranked[:, :-1] >> _ROW_BITS
    starts = np.flatnonzero(opens_group)
    return _Groups(ranked & _LAST_ROW, starts, np.searchsorted(starts, np.arange(problems) * students))


def plurality(answers: Answers, votes: Integers | None = None) -> tuple[Answers, Integers]:
    """For each problem, the commonest answer and its votes. The earliest student wins a tie.

    Each cell has one vote, unless `votes` gives them.
    """
    rows, starts, firsts = _group(answers)
    cast = np.ones_like(rows) if votes is None else np.take_along_axis(votes.T, rows, axis=1)
    merit = (np.add.reduceat(cast.ravel(), starts) << _ROW_BITS) + (_LAST_ROW - rows.ravel()[starts])
    best = np.maximum.reduceat(merit, firsts)
    return answers[_LAST_ROW - (best & _LAST_ROW), np.arange(len(best))], best >> _ROW_BITS


def commonest_errors(answers: Answers, correct: Integers, weights: Chances) -> tuple[Answers, Chances]:
    """For each problem, the weightiest wrong answer and its share; the right one where nobody errs."""
    votes = (weights / weights.sum() * _VOTES_IN_ALL).round().astype(np.int64)
    winners, won = plurality(answers, votes[:, None] * (answers != correct))
    return winners, np.where(won > 0, won / _VOTES_IN_ALL, 1.0)


def entropies(answers: Answers, chances: Chances) -> Chances:
    """For each problem, the entropy of its answer in bits."""
    rows, starts, firsts = _group(answers)
    shares = np.add.reduceat(chances[rows.ravel()], starts)
    return np.asarray(-np.add.reduceat(shares * np.log2(shares), firsts))
