"""Reads a list of students."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.reading import read_text
from misstep.core.tables import MissingColumn, read_table

_HEADINGS = dict.fromkeys(["student", "students", "student_ids", "studentid", "id", "ids"], "student_id")


def read_roster(path: Path, known: Sequence[str]) -> list[str]:
    """The `known` students that the file lists: one id a line, or a table with a column `student_id`."""
    loosely: dict[str, list[str]] = {}
    for student in known:
        loosely.setdefault(_loose(student), []).append(student)
    listed = set()
    for number, written in _entries(path):
        matches = loosely.get(_loose(written), [])
        if written not in matches and len(matches) != 1:
            raise BadInput(
                f'{path}, row {number}: the course has no student "{written[:40]}". '
                "List one id a line, or give a table with a column named student_id."
            )
        listed.add(written if written in matches else matches[0])
    if not listed:
        raise BadInput(f"{path} lists no students.")
    return sorted(listed)


def _entries(path: Path) -> Iterator[tuple[int, str]]:
    cells = None
    with suppress(MissingColumn):
        cells = [(number, row["student_id"]) for number, row in read_table(path, ["student_id"], aliases=_HEADINGS)]
    if cells is None:
        lines = enumerate(read_text(path).splitlines(), 1)
        cells = [(number, cell) for number, line in lines for cell in re.split("[,;\t]", line)]
    return ((number, id) for number, cell in cells if (id := cell.strip().strip("[]\"'")))


def _loose(id: str) -> str:
    """A spreadsheet turns 007 into 7 or 7.0."""
    number = re.fullmatch(r"0*(\d+)(?:\.0)?", id)
    return number[1] if number else id.casefold()
