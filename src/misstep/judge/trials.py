"""Builds an answer's programs with as few compiles as are safe, and runs each test."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from misstep.courses.records import CourseRules, Test
from misstep.judge import combining
from misstep.judge.outcomes import Outcome, Verdict
from misstep.judge.recipes import Recipe, Recipes
from misstep.judge.workbench import CompileFailure, Trial, Workbench

_NOT_COMPILED = Trial(Outcome(verdict=Verdict.DID_NOT_COMPILE), 0.0)
# With these off, more code in `main` can only add errors.
_UNUSED_IS_FINE = ("-Wno-unused-parameter", "-Wno-unused-function")


@dataclass
class Trials:
    rules: CourseRules
    bench: Workbench
    recipes: Recipes
    disturbed: bool
    first_complaint: str = ""
    _tests: dict[str, list[tuple[int, Test]]] = field(default_factory=dict)
    _results: dict[int, Trial] = field(default_factory=dict)

    def run(self, programs: Sequence[str], tests: Sequence[Test]) -> list[Trial]:
        """One trial for each test, of the program in the same place."""
        recipe = self.recipes.disturbed(self.bench) if self.disturbed else self.recipes.usual(self.bench)
        for place, (program, test) in enumerate(zip(programs, tests, strict=True)):
            self._tests.setdefault(program, []).append((place, test))
        distinct = list(self._tests)
        for start in range(0, len(distinct), combining.MOST_AT_ONCE):
            batch = distinct[start : start + combining.MOST_AT_ONCE]
            for program in batch if recipe.plain else self._together(batch, recipe):
                self._alone(program, recipe)
        return [self._results.get(place, _NOT_COMPILED) for place in range(len(tests))]

    def _together(self, programs: list[str], recipe: Recipe) -> list[str]:
        """Settles what joining can settle, and gives the programs that must still be built alone."""
        while len(programs) > 1 and (joined := combining.combine(programs, self.rules)):
            failure = self._compile(joined.source, recipe, self.recipes.chooser_flags(self.bench))
            if not failure:
                if combining.starts_up_on_demand(self.bench.executable()):
                    break
                for choice, program in enumerate(programs):
                    self._run_tests(program, {combining.CHOICE_VARIABLE: chr(ord("0") + choice)})
                return []
            owners = {joined.owner(line) if line else None for line in failure.error_lines}
            if not owners or None in owners or "misstep_main" in failure.message:
                shared_failure = self._compile(joined.without_tests, recipe, _UNUSED_IS_FINE)
                if shared_failure and not shared_failure.overran:
                    self._complain(shared_failure)
                    return []
                break
            self._complain(failure)
            programs = [program for place, program in enumerate(programs) if place not in owners]
        return programs

    def _alone(self, program: str, recipe: Recipe) -> None:
        failure = self._compile(program, recipe)
        if failure and not failure.error_lines and not failure.overran and not (recipe.plain or self.disturbed):
            # No line is blamed, so the quicker linker may be at fault.
            failure = self.bench.compile(program)
        if failure:
            self._complain(failure)
        else:
            self._run_tests(program, {})

    def _compile(self, program: str, recipe: Recipe, flags: Sequence[str] = ()) -> CompileFailure | None:
        if self.rules.language == "cpp" and not recipe.plain:  # C's headers are too small to gain.
            program, header = recipe.headers.apply(
                program, lambda text: self.bench.make_header(text, recipe.compile_flags)
            )
            flags = [*flags, "-include", str(header)] if header else flags
        return self.bench.compile(program, (*recipe.compile_flags, *recipe.link_flags, *flags))

    def _run_tests(self, program: str, environment: dict[str, str]) -> None:
        for place, test in self._tests[program]:
            self._results[place] = self.bench.run(test, environment, disturbed=self.disturbed)

    def _complain(self, failure: CompileFailure) -> None:
        self.first_complaint = self.first_complaint or failure.message
