"""Writes a course folder, whole or not at all, and counts what went into it."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.records import JsonObject
from misstep.core.writing import encode, encode_fields
from misstep.courses.course import PROBLEMS, RULES, SUBMISSIONS
from misstep.courses.records import CourseRules, Problem


@dataclass
class Imported:
    """What an import kept. `dropped` and `remarks` count rows or problems, by cause."""

    name: str = ""
    problems: int = 0
    submissions: int = 0
    students: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)


def write_course(
    draft: Path, rules: CourseRules, problems: Iterable[Problem], submissions: Iterable[JsonObject], counts: Imported
) -> Imported:
    """Submissions are plain fields, since there may be millions. `problems` is read after them."""
    students = set()
    with (draft / SUBMISSIONS).open("wb") as file:
        for submission in submissions:
            file.write(encode_fields(submission))
            students.add(submission["student_id"])
            counts.submissions += 1
    lines = [encode(problem) for problem in problems]
    if not counts.submissions:
        causes = "; ".join(f"{cause} ({count:,})" for cause, count in counts.dropped.most_common())
        raise BadInput(f"no submission could be imported{': ' + causes if causes else ''}.")
    (draft / PROBLEMS).write_bytes(b"".join(lines))
    settings = rules.model_dump(mode="json")
    (draft / RULES).write_text(
        "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items()),
        encoding="utf-8",
    )
    counts.name, counts.problems, counts.students = rules.label, len(lines), len(students)
    return counts
