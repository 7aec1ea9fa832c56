"""Chat tasks against a loopback server with a fixed latency, beside the latency alone and Inspect.

Start-up is left out: the server times each tool from its first request until the tool's process has ended, so
grading, saving and the report are all counted.
"""

import argparse
import asyncio
import json
import math
import os
import re
import tempfile
import threading
import time
from importlib.util import find_spec

import measure

LATENCY_SECONDS = 0.2
CONCURRENCY = 64

_ANSWER = json.dumps({"predictions": [{"id": f"Q{n:02}", "answer": n, "confidence": 0.5} for n in range(1, 41)]})
_REPLY = json.dumps(
    {
        "id": "chat",
        "object": "chat.completion",
        "created": 1790000000,
        "model": "gpt-4o",
        "choices": [{"index": 0, "message": {"role": "assistant", "content": _ANSWER}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 600, "total_tokens": 1600},
    }
).encode()


class SlowServer:
    """As light as can be, since it shares the processor with what it measures."""

    def __init__(self) -> None:
        self.arrivals: list[float] = []
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                self.arrivals.append(time.perf_counter())
                await asyncio.sleep(LATENCY_SECONDS)
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n")
                writer.write(b"content-length: %d\r\n\r\n%s" % (len(_REPLY), _REPLY))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def time(self, tasks: int, *arguments: object) -> tuple[float, float]:
        """Seconds without start-up, and with it."""
        self.arrivals.clear()
        whole = measure.command(*arguments).seconds
        if len(self.arrivals) != tasks:
            raise SystemExit(f"{len(self.arrivals)} requests were made for {tasks} tasks")
        return time.perf_counter() - self.arrivals[0], whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--no-inspect", action="store_true")
    options = parser.parse_args()
    tasks, server = options.tasks, SlowServer()
    os.environ.update(MISSTEP_API_KEY="none", LOCAL_API_KEY="none", LOCAL_BASE_URL=server.url)
    with tempfile.TemporaryDirectory() as folder:
        suite, what = f"{folder}/suite", f"{tasks:,} chat tasks, {CONCURRENCY} at once"
        measure.misstep("suite", "subtraction-easy", "--tasks", tasks, "--seed", 1, "--out", suite)
        run = "-m", "misstep", "run", suite, "-p", "openai:gpt-4o", "--base-url", server.url
        tries = [server.time(tasks, *run, "--concurrency", CONCURRENCY, "--out", f"{folder}/{n}") for n in range(3)]
        ours, ours_whole = sorted(tries)[1]
        measure.row(what, ours, "the latency alone", math.ceil(tasks / CONCURRENCY) * LATENCY_SECONDS)
        if options.no_inspect or not find_spec("inspect_ai"):
            print("Inspect was not run. It needs the inspect extra.")
            return
        theirs, theirs_whole = server.time(
            tasks,
            *("-m", "inspect_ai", "eval", "misstep/subtraction", f"-Tsuite={suite}", "--display", "none"),
            *("--model", "openai-api/local/gpt-4o", "--max-connections", CONCURRENCY, "--log-dir", f"{folder}/logs"),
        )
        measure.row(what, ours, "Inspect", theirs)
        measure.row("the same, with start-up", ours_whole, "Inspect", theirs_whole)


if __name__ == "__main__":
    main()
