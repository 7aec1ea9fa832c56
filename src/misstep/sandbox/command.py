"""What a sandbox is asked to run, and what comes back.

The launcher imports this, so it needs nothing outside the standard library.
"""

from typing import Literal, NamedTuple


class Access(NamedTuple):
    """The files and folders that a command may read or run, and those that it may also change."""

    read: tuple[str, ...]
    write: tuple[str, ...]
    may_fork: bool = False


class Limits(NamedTuple):
    """Time counts only while the command computes or sleeps, so a busy machine changes no result."""

    cpu_seconds: float
    sleep_seconds: float | None
    memory_bytes: int
    stack_bytes: int
    output_bytes: int
    file_bytes: int


class Command(NamedTuple):
    argv: tuple[str, ...]
    folder: str
    environment: dict[str, str]
    access: Access
    limits: Limits
    stdin: bytes = b""
    keep_stderr: bool = False
    """Whether stderr joins the output. Otherwise it is dropped."""
    other_layout: bool = False
    """Addresses are the same on every run. This moves them, to expose a program that depends on them."""


Overrun = Literal["time", "output"]


class Ending(NamedTuple):
    """`status` is the exit status, or minus the signal. `overrun` names the limit that was passed."""

    status: int
    output: bytes
    cpu_seconds: float
    overrun: Overrun | None


COULD_NOT_START = 127

# Linux's numbers for what a program that copies itself asks of it.
AS_A_SIBLING = 0x8000 | 17
SET_DEATH_SIGNAL = 1
SIGKILL = 9


class LauncherFault(Exception):
    """The sandbox failed, not the command."""
