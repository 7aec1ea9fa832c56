"""Carries one task's model calls to the server and back, with the real key, and keeps count of them."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, field
from functools import partial

import anyio
import httpx2

from misstep.core.errors import Unfinished
from misstep.core.spending import Meter, Usage
from misstep.core.text import as_bytes, as_text
from misstep.predictors.failures import CallFailed, Trouble
from misstep.predictors.gateway import policy
from misstep.predictors.gateway.serving import Exchange
from misstep.predictors.gateway.tally import Tally
from misstep.predictors.retries import Retrier
from misstep.predictors.servers import Endpoint

_SILENCE_SECONDS = 900
_REQUESTS_OWN_FAULT = Trouble.REJECTED, Trouble.TOO_LARGE, Trouble.CONTENT_REFUSED


class Upstream:
    """What the tasks of a run share."""

    def __init__(self, endpoint: Endpoint, meter: Meter, transport: httpx2.AsyncBaseTransport | None = None) -> None:
        self.endpoint = endpoint
        self.meter = meter
        self.retrier = Retrier(endpoint, meter)
        self.client = httpx2.AsyncClient(
            transport=transport,
            timeout=httpx2.Timeout(_SILENCE_SECONDS, connect=10),
            limits=httpx2.Limits(max_connections=None),
        )


@dataclass
class Relay:
    """`give_up` is told when the task cannot go on, and `waiting_until` when it is kept waiting."""

    upstream: Upstream
    give_up: Callable[[Unfinished], None]
    waiting_until: Callable[[float], None]
    calls: list[Usage] = field(default_factory=list)
    asked: int = 0
    answered: int = 0
    estimated: int = 0
    efforts: set[str] = field(default_factory=set)
    failure: CallFailed | None = None
    """Of the latest call, if it failed."""
    stop_reason: str | None = None
    silent_seconds: float = 0.0
    """How long a stream had failed to begin when the task ended."""

    async def forward(self, exchange: Exchange) -> None:
        """Raises `policy.Refused` before anything is sent either way."""
        endpoint = self.upstream.endpoint
        request = policy.admit(endpoint, exchange.method, exchange.path, exchange.body)
        if exchange.path == policy.COUNT_TOKENS:
            return await self._count_tokens(exchange, request)
        self.asked += 1
        if request.effort:
            self.efforts.add(request.effort)
        try:
            await self.upstream.retrier.call(partial(self._attempt, exchange, request), self.waiting_until)
        except Unfinished as cause:
            self.give_up(cause)
        except CallFailed as failure:
            self._record(failure)
            if failure.trouble in _REQUESTS_OWN_FAULT:  # An agent may recover, as by shortening its history.
                body = self._redact(json.dumps(failure.body).encode(), however_short=True)
                await exchange.reply(failure.status or 400, body)
            else:
                self.give_up(failure.explain(endpoint))

    async def _attempt(self, exchange: Exchange, request: policy.Admitted) -> None:
        """Raises `CallFailed` only while the agent has seen nothing of the reply, so that it can be tried again."""
        tally, is_paid_for = Tally(exchange.path, len(exchange.body)), True
        started = anyio.current_time()
        try:
            async with self._send(exchange, request) as response:
                if response.status_code != 200:
                    raise CallFailed.from_reply(response.status_code, _parse(await response.aread()), response.headers)
                await self._pass_on(response, tally, exchange)
        except (httpx2.HTTPError, CallFailed) as error:
            failure = error if isinstance(error, CallFailed) else _as_failure(error)
            if not exchange.has_begun:
                is_paid_for = failure.trouble is Trouble.TIMED_OUT
                raise failure from None
            if not tally.is_complete:
                self._record(failure)
                endpoint = self.upstream.endpoint
                self.upstream.meter.notice(f"{endpoint.server.url} broke off {failure.said(endpoint)}", topic="retry")
        except anyio.get_cancelled_exc_class():
            if request.streams and not tally.has_begun:
                self.silent_seconds = max(self.silent_seconds, anyio.current_time() - started)
            raise
        finally:
            if is_paid_for:
                self._charge(tally)

    async def _pass_on(self, response: httpx2.Response, tally: Tally, exchange: Exchange) -> None:
        async for piece in _pieces(response, tally):
            if tally.error:
                if not exchange.has_begun:
                    raise tally.error
                self._record(tally.error)
            elif tally.is_complete and not tally.is_billed:
                # Before the agent sees the end, or its next call could slip past the limit on cost.
                self._charge(tally)
                self.answered += 1
                self.failure, self.stop_reason = None, tally.stop_reason
            if not exchange.has_begun:
                await exchange.begin(200, "text/event-stream" if _is_stream(response) else "application/json")
            await exchange.write(self._redact(piece, however_short=bool(tally.error)))
        if tally.error or not tally.is_complete:
            raise tally.error or CallFailed(Trouble.DROPPED, "the reply was cut short, or is not in the API's form")
        await exchange.end()

    async def _count_tokens(self, exchange: Exchange, request: policy.Admitted) -> None:
        """Free, and missing from many servers, so its failure says nothing of the run."""
        try:
            async with self._send(exchange, request) as response:
                await exchange.reply(response.status_code, self._redact(await response.aread(), however_short=True))
        except httpx2.HTTPError:
            await exchange.refuse(502, "the tokens could not be counted")

    def _send(self, exchange: Exchange, request: policy.Admitted) -> AbstractAsyncContextManager[httpx2.Response]:
        endpoint = self.upstream.endpoint
        return self.upstream.client.stream(
            "POST",
            endpoint.server.url + (exchange.path if endpoint.is_anthropic else exchange.path.removeprefix("/v1")),
            params={"beta": "true"} if exchange.query == "beta=true" else None,
            headers=policy.forwarded_headers(endpoint, exchange.headers),
            content=request.body,
        )

    def _record(self, failure: CallFailed) -> None:
        refused = failure.trouble is Trouble.CONTENT_REFUSED
        self.failure, self.stop_reason = (None, "content_filter") if refused else (failure, None)

    def _charge(self, tally: Tally) -> None:
        if tally.is_billed:
            return
        tally.is_billed = True
        self.estimated += not tally.is_complete
        self.calls.append(tally.bill(self.upstream.endpoint.tariff))
        self.upstream.meter.charge(self.calls[-1])

    def _redact(self, data: bytes, *, however_short: bool = False) -> bytes:
        return as_bytes(self.upstream.endpoint.server.redact(as_text(data), however_short=however_short))


def _is_stream(response: httpx2.Response) -> bool:
    return "event-stream" in response.headers.get("content-type", "")


async def _pieces(response: httpx2.Response, tally: Tally) -> AsyncIterator[bytes]:
    """The reply from its first event on, in whole lines, so that a key is never split. `tally` reads each first."""
    if not _is_stream(response):
        tally.read_whole(await response.aread())
        if tally.is_complete:
            yield response.content
        return
    held = unended = b""
    async for chunk in response.aiter_bytes():
        lines, newline, unended = (unended + chunk).rpartition(b"\n")
        tally.read_lines(lines)
        held += lines + newline
        if tally.has_begun and held:
            yield held
            held = b""
    tally.read_lines(unended)
    if tally.has_begun and unended:
        yield unended


def _as_failure(error: httpx2.HTTPError) -> CallFailed:
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        trouble = Trouble.UNREACHABLE
    else:
        trouble = Trouble.TIMED_OUT if isinstance(error, httpx2.TimeoutException) else Trouble.DROPPED
    return CallFailed(trouble, str(error) or type(error).__name__)


def _parse(body: bytes) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(body)
    return body.decode("utf-8", "replace")
