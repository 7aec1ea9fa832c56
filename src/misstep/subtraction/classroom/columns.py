"""The one column procedure that every catalogued bug varies, worked for many students and problems at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from misstep.subtraction.classroom.catalogue import CATALOGUE, NamedBug
from misstep.subtraction.classroom.variations import BLANK, STOP, Cells, Column, Page, Step, Variation
from misstep.subtraction.procedure import Integers
from misstep.subtraction.table import Table

NO_ANSWER = -1
MAX_DIGITS = 9
"""A column can yield two digits, and an answer must fit 64 bits."""

_NO_BUG = -1
_SUBTRACT = -3
_CELLS_AT_ONCE = 1 << 20


class Worked(NamedTuple):
    """What a column gave. Where `subtracted` is false, the digit was written outright."""

    digit: Cells
    gain: Cells
    subtracted: Cells


@dataclass(frozen=True)
class Pupils:
    """Students who each have up to two catalogued bugs, given by their places in the catalogue."""

    _bugs: Integers

    @classmethod
    def of(cls, pupils: Sequence[Sequence[NamedBug]]) -> "Pupils":
        places = {bug.name: place for place, bug in enumerate(CATALOGUE)}
        return cls(np.array([[places[bug.name] for bug in bugs] + [_NO_BUG] * (2 - len(bugs)) for bugs in pupils]))

    def __len__(self) -> int:
        return len(self._bugs)

    def select(self, which: ArrayLike) -> "Pupils":
        return Pupils(self._bugs[np.asarray(which)])

    def solve(self, problems: ArrayLike) -> Table:
        """`problems` holds `[a, b]` pairs with `0 <= b <= a < 10**MAX_DIGITS`. Every problem is valid."""
        pairs = np.asarray(problems, dtype=np.int64).reshape(-1, 2)
        answers = np.empty((len(self), len(pairs)), dtype=np.int64)
        # Sorted, so that few short problems pay for the columns of long ones.
        by_length = np.argsort(pairs[:, 0])
        at_once = max(1, _CELLS_AT_ONCE // max(1, len(self)))
        for start in range(0, len(pairs), at_once):
            part = by_length[start : start + at_once]
            page = Page.fresh(len(self), pairs[part])
            answers[:, part] = _read_off([self.work(page, place).digit for place in range(page.width)])
        return Table(answers, np.broadcast_to(True, answers.shape))

    def work(self, page: Page, place: int) -> Worked:
        """Works one column, and changes the page as the students would."""
        column = Column(page, place)
        top, bottom = column.top.copy(), column.bottom.copy()
        self._vary(Step.READ, column, top, bottom)
        page.top[place], page.bottom[place] = top, bottom
        digit = np.full_like(column.top, _SUBTRACT)
        self._vary(Step.WRITE, column, digit)
        page.stopped |= (digit == STOP) | (column.printed == BLANK)
        subtracted = (digit == _SUBTRACT) & ~page.stopped
        price = column.short.astype(np.int8)
        gain = 10 * price
        self._vary(Step.BORROW, column, gain, price)
        gain *= subtracted & ~column.leftmost
        self._collect(page, place, price * (gain > 0))
        page.borrowed_before |= gain > 0
        # A leftmost column that is short has nothing to borrow from, and gives 0.
        _put(digit, (column.top + gain - column.bottom * ~column.blank).clip(0, 99), subtracted)
        _put(digit, BLANK, page.stopped)
        return Worked(digit, gain, subtracted)

    def _collect(self, page: Page, borrower: int, owed: Cells) -> None:
        """Asks each column to the left in turn, until one has paid."""
        page.zeros_crossed[:] = 0
        for place in range(borrower + 1, page.width):
            lender = Column(page, place)
            # A leftmost digit that has been used up has nothing more to give.
            owed *= (lender.printed != BLANK) & ~(lender.leftmost & lender.zero)
            if not (asked := owed > 0).any():
                return
            top, bottom = lender.top - owed, lender.bottom.copy()
            go_on = (top < 0).astype(np.int8)
            _put(top, (top + 10) * ~lender.leftmost, top < 0)
            self._vary(Step.LEND, lender, top, bottom, go_on)
            changed = asked & (top != lender.top)
            page.zeros_crossed += lender.zero
            page.lent[place] |= changed
            _put(lender.top, top, asked)
            _put(lender.bottom, bottom, asked)
            _put(owed, 1, changed)
            owed *= go_on

    def _vary(self, step: Step, column: Column, *results: Cells) -> None:
        """Lets each bug change a step's correct results. Of two that act, the later in the catalogue wins."""
        for variation, rows in self._variations[step]:
            theirs = Column(column.page, column.place, rows)
            acts = np.asarray(variation.when(theirs))
            if np.count_nonzero(acts):
                for result, value in zip(results, variation.yields, strict=True):
                    result[rows] = _put(result.take(rows, axis=0), value(theirs) if callable(value) else value, acts)

    @cached_property
    def _variations(self) -> dict[Step, list[tuple[Variation, Integers]]]:
        by_step: dict[Step, list[tuple[Variation, Integers]]] = {step: [] for step in Step}
        for place in sorted(set(self._bugs.ravel().tolist()) - {_NO_BUG}):
            rows = np.flatnonzero(self._bugs == place) // 2
            for variation in CATALOGUE[place].variations:
                by_step[variation.step].append((variation, rows))
        return by_step


def _put(cells: Cells, value: Cells | int, where: Cells) -> Cells:
    # On small integers, arithmetic is many times faster than a masked copy.
    cells += (np.asarray(value, dtype=np.int8) - cells) * where
    return cells


def _read_off(digits: list[Cells]) -> Integers:
    """The written columns as one number. Gaps close up, and a result of 10 or more takes two places."""
    number = np.zeros(digits[0].shape, dtype=np.int64)
    empty = np.ones(number.shape, dtype=np.bool_)
    for digit in reversed(digits):
        written = digit != BLANK
        number *= 1 + np.int8(9) * written + np.int8(90) * (digit > 9)
        number += digit * written
        empty &= ~written
    number[empty] = NO_ANSWER
    return number
