"""Starts one command as a confined child of the launcher."""

import fcntl
import math
import os
import resource
import struct
from _socket import SCM_RIGHTS, SOL_SOCKET, socket
from contextlib import suppress
from functools import cache, lru_cache
from typing import NoReturn

from misstep.sandbox import kernel, landlock, seccomp
from misstep.sandbox.command import COULD_NOT_START, Access, Command, Limits

_MAX_OPEN_FILES = 256

_Confinement = tuple[int, seccomp.Filter]
_ResourceLimits = list[tuple[int, tuple[int, int]]]


class Streams:
    """A command's input, which it cannot change, and its output. Both are files in memory."""

    def __init__(self, stdin: bytes) -> None:
        self.stdin, self.output = kernel.memory_file(stdin, sealed=True), kernel.memory_file()
        fcntl.fcntl(self.output, fcntl.F_SETFL, os.O_APPEND)

    def __enter__(self) -> "Streams":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.stdin)
        os.close(self.output)


def start(command: Command, streams: Streams, confined: bool, faults: int, supervisor: socket | None = None) -> int:
    """The child leads a process group. If it cannot be confined, it writes why to `faults` and runs nothing."""
    confinement = _confinement(command.access, supervisor is not None) if confined else None
    limits = _resource_limits(command.limits)
    os.chdir(command.folder)
    kernel.fix_addresses(other_layout=command.other_layout)
    descriptors = streams.stdin, streams.output, streams.output if command.keep_stderr else _nowhere()
    if not (pid := os.fork()):
        _become(command, descriptors, limits, confinement, faults, supervisor)
    with suppress(PermissionError):  # The child got there first, and has already become the command.
        os.setpgid(pid, pid)
    return pid


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


@cache
def _confinement(access: Access, supervised: bool) -> _Confinement:
    return landlock.make_ruleset(access), seccomp.Filter(access.may_fork, supervised)


@lru_cache(64)
def _resource_limits(limits: Limits) -> _ResourceLimits:
    wanted = {
        resource.RLIMIT_CPU: math.ceil(limits.cpu_seconds) + 1,
        resource.RLIMIT_STACK: limits.stack_bytes,
        resource.RLIMIT_FSIZE: limits.file_bytes,
        resource.RLIMIT_NOFILE: _MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 1,  # The kernel ignores 0 when cores are piped to a crash reporter.
        resource.RLIMIT_AS: limits.memory_bytes,
    }
    # Unlimited may read as -1.
    allowed = {kind: min(value, resource.getrlimit(kind)[1] % 2**64) for kind, value in wanted.items()}
    return [(kind, (value, value)) for kind, value in allowed.items()]


def _become(
    command: Command,
    descriptors: tuple[int, ...],
    limits: _ResourceLimits,
    confinement: _Confinement | None,
    faults: int,
    supervisor: socket | None,
) -> NoReturn:
    """In the child: gives up all that the command may not have, then turns into it."""
    try:
        os.setpgid(0, 0)
        kernel.die_with_parent()
        for place, descriptor in enumerate(descriptors):
            os.dup2(descriptor, place)
        if supervisor:
            supervisor = socket(fileno=os.dup2(supervisor.fileno(), seccomp.HANDOVER, inheritable=False))
        for kind, limit in limits:
            resource.setrlimit(kind, limit)
        if confinement:
            landlock.enforce(confinement[0])
            listener = confinement[1].install()
            if supervisor:
                supervisor.sendmsg([b"."], [(SOL_SOCKET, SCM_RIGHTS, struct.pack("i", listener))])
    except BaseException as fault:
        os.write(faults, str(fault).encode())
    else:
        os.execve(command.argv[0], command.argv, command.environment)
    finally:
        os._exit(COULD_NOT_START)
