"""The judge as the rest of Misstep uses it: a cache in front of this machine or a cluster."""

from collections.abc import Callable, Sequence
from typing import Protocol, Self

from misstep.core.machine import Machine
from misstep.core.records import R, digest
from misstep.courses.records import CourseRules, PublicProblem
from misstep.judge.cache import OutcomeCache, cache_file
from misstep.judge.examination import Examination
from misstep.judge.local import LocalJudge
from misstep.judge.outcomes import Assembly, Judgement, Timing
from misstep.judge.toolchain import ToolchainIdentity

METHOD_VERSION = 1
"""Raise this when a limit, the sandbox or the test for stability changes: it empties the cache."""

_NO_PROBLEM = PublicProblem(id="", tests=())


class _Backend(Protocol):
    jobs: int
    toolchain: ToolchainIdentity

    def examine(self, problem: PublicProblem, step: Callable[..., R], *arguments: object) -> R: ...

    def close(self) -> None: ...


class Judge:
    """Call it from `jobs` threads at once. Making one fails at once if there is no compiler or sandbox."""

    def __init__(self, rules: CourseRules, machine: Machine) -> None:
        confined = machine.sandbox != "none"
        self._backend: _Backend
        if machine.cluster:
            from misstep.judge.cluster import ClusterJudge

            self._backend = ClusterJudge(rules, machine.cluster, confined=confined)
        else:
            self._backend = LocalJudge(rules, machine.jobs, confined=confined)
        self.jobs = self._backend.jobs
        self.toolchain = self._backend.toolchain.name
        self._cache = OutcomeCache(cache_file() if machine.cache else None)
        settings = rules.model_dump(exclude={"name", "simulated", "public"})
        self._method = digest(METHOD_VERSION, self._backend.toolchain, confined, settings)
        self._problem_keys: dict[str, tuple[PublicProblem, str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._backend.close()
        self._cache.close()

    def judge(self, problem: PublicProblem, answer: str, *, check_stability: bool = False) -> Judgement:
        """With `check_stability`, an answer that compiles and fails is also built and run disturbed."""
        key = bytes.fromhex(digest(self._method, self._problem_key(problem), answer))
        known = self._cache.get(Judgement, key)
        if known and not check_stability:
            return known.model_copy(update={"stable": None}) if known.stable else known
        if known and (known.stable or not known.compiles_and_fails):
            return known
        judgement = self._backend.examine(problem, Examination.judge, answer, check_stability)
        self._cache.put(key, judgement)
        return judgement

    def own_instructions(self, problem: PublicProblem, answer: str, tests: Sequence[int]) -> str | None:
        """The instructions that the answer's own lines become, built in its template with these tests."""
        return self._once(Assembly, problem, Examination.own_instructions, answer, tuple(tests)).text

    def assembly(self, program: str) -> str | None:
        """All that the compiler writes for this text, with no template."""
        return self._once(Assembly, _NO_PROBLEM, Examination.assembly, program).text

    def seconds(self, problem: PublicProblem, answer: str) -> float:
        return self._once(Timing, problem, Examination.time, answer).seconds

    def _once(self, kind: type[R], problem: PublicProblem, step: Callable[..., R], *arguments: object) -> R:
        key = bytes.fromhex(digest(self._method, self._problem_key(problem), step.__name__, arguments))
        finding = self._cache.get(kind, key)
        if finding is None:
            finding = self._backend.examine(problem, step, *arguments)
            self._cache.put(key, finding)
        return finding

    def _problem_key(self, problem: PublicProblem) -> str:
        seen, key = self._problem_keys.get(problem.id, (None, ""))
        if seen is not problem:
            key = digest(problem.template, [(test.code, test.stdin, test.expected_output) for test in problem.tests])
            self._problem_keys[problem.id] = problem, key
        return key
