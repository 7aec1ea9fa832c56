"""What can be found out about one answer: its outcomes and their stability, its time, its instructions."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from misstep.courses.records import CourseRules, PublicProblem
from misstep.judge import instructions
from misstep.judge.building import Builder, Choices
from misstep.judge.outcomes import Assembly, Judgement, Outcome, Timing, Verdict
from misstep.judge.recipes import Recipes
from misstep.judge.templates import render
from misstep.judge.workbench import Trial, Workbench

_NOT_COMPILED = Outcome(verdict=Verdict.DID_NOT_COMPILE)
_READS_THE_CLOCK = re.compile(r"\btime\s*\(|_clock\b")
_TIMED_RUNS = 3


@dataclass
class Examination:
    rules: CourseRules
    bench: Workbench
    recipes: Recipes
    problem: PublicProblem

    def judge(self, answer: str, check_stability: bool) -> Judgement:
        """An outcome is stable if it survives a disturbed run of its program, and of a disturbed build."""
        programs = self._programs(answer)
        builder = Builder(self.rules, self.bench, self.recipes.get(self.bench, disturbed=False))
        trials: dict[int, Trial] = {}
        unstable: set[int] = set()
        for choices in builder.executables(programs):
            trials |= self._run(choices, disturbed=False)
            all_passed = all(place in trials and trials[place].outcome.verdict is Verdict.PASSED for place in programs)
            if check_stability and not all_passed:
                # Time-outs are dear, so they are tried again only once, below.
                quick = {
                    p: choice for p, choice in choices.items() if trials[p].outcome.verdict is not Verdict.TIMED_OUT
                }
                unstable |= {place for place in quick if trials[place].cpu_seconds > self.rules.cpu_seconds / 2}
                unstable |= quick.keys() - self._unchanged(quick, trials)
        outcomes = tuple(trials[place].outcome if place in trials else _NOT_COMPILED for place in programs)
        judgement = Judgement(outcomes=outcomes, compiler_error=builder.first_complaint)
        if not (check_stability and judgement.compiles_and_fails):
            return judgement
        if any(map(_READS_THE_CLOCK.search, programs.values())):
            time.sleep(1)
        builder = Builder(self.rules, self.bench, self.recipes.get(self.bench, disturbed=True))
        stable = programs.keys() - trials.keys()
        for choices in builder.executables({place: programs[place] for place in trials if place not in unstable}):
            stable |= self._unchanged(choices, trials)
        return judgement.model_copy(update={"stable": tuple(place in stable for place in programs)})

    def time(self, answer: str) -> Timing:
        """Each test's quickest run, less the quickest start of the same program."""

        def quickest(place: int, choice: int, *, idle: bool) -> float:
            test = self.problem.tests[place]
            return min(self.bench.run(test, choice, idle=idle).cpu_seconds for _ in range(_TIMED_RUNS))

        builder = Builder(self.rules, self.bench, self.recipes.get(self.bench, disturbed=False))
        seconds = sum(
            quickest(place, choice, idle=False) - quickest(place, choice, idle=True)
            for choices in builder.executables(self._programs(answer))
            for place, choice in choices.items()
        )
        return Timing(seconds=max(0.0, seconds))

    def assembly(self, program: str) -> Assembly:
        return Assembly(text=self.bench.compiler.assemble(program))

    def own_instructions(self, answer: str, places: Sequence[int]) -> Assembly:
        """A member or template is emitted only if a test uses it, so all tests are built in where they can be."""
        builder = Builder(self.rules, self.bench, self.recipes.with_line_numbers)
        tests = [self.problem.tests[place] for place in places]
        for program in dict.fromkeys(render(self.problem, instructions.mark(answer), *t) for t in (tests, tests[:1])):
            if (text := builder.assemble(program)) is not None:
                return Assembly(text=instructions.of_marked(text))
        return Assembly(text=None)

    def _programs(self, answer: str) -> dict[int, str]:
        return {place: render(self.problem, answer, test) for place, test in enumerate(self.problem.tests)}

    def _unchanged(self, choices: Choices, trials: dict[int, Trial]) -> set[int]:
        return {
            place
            for place, trial in self._run(choices, disturbed=True).items()
            if trial.outcome.signature(self.rules) == trials[place].outcome.signature(self.rules)
        }

    def _run(self, choices: Choices, *, disturbed: bool) -> dict[int, Trial]:
        return {
            place: self.bench.run(self.problem.tests[place], choice, disturbed=disturbed, one_of_many=len(choices) > 1)
            for place, choice in choices.items()
        }
