"""Tells, column by column, how a procedure comes to an answer."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from misstep.subtraction.classroom.columns import Pupils
from misstep.subtraction.classroom.population import Bugs
from misstep.subtraction.classroom.variations import BLANK, Page
from misstep.subtraction.diagnosis.records import Attempt, WorkedAnswer, WorkedColumn

_PLACES = (
    *("ones", "tens", "hundreds"),
    *("thousands", "ten thousands", "hundred thousands"),
    *("millions", "ten millions", "hundred millions"),
)


class _Told(NamedTuple):
    words: str
    effect: tuple[int, list[str]]


def work_through(bugs: Bugs, attempt: Attempt) -> WorkedAnswer:
    pupil, expert = Pupils.of([bugs]), Pupils.of([()])
    page = Page.fresh(1, np.array([(attempt.a, attempt.b)], dtype=np.int64))
    columns = []
    for place in range(page.width):
        # The expert starts from the pupil's own page, so that one mistake is marked once.
        due = _tell(expert, deepcopy(page), place)
        done = _tell(pupil, page, place)
        should = None if done.effect == due.effect else due.words
        columns.append(WorkedColumn(column=_PLACES[place], does=done.words, should=should))
        if page.stopped.item():
            break
    return WorkedAnswer(a=attempt.a, b=attempt.b, answer=attempt.answer, columns=tuple(columns))


def _tell(pupil: Pupils, page: Page, place: int) -> _Told:
    before = _digits(page)
    digit, gain, subtracted = (int(cells.item()) for cells in pupil.work(page, place))
    after = _digits(page)
    payments = [
        f"the {'bottom ' * (side == 'bottom')}{before[side][left]} in the {_PLACES[left]} becomes {after[side][left]}"
        for left in range(place + 1, page.width)
        for side in before
        if before[side][left] != after[side][left]
    ]
    top, bottom = after["top"][place], after["bottom"][place]
    steps = [
        f"reads {_name(before[side][place])} as {after[side][place]}"
        for side in before
        if before[side][place] != after[side][place]
    ]
    if gain:
        steps += [f"{top} becomes {top + gain}", *(payments or ["nothing on the left is reduced"])]
    if not subtracted:
        written = "stops" if page.stopped.item() else "writes nothing" if digit == BLANK else f"writes {digit}"
        steps.append(f"sees {top} over {_name(bottom)} and {written}")
    elif bottom == BLANK:
        steps.append(f"brings down the {digit}")
    elif top + gain < bottom:
        steps.append(f"{top} - {bottom} has nothing to borrow from, so {digit}")
    else:
        steps.append(f"{top + gain} - {bottom} = {digit}")
    return _Told("; ".join(steps), (digit, payments))


def _digits(page: Page) -> dict[str, list[int]]:
    return {"top": [cells.item() for cells in page.top], "bottom": [cells.item() for cells in page.bottom]}


def _name(digit: int) -> str:
    return "a blank" if digit == BLANK else str(digit)
