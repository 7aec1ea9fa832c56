"""Trying a call again: as the server asks, where the user can see it, and not for ever."""

import random
from collections.abc import Awaitable, Callable
from itertools import count
from typing import TypeVar

import anyio

from misstep.core.errors import Unfinished
from misstep.core.spending import Meter
from misstep.predictors.failures import CallFailed, Trouble
from misstep.predictors.servers import Endpoint

T = TypeVar("T")

RETRIES = 8
LONGEST_WAIT_SECONDS = 600
_LONGEST_BACKOFF_SECONDS = 30
_RETRIES_OF_A_SERVER_NEVER_REACHED = 1
_PASSING = {Trouble.BUSY: "is busy", Trouble.DROPPED: "broke off", Trouble.UNREACHABLE: "cannot be reached"}


class Retrier:
    """One for a run, so that all its calls hold back when the server asks one of them to."""

    def __init__(self, endpoint: Endpoint, meter: Meter) -> None:
        self._endpoint = endpoint
        self._meter = meter
        self._not_before = 0.0
        self._has_reached_server = False

    async def call(
        self, attempt: Callable[[], Awaitable[T]], waiting_until: Callable[[float], None] = lambda _: None
    ) -> T:
        """Raises the last `CallFailed`, or `Unfinished` if the whole run must stop."""
        resume = 0.0
        for retries in count():
            while (resume := max(resume, self._not_before)) > anyio.current_time():
                waiting_until(resume)
                await anyio.sleep_until(resume)
            self._meter.budget.require()
            try:
                result = await attempt()
                break
            except CallFailed as failure:
                resume = anyio.current_time() + self._wait_after(failure, retries)
        self._has_reached_server = True
        return result

    def _wait_after(self, failure: CallFailed, retries: int) -> float:
        self._has_reached_server |= failure.trouble is not Trouble.UNREACHABLE
        allowed = RETRIES if self._has_reached_server else _RETRIES_OF_A_SERVER_NEVER_REACHED
        if failure.trouble not in _PASSING or retries >= allowed:
            raise failure
        news = f"{self._endpoint.server.url} {_PASSING[failure.trouble]} {failure.said(self._endpoint)}"
        if (wait := failure.retry_after) is None:
            wait = min(0.5 * 2.0**retries, _LONGEST_BACKOFF_SECONDS) * random.uniform(0.75, 1.25)
        elif wait > LONGEST_WAIT_SECONDS:
            raise Unfinished(f"{news}, and asks for a wait of {wait / 60:,.0f} minutes.") from None
        else:
            self._not_before = max(self._not_before, anyio.current_time() + wait)
        self._meter.notice(f"{news}; retry {retries + 1} of {allowed} in {wait:.1f} s", topic="retry")
        return wait
