"""Reads one problem and its answer, as teachers type them."""

import re
import unicodedata

from misstep.core.errors import BadInput
from misstep.subtraction.classroom.columns import MAX_DIGITS
from misstep.subtraction.diagnosis.records import Attempt

_NOTHING_WRITTEN = {"", "-", "?", "blank", "(blank)", "n/a", "na", "none", "skipped", "absent"}
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-") | {"\u2019": "'"})
_WHOLE_NUMBER = re.compile(r"(-?(?:[1-9]\d{0,2}(?:[,.']\d{3})+|\d+))(?:[.,]0{1,2})?")


def read_attempt(problem: str, answer: str, where: str) -> Attempt:
    a, b = _problem(problem, where)
    return Attempt(a=a, b=b, answer=_answer(answer, where))


def _plain(cell: str) -> str:
    """Without spaces, and with ordinary digits and dashes. A gap in an answer closes up."""
    return re.sub(r"[\s_\u200b]", "", unicodedata.normalize("NFKC", cell[:200]).translate(_DASHES)).lstrip("'")


def _whole_number(text: str) -> int | None:
    found = _WHOLE_NUMBER.fullmatch(text)
    return int(re.sub("[,.']", "", found[1])) if found else None


def _problem(cell: str, where: str) -> tuple[int, int]:
    top, _, bottom = _plain(cell).rstrip("?").strip("=").partition("-")
    a, b = _whole_number(top), _whole_number(bottom)
    if a is None or b is None or b < 0:
        raise BadInput(
            f'{where}: "{cell[:40]}" is not a subtraction of whole numbers, such as 502 - 178. '
            "If a spreadsheet turned it into a date or a result, type it again with = at the end."
        )
    if b > a:
        raise BadInput(f"{where}: {a} - {b} goes below zero. Put the larger number first.")
    if a >= 10**MAX_DIGITS:
        raise BadInput(f"{where}: {a} is longer than the limit of {MAX_DIGITS} digits.")
    return a, b


def _answer(cell: str, where: str) -> int | None:
    if (text := _plain(cell)).casefold() in _NOTHING_WRITTEN:
        return None
    if (answer := _whole_number(text)) is None or abs(answer) >= 10 ** (2 * MAX_DIGITS):
        raise BadInput(
            f'{where}: the answer "{cell[:40]}" is not a whole number of up to {2 * MAX_DIGITS} digits. '
            "Type what the pupil wrote, or leave the cell empty."
        )
    return answer
