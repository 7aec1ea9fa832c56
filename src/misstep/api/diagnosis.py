"""Diagnosing pupils' subtraction, and the worksheet to give them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from misstep.api import Place
from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.pages import require_own_page
from misstep.core.progress import Progress
from misstep.core.writing import write_lines
from misstep.subtraction.diagnosis import display
from misstep.subtraction.diagnosis.answers import check_answers, read_answers
from misstep.subtraction.diagnosis.choosing import DIGITS, best_worksheet
from misstep.subtraction.diagnosis.pupil import diagnose_pupil
from misstep.subtraction.diagnosis.records import Problem, PupilDiagnosis

MAX_WORKSHEET = 100


def diagnose(
    answers: Place | Mapping[str, Iterable[tuple[int, int, int | None]]],
    *,
    html: Place | None = None,
    machine: Machine | None = None,
) -> list[PupilDiagnosis]:
    """Diagnoses each pupil, and writes a printable page to `html`. Not validated on real children.

    `answers` is a CSV or xlsx file, or each pupil's `(a, b, answer)` with None for a blank.
    """
    _require_own_page(html)
    pupils = check_answers(answers) if isinstance(answers, Mapping) else read_answers(Path(answers))
    found = []
    with Progress("diagnosing", len(pupils), machine or Machine()) as progress:
        for pupil, attempts in pupils.items():
            found.append(diagnose_pupil(pupil, attempts))
            progress.advance()
    if html is not None:
        write_lines(Path(html), [display.diagnoses_as_html(found).encode()])
    return found


def worksheet(problems: int = 20, *, digits: int = 4, html: Place | None = None) -> list[Problem]:
    """The problems of up to `digits` digits that best tell the bugs apart. A page to hand out goes to `html`."""
    if not 1 <= problems <= MAX_WORKSHEET:
        raise BadInput(f"--problems must be from 1 to {MAX_WORKSHEET}.")
    if digits not in DIGITS:
        raise BadInput(f"--digits must be from {DIGITS[0]} to {DIGITS[-1]}.")
    _require_own_page(html)
    chosen = best_worksheet(problems, digits)
    if html is not None:
        write_lines(Path(html), [display.worksheet_as_html(chosen).encode()])
    return chosen


def _require_own_page(html: Place | None) -> None:
    if html is not None:
        require_own_page(Path(html), display.PAGE_MARK)
