"""What an agent is given for a task, how its probes are answered, and how its answer is read."""

import json
import os
import stat
from contextlib import suppress
from importlib.resources import files
from typing import NamedTuple

from misstep.core.errors import ProbeRefused
from misstep.core.predictor import Brief, Oracle
from misstep.core.records import JsonObject
from misstep.core.text import MAX_REPLY_CHARS, as_text
from misstep.core.writing import encode
from misstep.sandbox.bubblewrap import WORKSPACE

INSTRUCTIONS_VERSION = 1
"""Raise this when `instructions` changes: it starts new runs."""
INSTRUCTIONS = "INSTRUCTIONS.md"
TASK = "task.json"
PROBE_PATH = "/probe"
MAX_ANSWER_BYTES = MAX_REPLY_CHARS // 2
MAX_REFUSED_PROBES = 1000


class Left(NamedTuple):
    """What an agent left as its answer."""

    reply: str | None = None
    why_not: str | None = None


def instructions(brief: Brief, seconds: float) -> str:
    """The prompt that a chat model gets, and then how an agent is to act on it."""
    limit = f"{seconds / 60:g} minutes" if seconds > 60 and not seconds % 60 else f"{seconds:g} seconds"
    points = [
        f"Give your answer by writing the file `{WORKSPACE}/{brief.answer_file.name}`. It must hold "
        f"{brief.answer_file.holds}. Only that file is graded, and not what you say.",
        f"`{WORKSPACE}/{TASK}` has the task as data.",
        *([f"`probe` is a shell command: `{_usage(brief.oracle)}`."] if brief.oracle else []),
        "You may write and run programs. There is no internet, and nobody to ask.",
        f"You have {limit}. At that limit you are stopped, and the file is graded as it stands.",
    ]
    return "\n".join([brief.prompt, "", "# Working in the shell", "", *(f"- {point}" for point in points), ""])


def workspace_files(brief: Brief, seconds: float) -> dict[str, bytes]:
    return {INSTRUCTIONS: instructions(brief, seconds).encode(), TASK: encode(brief.task, indent=2)}


def read_answer(brief: Brief, folder: int) -> Left:
    """A link would be followed out here, among the keys, so only a plain file is read."""
    name = brief.answer_file.name
    try:
        found = os.stat(name, dir_fd=folder, follow_symlinks=False)
        if not stat.S_ISREG(found.st_mode):
            return Left(why_not=f"{name} is not a plain file")
        if found.st_size > MAX_ANSWER_BYTES:
            return Left(why_not=f"{name} is larger than {MAX_ANSWER_BYTES:,} bytes")
        with os.fdopen(os.open(name, os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
            return Left(brief.answer_file.as_reply(as_text(file.read(MAX_ANSWER_BYTES)).removeprefix("\ufeff")))
    except OSError as error:
        return Left(why_not=f"{name}: {error.strerror}")


def probe_command(*oracle_addresses: str) -> bytes:
    script = files(__package__).joinpath("probe.py").read_bytes()
    return script.replace(b"ORACLE_ADDRESSES", ",".join(oracle_addresses).encode())


def answer_probe(oracle: Oracle, body: bytes | bytearray) -> tuple[int, JsonObject]:
    """An HTTP status and body for the `probe` command, which sends its arguments as a list."""
    names = oracle.parameters["properties"]
    values = None
    with suppress(ValueError, RecursionError):
        values = json.loads(body)
    if not isinstance(values, list) or len(values) != len(names) or not all(isinstance(v, str | int) for v in values):
        return 400, {"error": f"usage: {_usage(oracle)}"}
    # Refusals are logged, and a loop of them must not fill the run's folder.
    if len(oracle.log) >= oracle.budget + MAX_REFUSED_PROBES:
        return 400, {"error": "too many probes were refused"}
    try:
        return 200, oracle.probe(**dict(zip(names, values, strict=True)))
    except ProbeRefused as refusal:
        return 400, {"error": str(refusal)}


def _usage(oracle: Oracle) -> str:
    return " ".join(["probe", *map(str.upper, oracle.parameters["properties"])])
