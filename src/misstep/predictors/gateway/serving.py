"""HTTP on a sandbox's port, with bounds on what a hostile client can make this process hold."""

import json
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
import h11
from anyio.abc import SocketListener, SocketStream

MAX_CONNECTIONS = 16
MAX_REQUEST_BYTES = 32 << 20
_CLOSE = ("connection", "close")


class Exchange:
    """One request and its response. Each connection carries one, so an idle client holds no slot."""

    has_begun = False
    method = ""
    path: str
    query: str
    headers: dict[str, str]
    body: bytearray

    def __init__(self, stream: SocketStream) -> None:
        self._stream = stream
        self._http = h11.Connection(h11.SERVER)

    async def receive(self) -> None:
        self.body = bytearray()
        while not isinstance(event := self._http.next_event(), h11.EndOfMessage):
            if isinstance(event, h11.Request):
                self.method = event.method.decode()
                self.path, _, self.query = event.target.decode("latin-1").partition("?")
                self.headers = {name.decode(): value.decode("latin-1") for name, value in event.headers}
                if self._http.they_are_waiting_for_100_continue:
                    await self._send(h11.InformationalResponse(status_code=100, headers=[]))
            elif isinstance(event, h11.Data):
                self.body += event.data
                if len(self.body) > MAX_REQUEST_BYTES:
                    raise h11.RemoteProtocolError(f"a request may have up to {MAX_REQUEST_BYTES >> 20} MB", 413)
            else:
                self._http.receive_data(await self._stream.receive())

    async def begin(self, status: int, content_type: str) -> None:
        self.has_begun = True
        await self._send(h11.Response(status_code=status, headers=[("content-type", content_type), _CLOSE]))

    async def write(self, data: bytes) -> None:
        await self._send(h11.Data(data))

    async def end(self) -> None:
        """A response that is not ended shows the client that it was cut short."""
        await self._send(h11.EndOfMessage())

    async def reply(self, status: int, body: object) -> None:
        await self.begin(status, "application/json")
        if self.method != "HEAD":
            await self.write(body if isinstance(body, bytes) else json.dumps(body).encode())
        await self.end()

    async def refuse(self, status: int, message: str) -> None:
        """In a shape that both vendors' clients read."""
        await self.reply(status, {"type": "error", "error": {"type": "invalid_request_error", "message": message}})

    async def _send(self, event: h11.Event) -> None:
        await self._stream.send(self._http.send(event) or b"")


async def serve(port: socket.socket, handle: Callable[[Exchange], Awaitable[None]]) -> None:
    """Serves until it is cancelled."""
    slots = anyio.Semaphore(MAX_CONNECTIONS)

    async def converse(stream: SocketStream) -> None:
        with suppress(anyio.EndOfStream, anyio.BrokenResourceError, h11.LocalProtocolError):
            async with stream:
                exchange = Exchange(stream)
                try:
                    await exchange.receive()
                except h11.RemoteProtocolError as error:
                    await exchange.refuse(error.error_status_hint, str(error))
                else:
                    await handle(exchange)
        slots.release()

    async with await SocketListener.from_socket(port) as listener, anyio.create_task_group() as group:
        while True:
            await slots.acquire()
            group.start_soon(converse, await listener.accept())
