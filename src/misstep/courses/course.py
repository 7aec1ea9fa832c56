"""Reads a course folder."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from misstep.core.errors import BadInput
from misstep.core.reading import parse_record, read_placed_lines, read_records, read_text, validate
from misstep.courses.records import CourseRules, Problem, Submission

RULES = "course.toml"
PROBLEMS = "problems.jsonl"
SUBMISSIONS = "submissions.jsonl"
MAX_RULES_BYTES = 16 << 10  # The parser's time grows with the square of a dotted key's length.


@dataclass(frozen=True)
class Course:
    rules: CourseRules
    problems: Mapping[str, Problem]
    submissions_file: Path

    @classmethod
    def open(cls, folder: Path) -> "Course":
        if not (folder / RULES).is_file():
            raise BadInput(f"{folder} is not a course: it has no {RULES}. Name the folder that holds that file.")
        logs = [path for path in (folder / SUBMISSIONS, folder / f"{SUBMISSIONS}.gz") if path.exists()]
        if len(logs) != 1:
            raise BadInput(f"{folder} must hold either {SUBMISSIONS} or {SUBMISSIONS}.gz, and only one of them.")
        return cls(_read_rules(folder / RULES), _read_problems(folder / PROBLEMS), logs[0])

    def submissions(self) -> Iterator[Submission]:
        """One at a time, in the file's order."""
        return (submission for submission, _, _ in self.placed_submissions())

    def placed_submissions(self) -> Iterator[tuple[Submission, int, int]]:
        """The same, each with the offset and length of its line."""
        for where, line, offset in read_placed_lines(self.submissions_file):
            submission = parse_record(Submission, where, line)
            problem = self.problems.get(submission.problem_id)
            if problem is None:
                raise BadInput(f'{where}: problem "{submission.problem_id}" is not in {PROBLEMS}.')
            passes = submission.passes
            if passes is not None and (len(passes) != len(problem.tests) or passes.strip("01")):
                raise BadInput(
                    f'{where}: "pass" is "{passes[:40]}", but problem "{problem.id}" needs one 0 or 1 for each of '
                    f"its {len(problem.tests)} tests. If leading zeros were lost, export it again as text."
                )
            yield submission, offset, len(line)


def _read_rules(path: Path) -> CourseRules:
    try:
        fields = tomllib.loads(read_text(path, MAX_RULES_BYTES))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: not valid TOML ({error}).") from None
    rules = validate(CourseRules, fields, str(path))
    return rules if rules.name else rules.model_copy(update={"name": path.resolve().parent.name})


def _read_problems(path: Path) -> dict[str, Problem]:
    problems: dict[str, Problem] = {}
    for where, problem in read_records(Problem, path):
        if problem.id in problems:
            raise BadInput(f'{where}: the id "{problem.id}" is used twice.')
        if not problem.tests:
            raise BadInput(f'{where}: problem "{problem.id}" has no tests.')
        if problem.template is None and any(test.code.strip() for test in problem.tests):
            raise BadInput(f'{where}: problem "{problem.id}" has test code, but no template to put it in.')
        problems[problem.id] = problem
    return problems
