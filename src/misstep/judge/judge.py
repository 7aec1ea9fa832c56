"""Judges answers by the plain method: each test's program is built, and run in a fresh process."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from queue import LifoQueue
from typing import Self

from misstep.core.errors import BadInput, Unfinished
from misstep.core.machine import Machine
from misstep.courses.records import CourseRules, PublicProblem, Test
from misstep.judge.outcomes import Judgement, Outcome, Verdict
from misstep.judge.templates import render
from misstep.judge.toolchain import find_toolchain
from misstep.judge.workbench import Trial, Workbench
from misstep.sandbox.sandbox import require_linux

_NOT_COMPILED = Trial(Outcome(verdict=Verdict.DID_NOT_COMPILE), 0.0)
_HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n'
_READS_THE_CLOCK = re.compile(r"\btime\s*\(")
# Uninitialised locals get a pattern, and globals and the heap move.
_DISTURBING_FLAGS = ("-w", "-no-pie", "-ftrivial-auto-var-init=pattern")


class Judge:
    """Thread-safe. Entering it proves that this machine can build and run the course's programs."""

    def __init__(self, rules: CourseRules, machine: Machine) -> None:
        require_linux()
        self.rules = rules
        self.toolchain = find_toolchain(rules.language)
        self._confined = machine.sandbox != "none"
        self._benches: list[Workbench] = []
        self._closed = False
        self._free: LifoQueue[Workbench | None] = LifoQueue()
        for _ in range(machine.jobs):
            self._free.put(None)
        self._disturbing_flags: Sequence[str] = _DISTURBING_FLAGS

    def __enter__(self) -> Self:
        try:
            with self._bench() as bench:
                self._check(bench)
                if bench.compile(_HELLO, _DISTURBING_FLAGS):  # Before GCC 12.
                    self._disturbing_flags = _DISTURBING_FLAGS[:-1]
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for bench in self._benches:
            bench.close()

    def judge(self, problem: PublicProblem, answer: str, *, check_stability: bool = False) -> Judgement:
        """With `check_stability`, an answer that compiles and fails is also built and run disturbed."""
        with self._bench() as bench:
            trials, complaint = self._try(bench, problem, answer)
            judgement = Judgement(outcomes=tuple(trial.outcome for trial in trials), compiler_error=complaint)
            if not (check_stability and judgement.compiles_and_fails):
                return judgement
            if _READS_THE_CLOCK.search(answer):
                time.sleep(1)
            again, _ = self._try(bench, problem, answer, disturbed=True)
        stable = tuple(self._holds(first, second) for first, second in zip(trials, again, strict=True))
        return judgement.model_copy(update={"stable": stable})

    def _holds(self, first: Trial, disturbed: Trial) -> bool:
        close_to_the_limit = (
            first.outcome.verdict is not Verdict.TIMED_OUT and first.cpu_seconds > self.rules.cpu_seconds / 2
        )
        return not close_to_the_limit and first.outcome.signature(self.rules) == disturbed.outcome.signature(self.rules)

    def _try(
        self, bench: Workbench, problem: PublicProblem, answer: str, *, disturbed: bool = False
    ) -> tuple[list[Trial], str]:
        tests_by_program: dict[str, list[int]] = {}
        for place, test in enumerate(problem.tests):
            tests_by_program.setdefault(render(problem, answer, test), []).append(place)
        trials, first_complaint = [_NOT_COMPILED] * len(problem.tests), ""
        for program, places in tests_by_program.items():
            if complaint := bench.compile(program, self._disturbing_flags if disturbed else ()):
                first_complaint = first_complaint or complaint
                continue
            for place in places:
                trials[place] = bench.run(problem.tests[place], disturbed=disturbed)
        return trials, first_complaint

    def _check(self, bench: Workbench) -> None:
        if complaint := bench.compile(_HELLO, ["-w"]):
            if "unrecognized" in complaint or "cannot find -l" in complaint:
                raise BadInput(f"the course's flags do not work here ({complaint}). Correct them in course.toml.")
            raise Unfinished(f"{self.toolchain.compiler} cannot build a trivial program here ({complaint}).")
        if bench.run(Test(id="hello", expected_output="hello\n")).outcome.verdict is not Verdict.PASSED:
            raise Unfinished(
                "a trivial program does not run in the sandbox. If the temporary folder is mounted noexec, "
                "set TMPDIR to another; sanitizers in the course's flags do not work."
            )

    @contextmanager
    def _bench(self) -> Iterator[Workbench]:
        bench = self._free.get()
        try:
            if self._closed:
                raise Unfinished("judging was stopped.")
            if bench is None:
                self._benches.append(bench := Workbench(self.rules, self.toolchain, confined=self._confined))
            yield bench
        finally:
            self._free.put(bench)
