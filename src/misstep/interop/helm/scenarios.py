"""Selects instances from CodeInsight's scenario files, as HELM does."""

from collections import defaultdict
from collections.abc import Callable, Container
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.reading import read_json
from misstep.core.tables import Row, read_table
from misstep.courses.cells import read_id
from misstep.courses.codeinsight import files
from misstep.courses.codeinsight.importer import read_problem
from misstep.courses.records import Test
from misstep.interop.helm.instances import Attempt, Instance
from misstep.programming.kinds import CODE_EFFICIENCY, CORRECT_CODE, EDGE_CASE, STUDENT_CODING, STUDENT_MISTAKE
from misstep.programming.records import HISTORY_LENGTH, TopicRecord

_FILES = {
    STUDENT_MISTAKE: files.MISTAKES,
    STUDENT_CODING: files.CODING,
    CORRECT_CODE: files.CODING,
    CODE_EFFICIENCY: files.EFFICIENCY,
    EDGE_CASE: files.EDGE_CASES,
}
_PROBLEM = "question_unittest_id"
_MARKERS = ("Input:", "STD input:", "Output:")


def select(kind: str, course: Path, tests: int, left_out: dict[str, int]) -> list[Instance]:
    """`tests` is HELM's `num_testcases`."""
    column = files.source_column(_FILES[kind])
    columns = ["student_id", _PROBLEM, "timestamp", "question_template", "question_unittests", "pass", column]
    rows = [row for _, row in read_table(_file(course, _FILES[kind]), columns)]
    as_integer = _integer_reader([row["pass"].strip() for row in rows])
    tested = _tested_ids(course) if kind in (CODE_EFFICIENCY, EDGE_CASE) else None
    profiles = _profiles(course) if kind not in (CORRECT_CODE, CODE_EFFICIENCY) else {}
    shown = 0 if kind in (CORRECT_CODE, EDGE_CASE) else HISTORY_LENGTH

    def attempt(row: Row) -> Attempt:
        problem = read_problem(read_id(row[_PROBLEM]), row)
        as_read = {"template": row["question_template"], "tests": _read_tests(row["question_unittests"]) or ()}
        return Attempt(problem.model_copy(update=as_read), row[column])

    def flaw(group: list[Row]) -> str | None:
        if len(group) <= shown:
            return "fewer than four rows"
        row = group[shown]
        if tested is not None and (read_id(row[_PROBLEM]) == "0" or read_id(row[_PROBLEM]) not in tested):
            return f"problem 0, or one that is not in {files.TESTED_IDS}.json"
        if (found := _read_tests(row["question_unittests"])) is None or len(found) < tests:
            return "HELM cannot read the tests, or finds too few"
        return "no pass value, on which HELM stops" if kind != CORRECT_CODE and not as_integer(row["pass"]) else None

    instances = []
    for owner, group in _groups(rows, kind):
        if reason := flaw(group):
            left_out[reason] = left_out.get(reason, 0) + 1
            continue
        problem, source = attempt(group[shown])
        target = Attempt(problem.model_copy(update={"tests": problem.tests[: tests if tests >= 0 else None]}), source)
        if kind == CORRECT_CODE:
            instances.append(Instance(owner, None, target))
        else:
            history, passes = tuple(map(attempt, group[:shown])), as_integer(group[shown]["pass"])
            instances.append(Instance(f"{owner}_{problem.id}", owner, target, passes, history, profiles.get(owner, ())))
    return instances


def _groups(rows: list[Row], kind: str) -> list[tuple[str, list[Row]]]:
    """Times are sorted as text, and mistakes by problem first."""

    def by_number(id: str) -> tuple[int, str]:
        return len(id), id

    def place(row: Row) -> object:
        problem = by_number(read_id(row[_PROBLEM])) if kind == STUDENT_MISTAKE else ()
        return problem, not row["timestamp"], row["timestamp"]

    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows if kind == CORRECT_CODE else sorted(rows, key=place):  # type: ignore[arg-type]
        groups[read_id(row[_PROBLEM if kind == CORRECT_CODE else "student_id"])].append(row)
    return [(owner, groups[owner]) for owner in sorted(groups, key=by_number) if owner]


def _read_tests(text: str) -> tuple[Test, ...] | None:
    """HELM cuts at the first of each marker, wherever it stands."""
    tests = []
    for number, block in enumerate(text.split("Unittest")[1:]):
        body = block[block.find(":") + 1 :]
        starts = [body.find(marker) for marker in _MARKERS]
        if -1 in starts:
            return None
        spans = zip(_MARKERS, starts, [*starts[1:], None], strict=True)
        code, stdin, output = (body[start + len(marker) : end].strip() for marker, start, end in spans)
        tests.append(Test(id=str(number), code=code, stdin=stdin, expected_output=output))
    return tuple(tests)


def _integer_reader(column: list[str]) -> Callable[[str], str]:
    """One value that is not an integer makes pandas read the whole column as floats."""
    number = int if all(map(str.isdecimal, column)) else float

    def read(cell: str) -> str:
        try:
            return str(abs(int(number(cell))))
        except (ValueError, OverflowError):
            return ""

    return read


def _tested_ids(course: Path) -> Container[object]:
    path = _file(course, files.TESTED_IDS)
    ids = read_json(path)
    if not isinstance(ids, dict):
        raise BadInput(f"{path}: expected one JSON object, with a key for each problem.")
    return ids


def _profiles(course: Path) -> dict[str, tuple[TopicRecord, ...]]:
    path, profiles = _file(course, files.PROFILES), defaultdict[str, tuple[TopicRecord, ...]](tuple)
    for number, row in read_table(path, ["student_id", "topic", "pass_rate", "perfect"]):
        if row["pass_rate"].strip() and row["perfect"].strip():
            try:
                rates = [float(row[name].replace(",", ".")) for name in ("pass_rate", "perfect")]
            except ValueError:
                raise BadInput(f"{path}, row {number}: pass_rate and perfect must be numbers.") from None
            profiles[read_id(row["student_id"])] += (
                TopicRecord(topic=row["topic"], pass_rate=rates[0], solved_rate=rates[1]),
            )
    return profiles


def _file(course: Path, name: str) -> Path:
    path = files.find(course / files.ORIGINALS, name)
    if path is None:
        raise BadInput(
            f"--like-helm needs CodeInsight's file {name}, and {course} was not imported with it. "
            "Make the course with `misstep import codeinsight`, from a folder that has it."
        )
    return path
