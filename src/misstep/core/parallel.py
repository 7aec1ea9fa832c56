"""Spreading slow calls over threads, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def map_in_order(call: Callable[[T], U], items: Iterable[T], jobs: int, ahead: int) -> Generator[U, None, None]:
    """Works at most `ahead` items past the one awaited. Closing the generator drops those not begun."""
    pool = ThreadPoolExecutor(jobs)
    window: deque[Future[U]] = deque()
    try:
        for item in items:
            window.append(pool.submit(call, item))
            if len(window) > ahead:
                yield window.popleft().result()
        while window:
            yield window.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
