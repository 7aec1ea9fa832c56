"""Expected failures. Each message says where, what, and what to do."""

import shlex
import sys

WRONG_PLACE = NotADirectoryError, FileExistsError, PermissionError
"""The system's errors that another path would mend."""


class MisstepError(Exception):
    """Base of every error that Misstep raises on purpose."""

    exit_status = 1


class BadInput(MisstepError):
    """A file, name or option that the user must correct."""

    exit_status = 2


def missing_extra(what: str, extra: str) -> BadInput:
    """pip takes an extra's packages from the Misstep that is installed, wherever that came from."""
    command = shlex.join([sys.executable, "-m", "pip", "install", f"misstep[{extra}]"])
    return BadInput(f"{what}. Install it: {command}")


class Unfinished(MisstepError):
    """A failure that is not the predictor's (a dead API, a missing compiler), so never a score."""


class TaskFailed(Unfinished):
    """One task got no reply, but the next one may."""


class TaskTooLarge(TaskFailed):
    """One task does not fit the model, which says nothing of the server's health."""


class ProbeRefused(MisstepError):
    """The oracle would not answer. A refusal costs nothing."""
