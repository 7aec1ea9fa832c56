"""Counting which answers a group of students give."""

import numpy as np
from numpy.typing import NDArray

from misstep.subtraction.procedure import Integers

Answers = NDArray[np.int32]


def plurality(answers: Answers, voting: NDArray[np.bool_] | None = None) -> tuple[Answers, Integers]:
    """For each problem (column), the commonest answer and its votes. The earliest student wins a tie.

    Only the cells marked in `voting` count.
    """
    students, problems = answers.shape
    # One sort brings equal answers together, problem by problem, earliest student first.
    ranked = np.sort((answers.T.astype(np.int64) << 16) + np.arange(students), axis=1)
    voter = ranked & 0xFFFF
    opens_group = np.ones(ranked.shape, dtype=np.bool_)
    opens_group[:, 1:] = ranked[:, 1:] >> 16 != ranked[:, :-1] >> 16
    starts = np.flatnonzero(opens_group)
    weights = np.ones_like(voter) if voting is None else np.take_along_axis(voting.T, voter, axis=1)
    votes = np.add.reduceat(weights.ravel(), starts, dtype=np.int64)
    merit = (votes << 16) + (0xFFFF - voter.ravel()[starts])
    best = np.maximum.reduceat(merit, np.searchsorted(starts, np.arange(problems) * students))
    return answers[0xFFFF - (best & 0xFFFF), np.arange(problems)], best >> 16


def commonest_errors(answers: Answers, correct: Integers) -> tuple[Answers, Integers]:
    """For each problem, the commonest wrong answer and its votes; the right one where nobody errs."""
    return plurality(answers, answers != correct)
