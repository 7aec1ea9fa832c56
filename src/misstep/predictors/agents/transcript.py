"""An agent's output as records: a line of JSON is an event, and the lines between events are text."""

import json
from contextlib import suppress
from itertools import groupby

from misstep.core.records import Answer, JsonObject
from misstep.core.writing import encode


def as_transcript(stdout: str, stderr: str) -> list[JsonObject]:
    records: list[JsonObject] = []
    lines = ((line, _event(line)) for line in stdout.removesuffix("\n").split("\n") if stdout)
    for is_text, group in groupby(lines, key=lambda pair: pair[1] is None):
        if is_text:
            records.append({"stdout": "\n".join(line for line, _ in group)})
        else:
            records += [event for _, event in group if event is not None]
    return records + ([{"stderr": stderr}] if stderr else [])


def _event(line: str) -> JsonObject | None:
    if line.startswith('{"'):
        with suppress(ValueError, RecursionError):
            event: JsonObject = json.loads(line)
            encode(Answer(reply="", transcript=[event]))  # What could not be saved would cost the whole reply.
            return event
    return None
