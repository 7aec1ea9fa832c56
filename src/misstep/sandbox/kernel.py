"""The few system calls that Python does not wrap, or not in every build.

conda's Python is built for old systems, and has no `os.memfd_create` or `os.pidfd_open` on any.
"""

import ctypes
import fcntl
import os

from misstep.sandbox.command import SET_DEATH_SIGNAL, SIGKILL
from misstep.sandbox.syscalls import ARCHITECTURES

libc = ctypes.CDLL(None, use_errno=True)
libc.syscall.restype = ctypes.c_long

_PR_SET_SECCOMP = 22
_PR_SET_SECUREBITS = 28
_PR_SET_NO_NEW_PRIVS = 38
_ROOT_IS_NOT_SPECIAL = 0b11
_SECCOMP_MODE_FILTER = 2
_SET_MODE_FILTER = 1
_NEW_LISTENER, _UNINTERRUPTED_ONCE_READ = 1 << 3, 1 << 5
_CAPABILITY_VERSION = 0x20080522
_ADDR_NO_RANDOMIZE = 0x0040000
_ADDR_COMPAT_LAYOUT = 0x0200000
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434
_CLOSE_ON_EXEC, _ALLOW_SEALING = 1, 2
_ADD_SEALS, _NO_SHRINKING_GROWING_OR_WRITING = 1033, 0b1110

libc.prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_ulong]
libc.personality.argtypes = [ctypes.c_ulong]


def checked(result: int, call: str) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{call}: {os.strerror(ctypes.get_errno())}")
    return result


def syscall(name: str, number: int, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    return checked(libc.syscall(ctypes.c_long(number), *words), name)


def memory_file(content: bytes = b"", *, sealed: bool = False) -> int:
    """A descriptor at the start of a file that has no name. A `sealed` one can never change."""
    descriptor = checked(libc.memfd_create(b"", _CLOSE_ON_EXEC | _ALLOW_SEALING), "memfd_create")
    os.pwrite(descriptor, content, 0)
    if sealed:
        fcntl.fcntl(descriptor, _ADD_SEALS, _NO_SHRINKING_GROWING_OR_WRITING)
    return descriptor


def process_handle(pid: int) -> int:
    """A descriptor that becomes readable when the process ends."""
    return syscall("pidfd_open", _PIDFD_OPEN, pid, 0)


def kill_by_handle(handle: int) -> None:
    syscall("pidfd_send_signal", _PIDFD_SEND_SIGNAL, handle, SIGKILL, None, 0)


def give_up_privileges() -> None:
    """For good, and for all descendants. Root becomes a user who merely owns root's files."""
    checked(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, None, 0, 0), "no_new_privs")
    # Otherwise starting a program as root counts as gaining privileges, which turns random addresses back on.
    libc.prctl(_PR_SET_SECUREBITS, _ROOT_IS_NOT_SPECIAL, None, 0, 0)
    header, no_capabilities = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    checked(libc.capset(header, no_capabilities), "capset")


def die_with_parent() -> None:
    libc.prctl(SET_DEATH_SIGNAL, SIGKILL, None, 0, 0)


def fix_addresses(*, other_layout: bool) -> None:
    """Turns address randomisation off for programs started from here. Some containers forbid it."""
    libc.personality(_ADDR_NO_RANDOMIZE | (_ADDR_COMPAT_LAYOUT if other_layout else 0))


def install_filter(program: object) -> None:
    """`program` is a `sock_fprog`."""
    checked(libc.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, program, 0, 0), "seccomp")


def install_asking_filter(program: object) -> int:
    """Needs Linux 5.19, and fails in a container that already listens to system calls."""
    number = ARCHITECTURES[os.uname().machine].numbers["seccomp"]
    return checked(libc.syscall(number, _SET_MODE_FILTER, _NEW_LISTENER | _UNINTERRUPTED_ONCE_READ, program), "seccomp")
