"""The bundled practice course. Its problems are original, and its students are simulated."""

import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from misstep.core.files import encode, staged
from misstep.courses.course import PROBLEMS, RULES, SUBMISSIONS
from misstep.courses.records import Problem, Submission, Test

_CHOICE = re.compile(r"\[\[(\w+): (.*?) => (.*?)\]\]")
_MISCONCEPTIONS = ("bound", "start", "division", "empty", "comparison")
_SHOWS_A_MISCONCEPTION = 0.85


@dataclass(frozen=True)
class _Student:
    """A steady style, and steady misconceptions."""

    misconceptions: Sequence[str]
    counter: str
    result: str
    indent: str
    braces_on_own_line: bool

    @classmethod
    def draw(cls, chance: random.Random) -> "_Student":
        return cls(
            misconceptions=chance.sample(_MISCONCEPTIONS, 2),
            counter=chance.choice(["i", "k", "idx", "pos"]),
            result=chance.choice(["result", "res", "ans", "out", "kq"]),
            indent=chance.choice(["    ", "  ", "\t"]),
            braces_on_own_line=chance.random() < 0.4,
        )

    def write(self, pattern: str, misconceptions: Sequence[str]) -> str:
        code = _choose(pattern, misconceptions)
        code = re.sub(r"\bresult\b", self.result, re.sub(r"\bi\b", self.counter, code))
        if self.braces_on_own_line:
            code = re.sub(r"^( *)(\S.*) \{$", r"\1\2\n\1{", code, flags=re.M)
        return code.replace("    ", self.indent)


def write_practice_course(folder: Path, *, students: int = 8, seed: str = "practice") -> None:
    definition = tomllib.loads(_read("problems.toml"))
    patterns = {entry["id"]: entry["solution"] for entry in definition["problem"]}
    problems = [
        Problem.model_validate(
            entry
            | {
                "template": definition["template"]
                .replace("BEFORE\n", entry.get("before", ""))
                .replace("AFTER\n", entry.get("after", "")),
                "solution": _choose(entry["solution"], ()),
                "tests": [Test(id=str(n), code=c, expected_output=out) for n, (c, out) in enumerate(entry["tests"])],
            }
        )
        for entry in definition["problem"]
    ]
    submissions = (work for n in range(students) for work in _coursework(f"simulated-{n + 1:03}", patterns, seed))
    with staged(folder) as draft:
        draft.mkdir()
        (draft / RULES).write_text(_read(RULES), encoding="utf-8")
        (draft / PROBLEMS).write_bytes(b"".join(map(encode, problems)))
        (draft / SUBMISSIONS).write_bytes(b"".join(map(encode, submissions)))


def _coursework(student_id: str, patterns: dict[str, str], seed: str) -> Iterator[Submission]:
    chance = random.Random(f"{seed} {student_id}")
    student = _Student.draw(chance)
    for order, (problem_id, pattern) in enumerate(patterns.items()):
        showing = [name for name in student.misconceptions if chance.random() < _SHOWS_A_MISCONCEPTION]
        source = student.write(pattern, showing)
        yield Submission(
            id=f"{student_id}/{problem_id}",
            student_id=student_id,
            problem_id=problem_id,
            order=order,
            source=source,
        )


def _choose(pattern: str, misconceptions: Sequence[str]) -> str:
    code = _CHOICE.sub(lambda choice: choice[3 if choice[1] in misconceptions else 2], pattern)
    return re.sub(r"^ +\n", "", code, flags=re.M)


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
