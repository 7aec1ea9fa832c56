"""A filter that allows the system calls that coursework needs. Every other one fails as not implemented.

That leaves out sockets, new processes and threads, tracing, changes of mode or owner, and shared memory.
"""

import ctypes
import errno
import os
import struct

from misstep.sandbox import kernel
from misstep.sandbox.command import AS_A_SIBLING, SET_DEATH_SIGNAL, SIGKILL
from misstep.sandbox.syscalls import ARCHITECTURES

HANDOVER = 255
"""The descriptor on which a supervised process sends its listener. It closes as the command starts."""

_FORKING = frozenset({"clone", "fork", "vfork", "wait4", "pipe", "pipe2"})

_LOAD, _AND, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_WHOLE = 0xFFFFFFFF
_OWN_PID = 0x7A7A7A7A  # Stands in until the process exists.

_MAP_SHARED = 0x1
_CLONE_NAMESPACES = 0x7E020000
_HARMLESS_FCNTL = (0, 1, 2, 3, 1030)  # Duplicate, and get or set the descriptor's flags; get the file's.


def _instruction(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, if_true, if_false, value)


_ALLOW = _instruction(_RETURN, 0x7FFF0000)
_DENY = _instruction(_RETURN, 0x00050000 | errno.EPERM)
_UNKNOWN = _instruction(_RETURN, 0x00050000 | errno.ENOSYS)
_ASK = _instruction(_RETURN, 0x7FC00000)
_KILL = _instruction(_RETURN, 0x80000000)


def _when(value: int, then: bytes) -> bytes:
    return _instruction(_JUMP_IF_EQUAL, value, 0, len(then) // 8) + then


def _argument(place: int, mask: int, values: tuple[int, ...], then: bytes, otherwise: bytes) -> bytes:
    load = _instruction(_LOAD, _ARGUMENTS + 8 * place) + _instruction(_AND, mask)
    return load + b"".join(_when(value, then) for value in values) + otherwise


def _conditions(may_fork: bool) -> dict[str, bytes]:
    # Landlock before its third version lets a read-only open truncate the file.
    opening = (os.O_ACCMODE | os.O_TRUNC, (os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC), _DENY, _ALLOW)
    only_itself = _argument(0, _WHOLE, (_OWN_PID,), _ALLOW, _DENY)
    return {
        "open": _argument(1, *opening),
        "openat": _argument(2, *opening),
        "fcntl": _argument(1, _WHOLE, _HARMLESS_FCNTL, _ALLOW, _DENY),
        "prlimit64": _argument(0, _WHOLE, (0,), _ALLOW, _DENY),
        "kill": only_itself,
        "tgkill": only_itself,
        **dict.fromkeys(["prctl", "seccomp", "sendmsg"], _UNKNOWN),
        "clone": _argument(0, _CLONE_NAMESPACES, (0,), _ALLOW, _DENY),
        # Writing through a shared mapping would escape the count of bytes written. Linkers need it.
        "mmap": _ALLOW if may_fork else _argument(3, _MAP_SHARED, (0,), _ALLOW, _DENY),
    }


def _supervised_conditions() -> dict[str, bytes]:
    """A copy's process id is not known beforehand, so signals too wait for the launcher, which allows none."""
    return {
        "clone": _argument(0, _WHOLE, (AS_A_SIBLING,), _ASK, _UNKNOWN),
        "kill": _ASK,
        "tgkill": _ASK,
        "prctl": _argument(
            0, _WHOLE, (SET_DEATH_SIGNAL,), _argument(1, _WHOLE, (SIGKILL,), _ALLOW, _UNKNOWN), _UNKNOWN
        ),
        "sendmsg": _argument(0, _WHOLE, (HANDOVER,), _ALLOW, _UNKNOWN),
    }


def _search(spans: list[tuple[int, bytes]]) -> bytes:
    """A binary search: on loading a filter the kernel tries it on every call, so a list would load slowly."""
    if len(spans) == 1:
        return spans[0][1]
    lower, upper = spans[: len(spans) // 2], spans[len(spans) // 2 :]
    below = _search(lower)
    return _instruction(_JUMP_IF_AT_LEAST, upper[0][0], len(below) // 8) + below + _search(upper)


def make_filter(may_fork: bool, supervised: bool) -> bytes:
    architecture = ARCHITECTURES[os.uname().machine]
    conditions = _conditions(may_fork)
    rules = {
        number: conditions.get(name, _ALLOW)
        for name, number in architecture.numbers.items()
        if may_fork or name not in _FORKING
    }
    if supervised:
        rules |= {architecture.numbers[name]: rule for name, rule in _supervised_conditions().items()}
    every = [rules.get(number, _UNKNOWN) for number in range(max(rules) + 2)]
    spans = [(number, rule) for number, rule in enumerate(every) if not number or rule != every[number - 1]]
    native = _instruction(_LOAD, _ARCHITECTURE) + _instruction(_JUMP_IF_EQUAL, architecture.audit_id, 1) + _KILL
    return native + _instruction(_LOAD, _NUMBER) + _search(spans)


class Filter:
    """Made ready before the fork, since each page that the child touches must be copied."""

    def __init__(self, may_fork: bool, supervised: bool) -> None:
        instructions = make_filter(may_fork, supervised)
        self._supervised = supervised
        self._words = (ctypes.c_uint32 * (len(instructions) // 4)).from_buffer_copy(instructions)
        self._own_pid = [place for place, word in enumerate(self._words) if word == _OWN_PID]
        self._program = (ctypes.c_uint64 * 2)(len(instructions) // 8, ctypes.addressof(self._words))

    def install(self) -> int | None:
        """A supervised filter gives the descriptor on which its questions arrive."""
        if self._supervised:
            return kernel.install_asking_filter(self._program)
        for place in self._own_pid:
            self._words[place] = os.getpid()
        kernel.install_filter(self._program)
        return None
