"""Runs one answer on each test and, if asked, finds out which outcomes are stable."""

import re
import time
from dataclasses import dataclass

from misstep.courses.records import CourseRules, PublicProblem
from misstep.judge.building import Builder, Choices
from misstep.judge.outcomes import Judgement, Outcome, Verdict
from misstep.judge.recipes import Recipes
from misstep.judge.templates import render
from misstep.judge.workbench import Trial, Workbench

_NOT_COMPILED = Outcome(verdict=Verdict.DID_NOT_COMPILE)
_READS_THE_CLOCK = re.compile(r"\btime\s*\(|_clock\b")


@dataclass
class Examination:
    rules: CourseRules
    bench: Workbench
    recipes: Recipes
    problem: PublicProblem

    def judge(self, answer: str, check_stability: bool) -> Judgement:
        """An outcome is stable if it survives a disturbed run of its program, and of a disturbed build."""
        programs = {place: render(self.problem, answer, test) for place, test in enumerate(self.problem.tests)}
        builder = Builder(self.rules, self.bench, self.recipes.get(self.bench, disturbed=False))
        trials: dict[int, Trial] = {}
        unstable: set[int] = set()
        for choices in builder.executables(programs):
            trials |= {place: self.bench.run(self.problem.tests[place], choice) for place, choice in choices.items()}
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

    def _unchanged(self, choices: Choices, trials: dict[int, Trial]) -> set[int]:
        return {
            place
            for place, choice in choices.items()
            if self.bench.run(self.problem.tests[place], choice, disturbed=True).outcome.signature(self.rules)
            == trials[place].outcome.signature(self.rules)
        }
