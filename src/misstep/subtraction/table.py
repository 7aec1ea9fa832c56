"""What many students answer to many problems, as NumPy tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from misstep.subtraction.procedure import (
    MAX_DEBT,
    TRIGGER_BITS,
    Bug,
    Integers,
    Student,
    Trigger,
    printed_triggers,
    work_column,
)

Answers = NDArray[np.signedinteger[Any]]

_ACTIONS = (None, *Bug)
_DEBT_STRIDE = 100
_ACTION_STRIDE = (MAX_DEBT + 1) * _DEBT_STRIDE
_CELLS_AT_ONCE = 1 << 17  # Small enough for the processor's cache.


def _pack_steps() -> NDArray[np.uint8]:
    """Every possible column, worked once: bits 0-3 digit, 4-5 next debt, 6 second debt, 7 invalid."""
    cases = product(_ACTIONS, range(MAX_DEBT + 1), range(10), range(10))
    steps = (work_column(top, bottom, debt, bug) for bug, debt, top, bottom in cases)
    return np.array(
        [s.digit % 10 | s.debt_on_next << 4 | s.debt_on_second_next << 6 | (s.digit < 0) << 7 for s in steps],
        dtype=np.uint8,
    )


_STEPS = _pack_steps()


class Table(NamedTuple):
    """One row a student, one column a problem."""

    answers: Answers
    valid: NDArray[np.bool_]


class Solvers(Protocol):
    """Any group of simulated students."""

    def __len__(self) -> int: ...

    def select(self, which: ArrayLike) -> Self: ...

    def solve(self, problems: ArrayLike) -> Table: ...


def group_alike(answers: Answers) -> list[list[int]]:
    """The rows, grouped by what they hold, in order of first appearance."""
    groups: dict[bytes, list[int]] = {}
    for student, sheet in enumerate(np.ascontiguousarray(answers)):
        groups.setdefault(sheet.tobytes(), []).append(student)
    return list(groups.values())


@dataclass(frozen=True)
class Students:
    """Students as a table: for each set of triggers that hold (row), where each one's steps begin."""

    _actions: NDArray[np.uint16]

    @classmethod
    def of(cls, students: Sequence[Student]) -> "Students":
        holding = np.arange(1 << len(Trigger))[:, None]
        actions = np.zeros((len(holding), len(students)), dtype=np.uint16)
        for place in reversed(range(max(map(len, students)))):
            parts = [student[place] if place < len(student) else None for student in students]
            bits = np.array([TRIGGER_BITS[part.trigger] if part else 0 for part in parts])
            action = np.array([_ACTIONS.index(part.bug) if part else 0 for part in parts], dtype=np.uint16)
            actions = np.where(holding & bits, action * _ACTION_STRIDE, actions)
        return cls(actions)

    def __len__(self) -> int:
        return int(self._actions.shape[1])

    def select(self, which: ArrayLike) -> "Students":
        return Students(np.ascontiguousarray(self._actions[:, np.asarray(which)]))

    def solve(self, problems: ArrayLike) -> Table:
        """`problems` holds `[a, b]` pairs with `0 <= b <= a < 10**9`."""
        pairs = np.asarray(problems, dtype=np.int64).reshape(-1, 2)
        answers = np.empty((len(pairs), len(self)), dtype=np.int32)
        valid = np.empty(answers.shape, dtype=np.bool_)
        at_once = max(1, _CELLS_AT_ONCE // max(1, len(self)))
        for start in range(0, len(pairs), at_once):
            part = slice(start, start + at_once)
            answers[part], valid[part] = self._work(pairs[part, 0], pairs[part, 1])
        return Table(answers.T, valid.T)

    def _work(self, a: Integers, b: Integers) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        shape = (len(a), len(self))
        answers = np.zeros(shape, dtype=np.int32)
        debt, later_debt, invalid = (np.zeros(shape, dtype=np.uint8) for _ in range(3))
        for column in range(len(str(a.max()))):
            power = 10**column
            if column:
                # A debt past the leftmost column makes the problem invalid, and is then forgotten.
                invalid |= (debt | later_debt) * (beyond := (a < power)[:, None])
                debt *= ~beyond
                later_debt *= ~beyond
            holding = printed_triggers(a, b, column)
            index = self._actions[holding]
            if column:
                indebted = self._actions[holding | TRIGGER_BITS[Trigger.INCOMING]]
                index += (indebted - index) * (debt > 0) + debt * np.uint16(_DEBT_STRIDE)
            index += (a // power % 10 * 10 + b // power % 10).astype(np.uint16)[:, None]
            step = _STEPS.take(index)
            answers += (step & 15) * np.int32(power)
            np.add(later_debt, step >> 4 & 3, out=debt)
            np.bitwise_and(step >> 6, 1, out=later_debt)
            invalid |= step >> 7
        return answers, (invalid | debt | later_debt) == 0
