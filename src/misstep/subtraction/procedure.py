"""The column procedure, with the bugs that can act in it and what sets them off."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


class Bug(StrEnum):
    SMALLER_FROM_LARGER = "smaller_from_larger"
    FORGET_DECREMENT = "forget_decrement"
    WRITE_ZERO = "write_zero"
    BORROW_SKIP = "borrow_skip"
    DOUBLE_DECREMENT = "double_decrement"
    WRITE_BOTTOM = "write_bottom"


class Trigger(StrEnum):
    ANY = "any"
    ONES = "ones"
    TENS = "tens"
    HIGH = "high"
    NEXT_ZERO = "next_zero"
    INCOMING = "incoming"
    BIG_BOTTOM = "big_bottom"
    TOP_ZERO = "top_zero"


class Component(NamedTuple):
    bug: Bug
    trigger: Trigger


Student = tuple[Component, ...]
"""In a column that is short, the first component whose trigger holds acts, alone."""

TRIGGER_BITS = {trigger: 1 << place for place, trigger in enumerate(Trigger)}
MAX_DEBT = 3


class Step(NamedTuple):
    """What one column yields. A digit below 0 makes the problem invalid for the student."""

    digit: int
    debt_on_next: int = 0
    debt_on_second_next: int = 0


def work_column(top: int, bottom: int, debt: int, bug: Bug | None) -> Step:
    if top - debt >= bottom:
        return Step(top - debt - bottom)
    borrowed = top - debt + 10 - bottom
    return {
        None: Step(borrowed, 1),
        Bug.SMALLER_FROM_LARGER: Step(abs(top - bottom)),
        Bug.FORGET_DECREMENT: Step(borrowed),
        Bug.WRITE_ZERO: Step(0),
        Bug.BORROW_SKIP: Step(borrowed, 0, 1),
        Bug.DOUBLE_DECREMENT: Step(borrowed, 2),
        Bug.WRITE_BOTTOM: Step(bottom),
    }[bug]


def printed_triggers(a: Integers, b: Integers, column: int) -> Integers:
    """For each problem, the bits of the triggers that hold in a column. `incoming` needs the debt too."""
    top, bottom, left = a // 10**column % 10, b // 10**column % 10, a // 10 ** (column + 1)
    place = (Trigger.ONES, Trigger.TENS, Trigger.HIGH)[min(column, 2)]
    holding: Integers = (
        (TRIGGER_BITS[Trigger.ANY] | TRIGGER_BITS[place])
        + ((left > 0) & (left % 10 == 0)) * TRIGGER_BITS[Trigger.NEXT_ZERO]
        + (bottom >= 7) * TRIGGER_BITS[Trigger.BIG_BOTTOM]
        + (top == 0) * TRIGGER_BITS[Trigger.TOP_ZERO]
    )
    return holding
