"""A small, long-lived process that starts confined commands.

A fork costs in proportion to the process's memory, so the one with NumPy and pydantic loaded never forks.
"""

import os
import pickle
import signal
import sys

from misstep.sandbox import kernel
from misstep.sandbox.command import Command, Ending, LauncherFault
from misstep.sandbox.copying import Copier
from misstep.sandbox.starting import Streams, start
from misstep.sandbox.watch import watch


def serve(scratch: str, confined: bool) -> None:
    """Answers each pickled command on stdin with its ending, until the owner hangs up or dies."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it, and commands would inherit that.
    copier = Copier()
    try:
        if confined:
            kernel.give_up_privileges()
        while True:
            command, order = pickle.load(sys.stdin.buffer)
            result: Ending | LauncherFault | None
            try:
                if order is None:
                    copier.close()
                    result = _run(command, confined)
                else:
                    result = copier.run(command, order) if confined else None
            except (OSError, LauncherFault) as fault:
                result = LauncherFault(str(fault))
            pickle.dump(result, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        pass
    finally:
        import shutil

        copier.close()
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _run(command: Command, confined: bool) -> Ending:
    with Streams(command.stdin) as streams, os.fdopen(kernel.memory_file(), "rb", buffering=0) as faults:
        ending = watch(start(command, streams, confined, faults.fileno()), command, streams.output)
        if fault := os.pread(faults.fileno(), 1000, 0):
            raise LauncherFault(fault.decode(errors="replace"))
        return ending
