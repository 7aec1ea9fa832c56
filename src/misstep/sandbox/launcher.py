"""A small, long-lived process that starts confined commands.

A fork costs in proportion to the process's memory, so the one with NumPy and pydantic loaded never forks.
"""

import fcntl
import math
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from functools import cache, lru_cache
from typing import NoReturn

from misstep.sandbox import kernel, landlock, seccomp
from misstep.sandbox.command import COULD_NOT_START, Access, Command, Ending, LauncherFault, Limits
from misstep.sandbox.watch import watch

_MAX_OPEN_FILES = 256

_Confinement = tuple[int, seccomp.Filter]
_ResourceLimits = list[tuple[int, tuple[int, int]]]


def serve(scratch: str, confined: bool) -> None:
    """Answers each pickled command on stdin with its ending, until the owner hangs up or dies."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it, and commands would inherit that.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        if confined:
            kernel.give_up_privileges()
        while True:
            command = pickle.load(sys.stdin.buffer)
            try:
                result: Ending | LauncherFault = _run(command, confined, nowhere)
            except (OSError, LauncherFault) as fault:
                result = LauncherFault(str(fault))
            pickle.dump(result, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        pass
    finally:
        import shutil

        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


@cache
def _confinement(access: Access) -> _Confinement:
    return landlock.make_ruleset(access), seccomp.Filter(access.may_fork)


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


def _run(command: Command, confined: bool, nowhere: int) -> Ending:
    confinement = _confinement(command.access) if confined else None
    limits = _resource_limits(command.limits)
    stdin, output, faults = (os.memfd_create("", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING) for _ in range(3))
    try:
        os.pwrite(stdin, command.stdin, 0)
        fcntl.fcntl(stdin, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK)
        fcntl.fcntl(output, fcntl.F_SETFL, os.O_APPEND)
        os.chdir(command.folder)
        kernel.fix_addresses(other_layout=command.other_layout)
        streams = stdin, output, output if command.keep_stderr else nowhere
        if not (pid := os.fork()):
            _become(command, streams, limits, confinement, faults)
        with suppress(PermissionError):  # The child got there first, and has already become the command.
            os.setpgid(pid, pid)
        ending = watch(pid, command, output)
        if fault := os.pread(faults, 1000, 0):
            raise LauncherFault(fault.decode(errors="replace"))
        return ending
    finally:
        for descriptor in stdin, output, faults:
            os.close(descriptor)


def _become(
    command: Command, streams: tuple[int, ...], limits: _ResourceLimits, confinement: _Confinement | None, faults: int
) -> NoReturn:
    """In the child: gives up all that the command may not have, then turns into it."""
    try:
        os.setpgid(0, 0)
        kernel.die_with_parent()
        for place, stream in enumerate(streams):
            os.dup2(stream, place)
        for kind, limit in limits:
            resource.setrlimit(kind, limit)
        if confinement:
            landlock.enforce(confinement[0])
            confinement[1].install()
    except BaseException as fault:
        os.write(faults, str(fault).encode())
    else:
        os.execve(command.argv[0], command.argv, command.environment)
    finally:
        os._exit(COULD_NOT_START)
