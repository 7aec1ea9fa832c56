"""What tells the five kinds of suite apart: which attempt at a problem is asked for, and which are shown."""

from collections.abc import Callable
from typing import NamedTuple

from misstep.judge.outcomes import Judgement
from misstep.programming.records import HISTORY_LENGTH

STUDENT_MISTAKE = "student-mistake"
STUDENT_CODING = "student-coding"
EDGE_CASE = "edge-case"
CODE_EFFICIENCY = "code-efficiency"
CORRECT_CODE = "correct-code"


class Pick(NamedTuple):
    """A student's first attempt at a problem that `fits`. `may_fit` reads the course's record of passes."""

    does: str
    plural: str
    may_fit: Callable[[str], bool]
    fits: Callable[[Judgement], bool]


def _one_failure(passes: str) -> bool:
    return passes.count("0") == 1 < len(passes)


MISTAKE = Pick("compiles and fails a test", "mistakes", lambda passes: "0" in passes, lambda j: j.compiles_and_fails)
ATTEMPT = Pick("compiles", "attempts", lambda _: True, lambda j: j.compiles)
SOLUTION = Pick("passes every test", "solutions", lambda passes: "0" not in passes, lambda j: "0" not in j.passes)
SLIP = Pick("fails exactly one test", "slips", _one_failure, lambda j: j.compiles_and_fails and _one_failure(j.passes))


class Selection(NamedTuple):
    target: Pick
    history: Pick
    least_history: int = HISTORY_LENGTH


SELECTIONS = {
    STUDENT_MISTAKE: Selection(MISTAKE, MISTAKE),
    STUDENT_CODING: Selection(ATTEMPT, ATTEMPT),
    CODE_EFFICIENCY: Selection(SOLUTION, SOLUTION),
    EDGE_CASE: Selection(SLIP, MISTAKE, least_history=0),
}
