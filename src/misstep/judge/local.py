"""Judges answers on this machine, one in each of several sandboxes."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from queue import LifoQueue

from misstep.core.errors import Unfinished
from misstep.courses.records import CourseRules, PublicProblem
from misstep.judge.outcomes import Judgement, Verdict
from misstep.judge.recipes import Recipes
from misstep.judge.templates import render
from misstep.judge.toolchain import find_toolchain
from misstep.judge.trials import Trials
from misstep.judge.workbench import Trial, Workbench
from misstep.sandbox.sandbox import Sandbox, require_confinement, require_linux

_READS_THE_CLOCK = re.compile(r"\btime\s*\(|_clock\b")


class LocalJudge:
    """Thread-safe. `plain` takes no shortcut, and is what every shortcut is tested against."""

    def __init__(self, rules: CourseRules, jobs: int, *, confined: bool, plain: bool = False) -> None:
        require_confinement() if confined else require_linux()
        self.jobs = jobs
        self._rules = rules
        self._toolchain = find_toolchain(rules.language)
        self.toolchain = self._toolchain.identity
        self._confined = confined
        self._recipes = Recipes(rules, plain=plain)
        self._sandboxes: list[Sandbox] = []
        self._closed = False
        self._lock = threading.Lock()
        self._free: LifoQueue[Workbench | None] = LifoQueue()
        for _ in range(jobs):
            self._free.put(None)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for sandbox in reversed(self._sandboxes):
            sandbox.close()

    def judge(self, problem: PublicProblem, answer: str, check_stability: bool) -> Judgement:
        programs = [render(problem, answer, test) for test in problem.tests]
        with self._bench() as bench:
            usual = Trials(self._rules, bench, self._recipes, disturbed=False)
            trials = usual.run(programs, problem.tests)
            judgement = Judgement(outcomes=tuple(t.outcome for t in trials), compiler_error=usual.first_complaint)
            if not (check_stability and judgement.compiles_and_fails):
                return judgement
            if any(map(_READS_THE_CLOCK.search, programs)):
                time.sleep(1)
            again = Trials(self._rules, bench, self._recipes, disturbed=True).run(programs, problem.tests)
        return judgement.model_copy(update={"stable": tuple(map(self._holds, trials, again))})

    def _holds(self, usual: Trial, disturbed: Trial) -> bool:
        if usual.outcome.verdict is not Verdict.TIMED_OUT and usual.cpu_seconds > self._rules.cpu_seconds / 2:
            return False  # A slower machine would give another verdict.
        if usual.outcome.verdict is Verdict.DID_NOT_COMPILE:
            return True  # The disturbed build ignores warnings.
        return usual.outcome.signature(self._rules) == disturbed.outcome.signature(self._rules)

    @contextmanager
    def _bench(self) -> Iterator[Workbench]:
        bench = self._free.get()
        try:
            with self._lock:
                if self._closed:
                    raise Unfinished("judging was stopped.")
                if bench is None:
                    self._sandboxes.append(Sandbox(confined=self._confined))
                    # In the first sandbox's folder, so that it too is removed however this process ends.
                    shared = self._sandboxes[0].scratch / "shared"
                    bench = Workbench(self._rules, self._toolchain, self._sandboxes[-1], shared)
            yield bench
        finally:
            self._free.put(bench)
