"""Imports a lecturer's own two tables: problems with their tests, and submissions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.reading import parse_json, validate
from misstep.core.records import JsonObject
from misstep.core.tables import Row, column_name, read_table
from misstep.core.writing import new_folder
from misstep.courses import cells
from misstep.courses.dates import DateOrder, Dates
from misstep.courses.records import CourseRules, Problem
from misstep.courses.writing import Imported, write_course

_ABOUT_A_PROBLEM = ("name", "statement", "topic", "week", "template", "solution")
_OF_PROBLEMS = ("problem_id", *_ABOUT_A_PROBLEM, "test_id", "test_code", "stdin", "expected_output", "tests")
_OF_SUBMISSIONS = ("id", "student_id", "problem_id", "source", "submitted_at", "order", "pass")
_IN_THE_PROBLEMS_TABLE = {"problem_id": ["id"], "test_code": ["code"]}


class _Columns:
    """For each of our names, the user's names for it, and then our own."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._theirs: dict[str, list[str]] = {}
        known = list(dict.fromkeys([*_OF_PROBLEMS, *_OF_SUBMISSIONS]))
        for ours, theirs in pairs:
            if column_name(ours) not in [*known, "code"]:
                raise BadInput(f'--column takes OURS=THEIRS, and "{ours}" is not one of ours: {", ".join(known)}.')
            self._theirs.setdefault(column_name(ours), []).append(column_name(theirs))
        self.unseen = {column_name(theirs): theirs for _, theirs in pairs}

    def read(
        self, path: Path, ours: Sequence[str], required: Sequence[Sequence[str]], also: Mapping[str, list[str]]
    ) -> Iterator[tuple[int, Row]]:
        """Rows under our names. Each entry of `required` lists columns of which one must be there."""

        def names(name: str) -> list[str]:
            forms = [name, *also.get(name, [])]
            return [*(theirs for form in forms for theirs in self._theirs.get(form, [])), *forms]

        layouts = product(*([form for name in choice for form in names(name)] for choice in required))
        chosen, ids = None, [name for name in ours if name.endswith("id")]
        for number, theirs in read_table(path, *layouts):
            if chosen is None:
                chosen = {name: next((form for form in names(name) if form in theirs), "") for name in ours}
                self.unseen = {form: typed for form, typed in self.unseen.items() if form not in theirs}
            row = {name: theirs[form] if form else "" for name, form in chosen.items()}
            if rounded := [row[name] for name in ids if cells.is_rounded(row[name])]:
                raise BadInput(
                    f'{path}, row {number}: a spreadsheet rounded the id "{rounded[0]}". Save that column as text.'
                )
            yield number, row
        if chosen is None:
            raise BadInput(f"{path} has no rows below its header.")


def import_tables(
    problems_file: Path,
    submissions_file: Path,
    out: Path,
    rules: CourseRules,
    pairs: Sequence[tuple[str, str]],
    dates: DateOrder | None,
    is_judgeable: Callable[[Problem], bool],
) -> Imported:
    columns, counts = _Columns(pairs), Imported()

    def rows() -> Iterator[tuple[int, Row]]:
        required = [["student_id"], ["problem_id"], ["source"], ["submitted_at", "order"]]
        return columns.read(submissions_file, _OF_SUBMISSIONS, required, {})

    with new_folder(out) as draft:
        problems = _read_problems(problems_file, columns)
        if broken := [id for id, problem in problems.items() if not is_judgeable(problem)]:
            raise BadInput(
                f'{problems_file}: problem "{broken[0]}" needs a test and, if its tests are code, '
                "a template with {{ STUDENT_ANSWER }} that can be filled in."
            )
        next(rows())  # For its header.
        if columns.unseen:
            raise BadInput(
                f'neither table has a column "{next(iter(columns.unseen.values()))}". Correct that --column.'
            )
        work = _read_submissions(submissions_file, rows(), problems, Dates(submissions_file, rows, dates), counts)
        return write_course(draft, rules, problems.values(), work, counts)


def _read_problems(path: Path, columns: _Columns) -> dict[str, Problem]:
    """A row is a test. One with no problem belongs to the row above, as under a merged cell."""
    fields: dict[str, JsonObject] = {}
    id = ""
    required = [["problem_id"], ["expected_output", "tests"]]
    for number, row in columns.read(path, _OF_PROBLEMS, required, _IN_THE_PROBLEMS_TABLE):
        where, id = f"{path}, row {number}", cells.read_id(row["problem_id"]) or id
        if not id:
            raise BadInput(f"{where}: the problem's id is missing.")
        problem = fields.setdefault(id, {"id": id, "tests": []})
        for name in _ABOUT_A_PROBLEM:
            text = cells.unix_lines(row[name] if name in ("template", "solution") else row[name].strip())
            if text.strip() and problem.setdefault(name, text).strip() != text.strip():
                raise BadInput(f'{where}: the {name} of problem "{id}" differs from that in an earlier row.')
        if row["tests"].strip():
            listed = parse_json(row["tests"], where)
            problem["tests"] += listed if isinstance(listed, list) else [listed]
        elif any(row[name] for name in ("test_id", "test_code", "stdin", "expected_output")):
            code, stdin, output = (cells.unix_lines(row[name]) for name in ("test_code", "stdin", "expected_output"))
            named = {"id": test_id} if (test_id := cells.read_id(row["test_id"])) else {}
            problem["tests"].append({**named, "code": code, "stdin": stdin, "expected_output": output})
    for problem in fields.values():
        problem["week"] = cells.read_week(problem.get("week", ""))
        problem["tests"] = [
            {"id": str(n)} | test if isinstance(test, dict) else test for n, test in enumerate(problem["tests"])
        ]
    return {id: validate(Problem, problem, f'{path}, problem "{id}"') for id, problem in fields.items()}


def _read_submissions(
    path: Path, rows: Iterator[tuple[int, Row]], problems: Mapping[str, Problem], dates: Dates, counts: Imported
) -> Iterator[JsonObject]:
    loosely = {id.casefold(): problem for id, problem in problems.items()}
    spellings: dict[str, str] = {}
    ids, untried, unknown = set(), set(problems), ""
    for number, row in rows:
        where = f"{path}, row {number}"
        student, problem_id = cells.read_id(row["student_id"]), cells.read_id(row["problem_id"])
        problem = problems.get(problem_id) or loosely.get(problem_id.casefold())
        if not row["source"].strip():
            counts.dropped["rows with no code"] += 1
            continue
        if not problem:
            unknown = unknown or f'rows at a problem that is not in the problems table, such as "{problem_id[:40]}"'
            counts.dropped[unknown] += 1
            continue
        time, order = dates.read(row["submitted_at"], where), cells.read_order(row["order"])
        if not student:
            raise BadInput(f"{where}: the student is missing.")
        if not time and (row["submitted_at"].strip() or order is None):
            written = (row["submitted_at"] or row["order"])[:40]
            raise BadInput(
                f'{where}: "{written}" is neither a time, such as 2023-10-06 19:30, nor a whole number for order.'
            )
        id = cells.read_id(row["id"]) or str(counts.submissions)
        if id in ids:
            raise BadInput(
                f'{where}: the id "{id}" is used twice. Rename the column if it is not the submission\'s id.'
            )
        ids.add(id)
        untried.discard(problem.id)
        passes = cells.read_passes(row["pass"], len(problem.tests))
        counts.remarks["pass values are unknown"] += bool(row["pass"].strip()) and not passes
        yield {
            "id": id,
            "student_id": spellings.setdefault(student.casefold(), student),
            "problem_id": problem.id,
            "source": cells.unix_lines(row["source"]),
            "submitted_at": time and time.isoformat(),
            "order": order,
            "pass": passes,
        }
    dates.require_unswapped()
    if untried:  # A row of notes under the header looks like a problem.
        counts.remarks[f'problems have no submission, such as "{min(untried)[:40]}"'] = len(untried)
