"""The owner's side of a launcher: a scratch folder, and one command at a time."""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from misstep.core.errors import Unfinished
from misstep.sandbox.command import Command, Ending, LauncherFault
from misstep.sandbox.syscalls import ARCHITECTURES

_START_LAUNCHER = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from misstep.sandbox.launcher import serve; serve(sys.argv[2], sys.argv[3] == 'True')"
)
_OPT_OUT = "or, only for code that you trust, pass --sandbox none."


def _require_linux() -> None:
    if sys.platform != "linux":
        raise Unfinished("judging programs needs Linux. Use a Linux virtual machine, a container or WSL 2.")


def require_confinement() -> int:
    """Landlock's version, or an error that says why this machine cannot confine programs."""
    _require_linux()
    from misstep.sandbox import landlock

    if os.uname().machine not in ARCHITECTURES:
        raise Unfinished(f"programs cannot be confined on {os.uname().machine}. Use x86-64 or ARM64, {_OPT_OUT}")
    try:
        return landlock.version()
    except OSError as error:
        raise Unfinished(
            f"this kernel cannot confine programs ({error.strerror}). Use Linux 5.13 or later with `landlock` "
            f"in its `lsm=` boot option (in a container, Docker 23 or later), {_OPT_OUT}"
        ) from None


def require_support(*, confined: bool) -> None:
    if confined:
        require_confinement()
    else:
        _require_linux()


def empty(folder: Path) -> None:
    """Of what a command left there. It can make only plain files."""
    for path in folder.iterdir():
        path.unlink()


class Sandbox:
    """The launcher removes `scratch` when it ends, as it does if this process is killed."""

    def __init__(self, *, confined: bool) -> None:
        require_support(confined=confined)
        self.scratch = Path(tempfile.mkdtemp(prefix="misstep-")).resolve()
        packages = Path(__file__).parents[2]
        self._launcher = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _START_LAUNCHER, packages, self.scratch, str(confined)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Only what the interpreter itself may need: no key can reach the launcher's children.
            env={name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ},
            # Ctrl-C must not reach a program, or it would be judged to have crashed.
            start_new_session=True,
        )
        assert self._launcher.stdin and self._launcher.stdout
        self._requests, self._results = self._launcher.stdin, self._launcher.stdout

    def run(self, command: Command) -> Ending:
        ending = self._ask(command, None)
        assert ending
        return ending

    def run_copy(self, command: Command, order: int) -> Ending | None:
        """For a program that does what `copying` expects. None if it must be run the usual way."""
        return self._ask(command, order)

    def _ask(self, command: Command, order: int | None) -> Ending | None:
        try:
            pickle.dump((command, order), self._requests)
            self._requests.flush()
            result: Ending | LauncherFault | None = pickle.load(self._results)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise Unfinished("the sandbox stopped unexpectedly. `misstep doctor` checks it.") from None
        if isinstance(result, LauncherFault):
            raise Unfinished(f"the sandbox failed ({result}). `misstep doctor` checks it.")
        return result

    def close(self) -> None:
        """Also ends a command that another thread is waiting for."""
        with suppress(OSError):
            self._requests.close()
        self._launcher.wait()
        self._results.close()
