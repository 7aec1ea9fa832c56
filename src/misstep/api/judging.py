"""Judging a whole course."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from misstep.api import Place
from misstep.core.machine import Machine
from misstep.core.parallel import map_in_order
from misstep.core.progress import Progress
from misstep.core.records import Identified
from misstep.core.writing import encode, require_replaceable, write_lines
from misstep.courses.course import Course
from misstep.courses.records import Submission
from misstep.judge.judge import Judge
from misstep.judge.outcomes import Outcome


class _Line(Identified):
    passes: str = Field(alias="pass")
    outcomes: tuple[Outcome, ...]
    compiler_error: str
    stable: tuple[bool, ...] | None


@dataclass(frozen=True)
class CourseVerdicts:
    """Counts of submissions. Of those `recorded` by the course, `agreed` have the same passes here."""

    passed: int = 0
    failed: int = 0
    did_not_compile: int = 0
    recorded: int = 0
    agreed: int = 0


def judge_course(
    course: Place, out: Place, *, stability: bool = False, machine: Machine | None = None
) -> CourseVerdicts:
    """Writes a line of outcomes for each submission, in the course's order and in flat memory."""
    machine, opened, counts = machine or Machine(), Course.open(Path(course)), Counter[str]()
    require_replaceable(Path(out), _Line)
    total = sum(1 for _ in opened.submissions())  # Also finds a bad line before hours are spent.

    def judge_one(submission: Submission) -> tuple[_Line, str, str | None]:
        found = judge.judge(opened.problems[submission.problem_id], submission.source, check_stability=stability)
        line = _Line.model_validate({"id": submission.id, "pass": found.passes, **vars(found)})
        kind = "passed" if "0" not in line.passes else "failed" if found.compiles else "did_not_compile"
        return line, kind, submission.passes

    def lines() -> Iterator[bytes]:
        for line, kind, record in judged:
            counts.update({kind: 1, "recorded": record is not None, "agreed": record == line.passes})
            progress.advance()
            yield encode(line)

    with (
        Judge(opened.rules, machine) as judge,
        Progress(f"judging {opened.rules.label}", total, machine) as progress,
        closing(map_in_order(judge_one, opened.submissions(), judge.jobs)) as judged,
    ):
        write_lines(Path(out), lines())
    return CourseVerdicts(**counts)
