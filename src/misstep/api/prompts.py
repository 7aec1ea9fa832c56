"""Exporting a suite's prompts."""

from collections.abc import Iterator
from pathlib import Path

from misstep.api import Place
from misstep.api.opening import open_track, require_options_apply, view_for
from misstep.core.machine import Machine
from misstep.core.records import History, JsonObject, Record, View
from misstep.core.suite import Suite
from misstep.core.track import Track
from misstep.core.writing import encode, require_replaceable, write_lines


class _Prompt(Record):
    task: str
    prompt: str
    tools: list[JsonObject]


def export_prompts(suite: Suite | Place, out: Place, *, probes: int = 0, history: History = "own") -> Suite:
    """Writes a line of `{"task", "prompt", "tools"}` for each task, just as a chat model would be sent it."""
    track = open_track(suite, Machine())
    require_options_apply([track], bool(probes), history)
    require_replaceable(Path(out), _Prompt)
    write_lines(Path(out), _prompt_lines(track, view_for(track, probes, history)))
    return track.suite


def _prompt_lines(track: Track, view: View) -> Iterator[bytes]:
    for id in track.students():
        brief = track.brief(id, view)
        oracles = [brief.oracle] if brief.oracle else []
        tools = [{"name": "probe", "description": o.description, "parameters": o.parameters} for o in oracles]
        yield encode(_Prompt(task=id, prompt=brief.prompt, tools=tools))
