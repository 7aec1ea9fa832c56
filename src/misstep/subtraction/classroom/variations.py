"""The four steps of a column, what can be seen in each, and how a bug varies one."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from misstep.subtraction.problems import lengths
from misstep.subtraction.procedure import Integers

BLANK = -1
"""No digit. It is below every digit, so a blank never equals or exceeds the digit over it."""
STOP = -2
"""Written in place of a digit: nothing here, and nothing further left."""

Cells = NDArray[Any]
"""One row a student, one column a problem. What is the same for all students has a single row."""


class Step(Enum):
    READ = auto()
    WRITE = auto()
    BORROW = auto()
    LEND = auto()


@dataclass
class Page:
    """Many students' work on many problems, as it now stands. A list has one item a column, ones first."""

    a: Integers
    b: Integers
    printed: list[Cells]
    leftmost: list[Cells]
    top: list[Cells]
    bottom: list[Cells]
    lent: list[Cells]
    borrowed_before: Cells
    zeros_crossed: Cells
    stopped: Cells

    @classmethod
    def fresh(cls, students: int, problems: Integers) -> "Page":
        a, b = problems.T
        # One empty column past the longest problem gives every column a left neighbour.
        places = range(len(str(a.max())) + 1)
        printed = [_digits(a, place) for place in places]
        shape = (students, len(problems))
        return cls(
            a=a,
            b=b,
            printed=printed,
            leftmost=[lengths(a) == place + 1 for place in places],
            top=[np.tile(digits, (students, 1)) for digits in printed],
            bottom=[np.tile(_digits(b, place), (students, 1)) for place in places],
            lent=[np.zeros(shape, dtype=np.bool_) for _ in places],
            borrowed_before=np.zeros(shape, dtype=np.bool_),
            zeros_crossed=np.zeros(shape, dtype=np.int8),
            stopped=np.zeros(shape, dtype=np.bool_),
        )

    @property
    def width(self) -> int:
        return len(self.printed) - 1


def _digits(numbers: Integers, place: int) -> Cells:
    rest = numbers // 10**place
    return np.where((rest > 0) | (place == 0), rest % 10, BLANK).astype(np.int8)


class Column:
    """One column of a page, for the students in `rows` or for all. Only the latter's arrays are the page's own."""

    def __init__(self, page: Page, place: int, rows: Integers | None = None) -> None:
        self.page, self.place, self._rows = page, place, rows
        self.printed, self.leftmost = page.printed[place], page.leftmost[place]

    def _theirs(self, cells: Cells) -> Cells:
        return cells if self._rows is None else cells.take(self._rows, axis=0)

    @property
    def top(self) -> Cells:
        return self._theirs(self.page.top[self.place])

    @property
    def bottom(self) -> Cells:
        return self._theirs(self.page.bottom[self.place])

    @property
    def left(self) -> "Column":
        return Column(self.page, self.place + 1, self._rows)

    @property
    def further_left(self) -> list["Column"]:
        return [Column(self.page, place, self._rows) for place in range(self.place + 1, self.page.width + 1)]

    @property
    def short(self) -> Cells:
        return self.top < self.bottom

    @property
    def zero(self) -> Cells:
        return np.asarray(self.top == 0)

    @property
    def blank(self) -> Cells:
        return self.bottom < 0

    @property
    def lent(self) -> Cells:
        return self._theirs(self.page.lent[self.place])

    @property
    def borrowed_before(self) -> Cells:
        return self._theirs(self.page.borrowed_before)

    @property
    def zeros_crossed(self) -> Cells:
        """How many zeros the borrow under way has met before this column."""
        return self._theirs(self.page.zeros_crossed)


Condition = Callable[[Column], Cells | bool]
Value = int | Callable[[Column], Cells]


class Variation(NamedTuple):
    """Where `when` holds, the step yields these values in place of the correct ones."""

    step: Step
    when: Condition
    yields: tuple[Value, ...]


def _same_top(column: Column) -> Cells:
    return column.top


def _same_bottom(column: Column) -> Cells:
    return column.bottom


def reads(when: Condition, *, top: Value = _same_top, bottom: Value = _same_bottom) -> Variation:
    """Takes the column's digits to be others."""
    return Variation(Step.READ, when, (top, bottom))


def writes(when: Condition, digit: Value) -> Variation:
    """Writes this, without borrowing or subtracting."""
    return Variation(Step.WRITE, when, (digit,))


def borrows(when: Condition, *, gain: Value = 10, price: Value = 1) -> Variation:
    """Adds `gain` to the top digit, and asks `price` of the column to the left."""
    return Variation(Step.BORROW, when, (gain, price))


def lends(when: Condition, *, top: Value = _same_top, bottom: Value = _same_bottom, go_on: Value = False) -> Variation:
    """A column that is asked to pay changes only as given here. With `go_on`, the next one is asked too."""
    return Variation(Step.LEND, when, (top, bottom, go_on))
