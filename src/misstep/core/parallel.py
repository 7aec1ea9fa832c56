"""Spreading slow calls over threads, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from misstep.core.machine import Machine
from misstep.core.progress import Progress

T = TypeVar("T")
U = TypeVar("U")

# Far enough ahead that a program that times out on every test leaves no thread idle.
_AHEAD_PER_JOB = 500


def map_in_order(call: Callable[[T], U], items: Iterable[T], jobs: int) -> Generator[U, None, None]:
    """Closing the generator drops the calls that have not begun."""
    pool = ThreadPoolExecutor(jobs)
    window: deque[Future[U]] = deque()
    try:
        for item in items:
            window.append(pool.submit(call, item))
            if len(window) > _AHEAD_PER_JOB * jobs:
                yield window.popleft().result()
        while window:
            yield window.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def map_counting(
    call: Callable[[T], U], items: Iterable[T], jobs: int, progress: Progress, counts: Callable[[U], bool] | None = None
) -> list[U]:
    """Every result advances the `progress`, or only each one that `counts`."""
    results = []
    with closing(map_in_order(call, items, jobs)) as done:
        for result in done:
            results.append(result)
            progress.advance(not counts or counts(result))
    return results


def map_with_progress(title: str, call: Callable[[T], U], items: Sequence[T], jobs: int, machine: Machine) -> list[U]:
    with Progress(title, len(items), machine) as progress:
        return map_counting(call, items, jobs, progress)
