"""Sends judging to a Dask cluster. Everything travels in the call, so workers share no folder with us."""

import threading
import time
from collections.abc import Callable
from typing import Any

from misstep.core.errors import BadInput, Unfinished, missing_extra
from misstep.core.records import R
from misstep.courses.records import CourseRules, Language, PublicProblem
from misstep.judge.local import LocalJudge
from misstep.judge.toolchain import ToolchainIdentity, find_toolchain

try:
    import distributed
except ImportError:
    raise missing_extra("--cluster needs Dask", "cluster") from None

_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 120
_CALLS_PER_THREAD = 2  # One in transit while the other runs.

_worker_judges: dict[tuple[CourseRules, bool], LocalJudge] = {}
_worker_lock = threading.Lock()


class ClusterJudge:
    def __init__(self, rules: CourseRules, address: str, *, confined: bool) -> None:
        self._rules = rules
        self._address = address
        self._confined = confined
        self._closed = False
        dask: Any = distributed
        try:
            self._client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise Unfinished(f"no Dask scheduler answers at {address}. Start one with `dask scheduler`.") from None
        try:
            self.toolchain: ToolchainIdentity = self._call(_identify, rules.language)
            self.jobs: int = _CALLS_PER_THREAD * max(1, sum(self._client.nthreads().values()))
        except BaseException:
            self.close()
            raise

    def examine(self, problem: PublicProblem, step: Callable[..., R], *arguments: object) -> R:
        finding: R = self._call(_examine_here, self._rules, self._confined, self.toolchain, problem, step, *arguments)
        return finding

    def close(self) -> None:
        self._closed = True
        self._client.close()

    def _call(self, function: Any, *arguments: object) -> Any:
        """Dask itself runs a call again when its worker dies."""
        last_seen_workers = time.monotonic()
        try:
            # Packed in an object, since Dask would read a string that equals a task's name as that task.
            future = self._client.submit(_Call(function, arguments), pure=False)
            while not self._closed and time.monotonic() - last_seen_workers < _SECONDS_WITHOUT_WORKERS:
                try:
                    return future.result(timeout=5)
                except TimeoutError:
                    last_seen_workers = time.monotonic() if self._client.nthreads() else last_seen_workers
        except (BadInput, Unfinished):
            raise
        except Exception as error:
            raise Unfinished(
                f"the cluster at {self._address} failed ({type(error).__name__}: {error}). "
                "Its scheduler and workers need this version of Misstep."
            ) from error
        raise Unfinished(f"the cluster at {self._address} has no workers. Start some with `dask worker`.")


class _Call:
    def __init__(self, function: Any, arguments: tuple[object, ...]) -> None:
        self.__name__ = "misstep"
        self._function = function
        self._arguments = arguments

    def __call__(self) -> Any:
        return self._function(*self._arguments)


def _identify(language: Language) -> ToolchainIdentity:
    return find_toolchain(language).identity


def _examine_here(
    rules: CourseRules,
    confined: bool,
    toolchain: ToolchainIdentity,
    problem: PublicProblem,
    step: Callable[..., R],
    *arguments: object,
) -> R:
    """On a worker. Its judge outlives the call, to keep its sandboxes and precompiled headers."""
    with _worker_lock:
        if (rules, confined) not in _worker_judges:
            threads = distributed.get_worker().state.nthreads
            _worker_judges[rules, confined] = LocalJudge(rules, threads, confined=confined)
        judge = _worker_judges[rules, confined]
    if judge.toolchain != toolchain:
        raise Unfinished(f"the workers' compilers differ ({judge.toolchain.name}; {toolchain.name}). Make them alike.")
    return judge.examine(problem, step, *arguments)
