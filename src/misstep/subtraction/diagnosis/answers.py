"""Reads a class's answers from a table, as teachers type them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from misstep.core.errors import BadInput
from misstep.core.tables import MissingColumn, Row, read_table
from misstep.subtraction.diagnosis.cells import read_attempt
from misstep.subtraction.diagnosis.records import Attempt

MAX_PUPILS = 10_000
MAX_ANSWERS_EACH = 500
MAX_ANSWERS = 250_000

_LAYOUTS = (("problem", "answer"), ("question", "answer"), ("top", "bottom", "answer"))
_GRID_LAYOUTS = (("pupil",), ("first_name",), ("pupil_id",))
_PEOPLE = ("pupil", "student", "child", "learner")
_ALSO_CALLED = {
    "pupil": [
        *_PEOPLE,
        "name",
        "full_name",
        *(f"{who}{tail}" for who in _PEOPLE for tail in ("s", "_name", "_s_name")),
    ],
    "first_name": ["forename", "given_name", "firstname"],
    "last_name": ["surname", "family_name", "lastname"],
    "pupil_id": [f"{who}_{tail}" for who in _PEOPLE for tail in ("id", "no", "number")],
    "class": ["group", "form"],
    "problem": ["sum", "subtraction"],
    "top": ["a", "minuend", "top_number", "first_number"],
    "bottom": ["b", "subtrahend", "bottom_number", "second_number"],
    "answer": ["response", "wrote", *(f"{who}{tail}_answer" for who in _PEOPLE for tail in ("", "_s"))],
}
_ALIASES = {alias: name for name, aliases in _ALSO_CALLED.items() for alias in aliases}
_SUMMARY_ROWS = {"total", "totals", "average", "mean"}


class _Who(NamedTuple):
    name: str
    details: str
    """Whatever tells namesakes apart."""


def read_answers(path: Path) -> dict[str, list[Attempt]]:
    """Each pupil's attempts, in the file's order. A file that names nobody is one pupil's, named after it."""
    pupils = _by_pupil(_attempts(path))
    if not pupils:
        raise BadInput(f"{path} holds no answers. Add rows under the header.")
    if nameless := pupils.get(_Who("", "")):
        if len(pupils) > 1:
            raise BadInput(f"{path}: the first answers have no pupil. Put a name in the first row.")
        problem, times = Counter((attempt.a, attempt.b) for attempt in nameless).most_common(1)[0]
        if times > 1:
            raise BadInput(
                f"{path}: {problem[0]} - {problem[1]} comes {times} times, so this may be a class. "
                'Name each pupil in a column headed "pupil".'
            )
        return {path.stem: nameless}
    namesakes = Counter(who.name for who in pupils)
    return {_label(who, namesakes[who.name] > 1): attempts for who, attempts in pupils.items()}


def check_answers(pupils: Mapping[str, Iterable[tuple[int, int, int | None]]]) -> dict[str, list[Attempt]]:
    """Holds answers that were given in Python to the same rules as a file's."""

    def attempts() -> Iterator[tuple[str, _Who, Attempt]]:
        for pupil, answers in pupils.items():
            where = f'pupil "{pupil!s:.40}"'
            if not (given := list(answers)) or not all(isinstance(each, Sized) and len(each) == 3 for each in given):
                raise BadInput(f"{where}: give one or more answers, each as (a, b, answer).")
            for a, b, answer in given:
                yield (
                    where,
                    _Who(str(pupil), ""),
                    read_attempt(f"{a} - {b}", "" if answer is None else str(answer), where),
                )

    return {who.name: theirs for who, theirs in _by_pupil(attempts()).items()}


def _by_pupil(attempts: Iterable[tuple[str, _Who, Attempt]]) -> dict[_Who, list[Attempt]]:
    pupils: dict[_Who, list[Attempt]] = {}
    for count, (where, who, attempt) in enumerate(attempts, 1):
        pupils.setdefault(who, []).append(attempt)
        if len(pupils) > MAX_PUPILS or len(pupils[who]) > MAX_ANSWERS_EACH or count > MAX_ANSWERS:
            raise BadInput(
                f"{where}: past the limit of {MAX_PUPILS:,} pupils, {MAX_ANSWERS_EACH} answers a pupil or "
                f"{MAX_ANSWERS:,} answers in all. Diagnose fewer at a time."
            )
    return pupils


def _label(who: _Who, has_namesake: bool) -> str:
    return f"{who.name} ({who.details})" if has_namesake and who.details else who.name


def _attempts(path: Path) -> Iterator[tuple[str, _Who, Attempt]]:
    who = _Who("", "")
    spellings: dict[str, str] = {}
    for number, row in _rows(path):
        where = f"{path}, row {number}"
        id = _tidy(row.get("pupil_id", ""))
        parts = row.get("first_name", ""), row.get("pupil", ""), row.get("last_name", "")
        # A name that is typed once, or spans merged cells, holds for the rows below it.
        if name := _tidy(" ".join(parts)) or id:
            folded = unicodedata.normalize("NFKC", name).casefold().strip(" .,:\0")
            if folded in _SUMMARY_ROWS:
                continue
            name = spellings.setdefault(folded, name)
            details = _tidy(f"{row.get('class', '')} {id}")
            who = _Who(name, details or (who.details if name == who.name else ""))
        elif "answer" not in row:
            raise BadInput(f"{where} has no pupil. Put a name in it.")
        for problem, answer in _cells(row):
            yield where, who, read_attempt(problem, answer, where)


def _rows(path: Path) -> Iterator[tuple[int, Row]]:
    """One row an answer; or else a grid, with one row a pupil and one column a problem."""
    try:
        columns = _columns(path, _LAYOUTS)
    except MissingColumn as missing:
        columns = []
        with suppress(MissingColumn):
            columns = _columns(path, _GRID_LAYOUTS)
            if not columns:
                return iter(())
        if "answer" in columns or not _grid_columns(columns):
            raise missing from None
    # Asking for every column that will be used makes sure that none of them is there twice.
    used = [name for name in columns if name in _ALSO_CALLED or name == "question"] + _grid_columns(columns)
    return read_table(path, used, aliases=_ALIASES) if columns else iter(())


def _columns(path: Path, layouts: Sequence[Sequence[str]]) -> list[str]:
    """Empty if no row follows the header."""
    return next((list(row) for _, row in read_table(path, *layouts, aliases=_ALIASES)), [])


def _grid_columns(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if name and not any(map(str.isalpha, name))]


def _cells(row: Row) -> list[tuple[str, str]]:
    """The problems in a row, each with its answer."""
    if "answer" not in row:
        return [(problem, row[problem]) for problem in _grid_columns(row)]
    if "top" in row and "bottom" in row:
        problem = f"{row['top']} - {row['bottom']}" if (row["top"] + row["bottom"]).strip() else ""
    else:
        problem = row["problem" if "problem" in row else "question"]
    return [(problem, row["answer"])] if (problem + row["answer"]).strip() else []


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
