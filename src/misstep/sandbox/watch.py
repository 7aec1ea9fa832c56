"""Watches a running command, and ends it when it passes a limit."""

import os
import select
import signal
import time

from misstep.sandbox.command import Command, Ending, LauncherFault, Overrun
from misstep.sandbox.kernel import process_handle

MAX_FILES = 1000
_TICK_SECONDS = 0.01
_CLOCK_TICKS = os.sysconf("SC_CLK_TCK")
_OWNER = 0  # The owner's requests arrive on stdin, which hangs up if the owner dies.


class Interrupted(Exception):
    """The command was ended early, and has no result."""


def watch(pid: int, command: Command, output: int, interruptions: int | None = None) -> Ending:
    """Returns only when the command and all that it started are gone. Input on `interruptions` ends it."""
    limits = command.limits
    try:
        overrun = _wait(pid, command, output, interruptions)
    finally:
        (os.killpg if interruptions is None else os.kill)(pid, signal.SIGKILL)
        _, raw_status, usage = os.wait4(pid, 0)
    status, cpu_seconds = os.waitstatus_to_exitcode(raw_status), usage.ru_utime + usage.ru_stime
    if status == -signal.SIGXFSZ or os.fstat(output).st_size > limits.output_bytes:
        overrun = "output"
    elif not overrun and (status == -signal.SIGXCPU or cpu_seconds > limits.cpu_seconds):
        overrun = "time"
    return Ending(status, os.pread(output, limits.output_bytes, 0), cpu_seconds, overrun)


def _wait(pid: int, command: Command, output: int, interruptions: int | None) -> Overrun | None:
    limits = command.limits
    handle = process_handle(pid)
    events = select.poll()
    events.register(handle, select.POLLIN)
    events.register(_OWNER, 0)
    if interruptions is not None:
        events.register(interruptions, select.POLLIN)
    asleep = 0.0
    give_up = time.monotonic() + 120 + 100 * limits.cpu_seconds
    try:
        while not (ready := events.poll(_TICK_SECONDS * 1000)):
            state, *numbers = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
            asleep += _TICK_SECONDS * (state in b"ST")
            if (int(numbers[10]) + int(numbers[11])) / _CLOCK_TICKS > limits.cpu_seconds:
                return "time"
            if limits.sleep_seconds is not None and asleep > limits.sleep_seconds:
                return "time"
            if os.fstat(output).st_size > limits.output_bytes or _fills_the_disk(pid, command):
                return "output"
            if time.monotonic() > give_up:
                raise LauncherFault("the machine is too busy to give a program its time")
        if any(descriptor == _OWNER for descriptor, _ in ready):
            raise EOFError
        if any(descriptor == interruptions for descriptor, _ in ready):
            raise Interrupted
        return None
    finally:
        os.close(handle)


def _fills_the_disk(pid: int, command: Command) -> bool:
    """The kernel caps each file's size, but not how many there are."""
    if command.access.may_fork:
        return False
    try:
        written = int(_read(f"/proc/{pid}/io").split()[3])
    except OSError:  # The counts close as the program ends.
        written = 0
    return written > 2 * command.limits.file_bytes or len(os.listdir(command.folder)) > MAX_FILES  # noqa: PTH208


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.read(4096)
