"""A small, long-lived process that starts confined commands.

Forking this takes under a millisecond; forking a process with NumPy and pydantic loaded takes ten times that.
"""

import fcntl
import math
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from functools import cache
from typing import NoReturn

from misstep.sandbox import kernel, landlock, seccomp
from misstep.sandbox.command import COULD_NOT_START, Access, Command, Ending, LauncherFault, Limits
from misstep.sandbox.watch import watch

_MAX_OPEN_FILES = 256


def serve(scratch: str, confined: bool) -> None:
    """Answers each pickled command on stdin with its ending, until the owner hangs up or dies."""
    try:
        if confined:
            kernel.give_up_privileges()
        while True:
            command = pickle.load(sys.stdin.buffer)
            try:
                result: Ending | LauncherFault = _run(command, confined)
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
def _confinement(access: Access) -> tuple[int, bytes]:
    return landlock.make_ruleset(access), seccomp.make_filter(access.may_fork)


def _run(command: Command, confined: bool) -> Ending:
    confinement = _confinement(command.access) if confined else None
    stdin, output, faults = (os.memfd_create("", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING) for _ in range(3))
    try:
        os.pwrite(stdin, command.stdin, 0)
        fcntl.fcntl(stdin, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK)
        fcntl.fcntl(output, fcntl.F_SETFL, os.O_APPEND)
        kernel.fix_addresses(other_layout=command.other_layout)
        if not (pid := os.fork()):
            _become(command, confinement, stdin, output, faults)
        with suppress(PermissionError):  # The child got there first, and has already become the command.
            os.setpgid(pid, pid)
        ending = watch(pid, command, output)
        if fault := os.pread(faults, 1000, 0):
            raise LauncherFault(fault.decode(errors="replace"))
        return ending
    finally:
        for descriptor in stdin, output, faults:
            os.close(descriptor)


def _become(command: Command, confinement: tuple[int, bytes] | None, stdin: int, output: int, faults: int) -> NoReturn:
    """In the child: gives up all that the command may not have, then turns into it."""
    try:
        os.setpgid(0, 0)
        kernel.die_with_parent(signal.SIGKILL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        os.chdir(command.folder)
        os.dup2(stdin, 0)
        os.dup2(output, 1)
        os.dup2(output if command.keep_stderr else os.open(os.devnull, os.O_WRONLY), 2)
        _set_limits(command.limits)
        if confinement:
            landlock.enforce(confinement[0])
            kernel.install_filter(seccomp.for_this_process(confinement[1]))
    except BaseException as fault:
        os.write(faults, str(fault).encode())
    else:
        os.execve(command.argv[0], command.argv, command.environment)
    finally:
        os._exit(COULD_NOT_START)


def _set_limits(limits: Limits) -> None:
    for kind, value in (
        (resource.RLIMIT_CPU, math.ceil(limits.cpu_seconds) + 1),
        (resource.RLIMIT_STACK, limits.stack_bytes),
        (resource.RLIMIT_FSIZE, limits.file_bytes),
        (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        # 1 rather than 0, which the kernel ignores when cores are piped to a crash reporter.
        (resource.RLIMIT_CORE, 1),
        (resource.RLIMIT_AS, limits.memory_bytes),
    ):
        allowed = min(value, resource.getrlimit(kind)[1] % 2**64)  # Unlimited may read as -1.
        resource.setrlimit(kind, (allowed, allowed))
