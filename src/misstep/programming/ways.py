"""Ways of failing that carry over from one problem to another, such as a missing newline."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from misstep.core.text import as_bytes
from misstep.courses.records import CourseRules, Problem
from misstep.judge.outcomes import Signature, Verdict
from misstep.programming.metrics import same_but_for_space
from misstep.programming.records import Work

WAYS = 6

_WORD = re.compile(rb"[A-Za-z]{3,}")
_SPACE_ENDS_A_LINE = re.compile(rb"[ \t](?:\n|\Z)")


def ways_of_failing(work: Work, problem: Problem, rules: CourseRules) -> NDArray[np.float64]:
    """For each way, the share of the work's errors that show it."""
    ways = [
        _ways(error, rules.comparable(as_bytes(problem.tests[place].expected_output)))
        for place, error in work.errors(rules).items()
    ]
    return np.mean(ways, axis=0) if ways else np.zeros(WAYS)


def _ways(error: Signature, expected: bytes) -> Sequence[bool]:
    verdict, output = error
    return (
        verdict is not Verdict.WRONG_OUTPUT,
        verdict is Verdict.WRONG_OUTPUT and not output.strip(),
        bool(output) and same_but_for_space(output, expected),
        bool(output) and expected.endswith(b"\n") and not output.endswith(b"\n"),
        bool(_SPACE_ENDS_A_LINE.search(output)) and not _SPACE_ENDS_A_LINE.search(expected),
        len(set(_WORD.findall(output)) - set(_WORD.findall(expected))) > 1,
    )
