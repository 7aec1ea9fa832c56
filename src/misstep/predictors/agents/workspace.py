"""What an agent is given for a task: its instructions, `task.json`, and the `probe` command with its server side."""

import json
from contextlib import suppress
from importlib.resources import files

from misstep.core.errors import ProbeRefused
from misstep.core.files import encode
from misstep.core.predictor import Brief, Oracle
from misstep.core.records import JsonObject
from misstep.core.text import MAX_REPLY_CHARS, as_text
from misstep.sandbox.bubblewrap import WORKSPACE

INSTRUCTIONS_VERSION = 1
"""Raise this when `instructions` changes: it starts new runs."""
INSTRUCTIONS = "INSTRUCTIONS.md"
TASK = "task.json"
PROBE_PATH = "/probe"
MAX_ANSWER_BYTES = MAX_REPLY_CHARS // 2
MAX_REFUSED_PROBES = 1000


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


def answer_text(content: bytes) -> str:
    return as_text(content).removeprefix("\ufeff")


def probe_command(oracle_address: str) -> bytes:
    return files(__package__).joinpath("probe.py").read_bytes().replace(b"ORACLE_ADDRESS", oracle_address.encode())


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
