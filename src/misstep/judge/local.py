"""Judges answers on this machine, one in each of several sandboxes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import LifoQueue

from misstep.core.errors import Unfinished
from misstep.core.records import R
from misstep.courses.records import CourseRules, PublicProblem
from misstep.judge.examination import Examination
from misstep.judge.recipes import Recipes
from misstep.judge.toolchain import find_toolchain
from misstep.judge.workbench import Workbench
from misstep.sandbox.sandbox import Sandbox, require_support


class LocalJudge:
    """Thread-safe. `plain` takes no shortcut, and is what every shortcut is tested against."""

    def __init__(self, rules: CourseRules, jobs: int, *, confined: bool, plain: bool = False) -> None:
        require_support(confined=confined)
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

    def examine(self, problem: PublicProblem, step: Callable[..., R], *arguments: object) -> R:
        """`step` is a method of `Examination`."""
        with self._bench() as bench:
            return step(Examination(self._rules, bench, self._recipes, problem), *arguments)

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
