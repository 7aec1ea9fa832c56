"""Imports the public sample's scenario files, or the full log."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.records import JsonObject, digest
from misstep.core.tables import Row, read_table
from misstep.core.writing import new_folder
from misstep.courses import cells
from misstep.courses.codeinsight import files
from misstep.courses.codeinsight.unittests import read_tests
from misstep.courses.downloads import download, is_address
from misstep.courses.records import CourseRules, Problem
from misstep.courses.writing import Imported, write_course

RULES = CourseRules(
    name="codeinsight", language="cpp", compile_flags=("-std=c++11",), compare="trimmed", cpu_seconds=10
)

_OF_A_SUBMISSION = ("student_id", "question_unittest_id", "timestamp")
_OF_A_PROBLEM = ("question_template", "question_unittests")
_NOT_SUBMITTED = ("saved", "started", "attempt finished", "manually graded")


def sample_address() -> str:
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    return f"{hub.rstrip('/')}/datasets/Kazchoko/my_dataset/resolve/main"


def import_codeinsight(source: str, out: Path, is_judgeable: Callable[[Problem], bool]) -> Imported:
    """`source` is a folder, one of its files, or a folder's address."""
    with new_folder(out) as draft:
        originals, reader = draft / files.ORIGINALS, _Reader(is_judgeable)
        folder = originals if is_address(source) else Path(source)
        if is_address(source):
            originals.mkdir()
            for name in files.SAMPLE:
                download(f"{source.rstrip('/')}/{name}", originals / name, optional=files.MISTAKES not in name)
        elif folder.is_file():
            folder = folder.parent
        log, infos = files.find(folder, files.LOG), files.find(folder, files.PROBLEMS)
        scenarios = {name: path for name in files.SCENARIOS if (path := files.find(folder, name))}
        if log and not infos:
            raise BadInput(f"{log} needs its problems beside it, in {files.PROBLEMS}.csv.")
        if not (log or scenarios):
            raise BadInput(
                f"{source} is not a folder with {files.LOG}.csv, or a scenario file such as {files.MISTAKES}.csv."
            )
        rows = reader.of_log(log, infos) if log and infos else reader.of_scenarios(scenarios)
        write_course(draft, RULES.model_copy(update={"public": not log}), reader.problems(), rows, reader.counts)
        if scenarios and folder != originals:
            originals.mkdir()
            for path in filter(None, (files.find(folder, Path(name).stem) for name in files.SAMPLE)):
                shutil.copyfile(path, originals / path.name)
        return reader.counts


def read_problem(id: str, row: Row) -> Problem:
    return Problem(
        id=id,
        name=row.get("question_name", "").strip(),
        statement=cells.unix_lines(row.get("question_text", "")).strip(),
        topic=row.get("topic", "").strip(),
        week=cells.read_week(row.get("week", "")),
        tests=read_tests(row["question_unittests"]),
        template=cells.unix_lines(row["question_template"]),
    )


class _Reader:
    def __init__(self, is_judgeable: Callable[[Problem], bool]) -> None:
        self.counts = Imported()
        self._is_judgeable = is_judgeable
        self._problems: dict[str, Problem | None] = {}

    def problems(self) -> Iterator[Problem]:
        yield from filter(None, self._problems.values())

    def of_log(self, log: Path, infos: Path) -> Iterator[JsonObject]:
        for _, row in read_table(infos, ["question_id", *_OF_A_PROBLEM]):
            self._note_problem(cells.read_id(row["question_id"]), row)
        for number, row in read_table(log, [*_OF_A_SUBMISSION, "response"]):
            if submission := self._submission(row, row["response"], log, number):
                yield self._with_passes(submission, row)

    def of_scenarios(self, paths: dict[str, Path]) -> Iterator[JsonObject]:
        seen = set()
        for name, path in paths.items():
            column = files.source_column(name)
            for number, row in read_table(path, [*_OF_A_SUBMISSION, *_OF_A_PROBLEM, column]):
                self._note_problem(cells.read_id(row["question_unittest_id"]), row)
                if submission := self._submission(row, row[column], path, number):
                    if (same := digest(submission)) in seen:
                        self.counts.dropped["rows that repeat another"] += 1
                    else:
                        seen.add(same)
                        yield self._with_passes(submission, row)

    def _note_problem(self, id: str, row: Row) -> None:
        if id not in self._problems:
            problem, flaw = read_problem(id, row), None
            if not problem.tests:
                flaw = "problems whose tests cannot be read"
            elif not self._is_judgeable(problem):
                flaw = "problems with no template that can be filled in"
            self._problems[id] = None if flaw else problem
            self.counts.dropped.update([flaw] if flaw else [])
        known, solution = self._problems[id], cells.unix_lines(row.get("response_correct", ""))
        if known and not known.solution and solution.strip():
            self._problems[id] = known.model_copy(update={"solution": solution})

    def _submission(self, row: Row, source: str, path: Path, number: int) -> JsonObject | None:
        student, problem = cells.read_id(row["student_id"]), cells.read_id(row["question_unittest_id"])
        time = cells.read_time(row["timestamp"], day_first=True)
        if True not in cells.possible_orders(row["timestamp"]):
            raise BadInput(
                f'{path}, row {number}: "{row["timestamp"]}" has its month first, and CodeInsight has the day first. '
                "If a spreadsheet rewrote the dates, use the original file, or write them as 2023-10-06 19:30:47."
            )
        if row.get("response_type", "").strip().lower().startswith(_NOT_SUBMITTED):
            cause = "rows that are not submissions"
        elif not self._problems.get(problem):
            cause = "rows at a problem that is dropped or unknown"
        elif not student:
            cause = "rows with no student"
        elif not time:
            cause = "rows with no time that can be read"
        elif not source or source.isspace():
            cause = "rows with no code"
        else:
            return {
                "student_id": student,
                "problem_id": problem,
                "submitted_at": time.isoformat(),
                "source": cells.unix_lines(source),
            }
        self.counts.dropped[cause] += 1
        return None

    def _with_passes(self, submission: JsonObject, row: Row) -> JsonObject:
        problem, written = self._problems[submission["problem_id"]], row.get("pass", "")
        assert problem
        passes = cells.read_passes(written, len(problem.tests))
        if passes != written:
            self.counts.remarks["pass values were repaired" if passes else "pass values are unknown"] += 1
        return {"id": str(self.counts.submissions), **submission, "pass": passes}
