"""The bundled practice course. Its problems are original, and its students are simulated."""

import random
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from misstep.core.records import JsonObject
from misstep.core.writing import new_folder
from misstep.courses.records import CourseRules, Problem, Test
from misstep.courses.writing import Imported, write_course

RULES = CourseRules(
    name="practice course",
    language="cpp",
    compile_flags=("-std=c++11",),
    compare="trimmed",
    cpu_seconds=1,
    simulated=True,
    public=True,
)

_CHOICE = re.compile(r"\[\[(\w+): (.*?) => (.*?)\]\]", re.S)
_MISCONCEPTIONS = ("bound", "start", "division", "empty", "comparison")
_SLOW = "slow"
_SHOWS_A_MISCONCEPTION = 0.85
_MENDS_A_MISTAKE = 0.6


@dataclass(frozen=True)
class _Style:
    counter: str
    result: str
    indent: str
    braces_on_own_line: bool

    @classmethod
    def draw(cls, chance: random.Random) -> "_Style":
        return cls(
            counter=chance.choice(["i", "k", "idx", "pos"]),
            result=chance.choice(["result", "res", "ans", "out", "kq"]),
            indent=chance.choice(["    ", "  ", "\t"]),
            braces_on_own_line=chance.random() < 0.4,
        )

    def write(self, pattern: str, traits: Collection[str]) -> str:
        code = re.sub(r"\bresult\b", self.result, re.sub(r"\bi\b", self.counter, _choose(pattern, traits)))
        if self.braces_on_own_line:
            code = re.sub(r"^( *)(\S.*) \{$", r"\1\2\n\1{", code, flags=re.M)
        return code.replace("    ", self.indent)


def write_practice_course(
    folder: Path, *, students: int, seed: str = "practice", null: bool = False, problems: int | None = None
) -> Imported:
    """In the `null` control a student keeps their style, but their mistakes are drawn afresh for each problem."""
    definition = tomllib.loads(files(__package__).joinpath("problems.toml").read_text(encoding="utf-8"))
    entries = definition["problem"][:problems]
    patterns = {_problem(entry, definition["template"]): entry["solution"] for entry in entries}
    work = (row for n in range(students) for row in _coursework(f"simulated-{n + 1:03}", patterns, seed, null))
    rules = RULES.model_copy(update={"name": "null control"}) if null else RULES
    with new_folder(folder) as draft:
        return write_course(draft, rules, patterns, work, Imported())


def _problem(entry: JsonObject, template: str) -> Problem:
    return Problem(
        id=entry["id"],
        name=entry["name"],
        topic=entry["topic"],
        week=entry["week"],
        statement=f"{entry['statement']}\n\n{entry['vietnamese']}",
        template=template.replace("BEFORE\n", entry.get("before", "")).replace("AFTER\n", entry.get("after", "")),
        solution=_choose(entry["solution"], ()),
        tests=tuple(
            Test(id=str(number), code=code, expected_output=output, stdin="".join(stdin))
            for number, (code, output, *stdin) in enumerate(entry["tests"])
        ),
    )


def _coursework(student: str, patterns: Mapping[Problem, str], seed: str, null: bool) -> Iterator[JsonObject]:
    chance = random.Random(f"{seed} {student}")

    def draw_traits() -> tuple[list[str], list[str]]:
        return chance.sample(_MISCONCEPTIONS, 2), [_SLOW] * (chance.random() < 0.5)

    style, steady = _Style.draw(chance), draw_traits()
    for turn, (problem, pattern) in enumerate(patterns.items()):
        misconceptions, pace = draw_traits() if null else steady
        showing = [name for name in misconceptions if chance.random() < _SHOWS_A_MISCONCEPTION]
        first, mended = style.write(pattern, showing + pace), style.write(pattern, pace)
        attempts = [first, mended] if chance.random() < _MENDS_A_MISTAKE and first != mended else [first]
        for number, source in enumerate(attempts):
            yield {
                "id": f"{student}/{problem.id}/{number + 1}",
                "student_id": student,
                "problem_id": problem.id,
                "order": 2 * turn + number,
                "source": source,
                "pass": "1" * len(problem.tests) if source == mended else None,
            }


def _choose(pattern: str, traits: Collection[str]) -> str:
    code = _CHOICE.sub(lambda choice: choice[3 if choice[1] in traits else 2], pattern)
    return re.sub(r"^ +\n", "", code, flags=re.M)
