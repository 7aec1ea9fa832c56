"""Builds an answer's programs, one for each test, with as few compiles as are safe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from misstep.courses.records import CourseRules
from misstep.judge import combining
from misstep.judge.compiler import CompileFailure
from misstep.judge.recipes import Recipe
from misstep.judge.startup import MOST_PROGRAMS
from misstep.judge.workbench import Workbench

# With these off, more code in `main` can only add errors.
_UNUSED_IS_FINE = ("-Wno-unused-parameter", "-Wno-unused-function")

Choices = dict[int, int]
"""For each test that an executable serves, by its place, which of its programs to start."""


@dataclass
class Builder:
    rules: CourseRules
    bench: Workbench
    recipe: Recipe
    first_complaint: str = ""

    def executables(self, programs: dict[int, str]) -> Iterator[Choices]:
        """Puts one executable after another on the bench. A test that none serves did not compile."""
        places: dict[str, list[int]] = {}
        for place, program in programs.items():
            places.setdefault(program, []).append(place)
        distinct = list(places)
        for start in range(0, len(distinct), MOST_PROGRAMS):
            for built in self._build(distinct[start : start + MOST_PROGRAMS]):
                yield {place: choice for choice, program in enumerate(built) for place in places[program]}

    def _build(self, programs: list[str]) -> Iterator[list[str]]:
        while not self.recipe.plain and len(programs) > 1 and (joined := combining.combine(programs, self.rules)):
            failure = self._compile(joined.source)
            if not failure:
                if combining.starts_up_on_demand(self.bench.compiler.executable()):
                    break
                yield programs
                return
            culprits = {joined.owner(line) for line in failure.error_lines}
            if not culprits or None in culprits or "misstep_main" in failure.message:
                # The fault may be in the answer, or in how one test uses it.
                failure = self._compile(joined.without_tests, _UNUSED_IS_FINE)
                if not failure or not (failure.error_lines or failure.overran):
                    break
                culprits = set(range(len(programs)))
            self._complain(failure)
            programs = [program for place, program in enumerate(programs) if place not in culprits]
        yield from ([program] for program in programs if self._build_alone(program))

    def _build_alone(self, program: str) -> bool:
        failure = self._compile(program)
        if failure and not (failure.error_lines or failure.overran or self.recipe.plain):
            # No line is blamed, so our way of linking may be at fault.
            failure = self.bench.compile(program, self.recipe.compile_flags)
        if failure:
            self._complain(failure)
        return not failure

    def _compile(self, program: str, flags: Sequence[str] = ()) -> CompileFailure | None:
        program, own_flags = self._with_header(program)
        return self.bench.compile(program, (*own_flags, *self.recipe.link_flags, *flags))

    def assemble(self, program: str) -> str | None:
        return self.bench.compiler.assemble(*self._with_header(program))

    def _with_header(self, program: str) -> tuple[str, tuple[str, ...]]:
        recipe, header = self.recipe, None
        if self.rules.language == "cpp" and recipe.headers:  # C's headers are too small to gain.
            program, header = recipe.headers.apply(
                program, partial(self.bench.compiler.make_header, recipe.compile_flags)
            )
        return program, recipe.compile_flags + (("-include", str(header)) if header else ())

    def _complain(self, failure: CompileFailure) -> None:
        self.first_complaint = self.first_complaint or failure.message
