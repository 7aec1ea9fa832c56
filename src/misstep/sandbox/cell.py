"""One agent's sandbox while it lives, as its owner sees it."""

import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from importlib.resources import files

import anyio

from misstep.sandbox.bubblewrap import PYTHON, World, command_line, explain_failure, find_bubblewrap

if sys.platform == "linux":  # Elsewhere `doctor` must still load this, to say that agents need Linux.
    from misstep.sandbox import kernel

KEPT_OUTPUT_BYTES = 4 << 20
KEPT_ERROR_BYTES = 64 << 10
_START_SECONDS = 60


@dataclass
class Output:
    """The start and the end of a stream that may be endless."""

    limit: int
    kept: bytearray = field(default_factory=bytearray)
    dropped: int = 0

    async def drain(self, descriptor: int) -> None:
        while True:
            await anyio.wait_readable(descriptor)
            if not (chunk := os.read(descriptor, 1 << 16)):
                return
            self.kept += chunk
            if len(self.kept) > 2 * self.limit:
                self._trim()

    def text(self) -> str:
        self._trim()
        gap = f"\n[{self.dropped:,} bytes left out]\n".encode() if self.dropped else b""
        return (self.kept[: self.limit // 2] + gap + self.kept[self.limit // 2 :]).decode("utf-8", "replace")

    def _trim(self) -> None:
        excess = max(0, len(self.kept) - self.limit)
        del self.kept[self.limit // 2 : self.limit // 2 + excess]
        self.dropped += excess


@dataclass
class Cell:
    """`listener` is a port inside the sandbox, and its only way out. `workspace` is that folder, open."""

    listener: socket.socket
    workspace: int
    _process: subprocess.Popen[bytes]
    _first_process: int
    _pipes: Sequence[int]
    stdout: Output = field(default_factory=lambda: Output(KEPT_OUTPUT_BYTES))
    stderr: Output = field(default_factory=lambda: Output(KEPT_ERROR_BYTES))

    async def wait(self) -> int:
        """The command's exit status, once nothing is left alive inside."""
        async with anyio.create_task_group() as group:
            for output, pipe in zip((self.stdout, self.stderr), self._pipes, strict=True):
                group.start_soon(output.drain, pipe)
            # The kernel ends every other process of the namespace before its first one.
            await anyio.wait_readable(self._first_process)
        return self._process.wait()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            kernel.kill_by_handle(self._first_process)


@asynccontextmanager
async def open_cell(world: World, command: Sequence[str], stdin: bytes = b"") -> AsyncIterator[Cell]:
    """Leaving the context ends everything inside, and so does the death of this process."""
    find_bubblewrap()
    with ExitStack() as ours:
        owner, inside = map(ours.enter_context, socket.socketpair())
        with ExitStack() as theirs:
            theirs.enter_context(inside)
            passed = [inside.fileno()]

            def pass_on(content: bytes) -> int:
                passed.append(_in_memory(content, theirs))
                return passed[-1]

            (read_out, write_out), (read_errors, write_errors) = _pipe(ours, theirs), _pipe(ours, theirs)
            handover = [PYTHON, "-I", "-S", "-c", files(__package__).joinpath("handover.py").read_text("utf-8")]
            process = subprocess.Popen(
                [*command_line(world, pass_on), *handover, str(inside.fileno()), str(world.port), *command],
                stdin=_in_memory(stdin, theirs),
                stdout=write_out,
                stderr=write_errors,
                pass_fds=passed,
                env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
                cwd="/",
                start_new_session=True,
            )
        ours.callback(process.wait)
        ours.callback(process.kill)
        handed: list[int] = []
        with anyio.move_on_after(_START_SECONDS):
            await anyio.wait_readable(owner)
            handed = socket.recv_fds(owner, 1, 3)[1]
        if not handed:
            said = Output(KEPT_ERROR_BYTES)
            with anyio.move_on_after(1):
                await said.drain(read_errors)
            raise explain_failure(said.text())
        port, workspace, first_process = handed
        ours.callback(os.close, workspace)
        ours.callback(os.close, first_process)
        listener = ours.enter_context(socket.socket(fileno=port))
        cell = Cell(listener, workspace, process, first_process, (read_out, read_errors))
        ours.callback(cell.kill)
        yield cell


def _in_memory(content: bytes, closing: ExitStack) -> int:
    descriptor = kernel.memory_file(content)
    closing.callback(os.close, descriptor)
    return descriptor


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    ends = os.pipe()
    os.fchmod(ends[1], 0o622)  # Under another user, the agent could not otherwise open /dev/stderr.
    reader.callback(os.close, ends[0])
    writer.callback(os.close, ends[1])
    return ends
