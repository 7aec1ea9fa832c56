"""Runs a program many times but loads it once: a waiting original copies itself before any of its own code runs.

The original is confined like any command, and is not trusted. It can copy itself only when the launcher lets one
`clone` through (seccomp_unotify(2)), and is held in the kernel in between. Its side of the exchange is:

    order = kill(last_copy, 0);  clone(CLONE_PARENT);  and again

Anything else, such as a copy that signals itself, ends them both, and the caller runs the program the usual way.
"""

import fcntl
import os
import select
import signal
import struct
from _socket import CMSG_SPACE, MSG_CMSG_CLOEXEC, socketpair
from contextlib import closing, suppress

from misstep.sandbox.command import Command, Ending
from misstep.sandbox.starting import Streams, start
from misstep.sandbox.syscalls import ARCHITECTURES
from misstep.sandbox.watch import Interrupted, watch

_RECEIVE, _ANSWER, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_CARRY_ON = _AT_THIS_NUMBER = 1
_QUESTION = struct.Struct("=QIIiIQi44x")
_PATIENCE_MILLISECONDS = 100  # No limit is watched during an exchange, so it must be brief.


class Copier:
    def __init__(self) -> None:
        self._loaded: Command | None = None
        self._original = self._listener = self._question = 0

    def run(self, command: Command, order: int) -> Ending | None:
        """None if the program must be run the usual way."""
        same = command._replace(stdin=b"", limits=command.limits._replace(output_bytes=0))
        try:
            if same != self._loaded:
                self.close()
                self._load(same)
            with Streams(command.stdin) as streams:
                return watch(self._copy(streams, order), command, streams.output, self._listener)
        except (Interrupted, OSError):
            self.close()
            return None

    def close(self) -> None:
        if self._original:
            with suppress(ProcessLookupError):
                os.killpg(self._original, signal.SIGKILL)
            with suppress(ChildProcessError):
                while True:
                    os.waitpid(-self._original, 0)
        if self._listener:
            os.close(self._listener)
        self._loaded, self._original, self._listener = None, 0, 0

    def _load(self, command: Command) -> None:
        ours, theirs = socketpair()
        with closing(ours), Streams(b"") as streams:
            with closing(theirs):
                self._original = start(command, streams, True, streams.output, theirs)
            _, attached, _, _ = ours.recvmsg(1, CMSG_SPACE(4), MSG_CMSG_CLOEXEC)
        if not attached:
            raise Interrupted
        [self._listener] = struct.unpack("i", attached[0][2])
        self._expect("kill")
        self._loaded = command

    def _copy(self, streams: Streams, order: int) -> int:
        for place, stream in enumerate([streams.stdin, streams.output]):
            fcntl.ioctl(
                self._listener,
                _ADD_DESCRIPTOR,
                struct.pack("=QIIII", self._question, _AT_THIS_NUMBER, stream, place, 0),
            )
        self._answer(order, 0)
        self._expect("clone")
        self._answer(0, _CARRY_ON)
        copy = self._expect("kill")
        if copy <= 0 or copy == self._original:
            raise Interrupted
        os.waitid(os.P_PID, copy, os.WEXITED | os.WNOHANG | os.WNOWAIT)  # Raises unless it is our child.
        return copy

    def _expect(self, call: str) -> int:
        """Waits for the original to make this call, and gives its first argument."""
        events = select.poll()
        events.register(self._listener, select.POLLIN)
        if events.poll(_PATIENCE_MILLISECONDS) != [(self._listener, select.POLLIN)]:
            raise Interrupted
        question = fcntl.ioctl(self._listener, _RECEIVE, bytes(_QUESTION.size))
        self._question, pid, _, number, _, _, argument = _QUESTION.unpack(question)
        if (pid, number) != (self._original, ARCHITECTURES[os.uname().machine].numbers[call]):
            raise Interrupted
        return int(argument)

    def _answer(self, value: int, flags: int) -> None:
        fcntl.ioctl(self._listener, _ANSWER, struct.pack("=QqiI", self._question, value, 0, flags))
