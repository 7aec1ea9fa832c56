"""Replies that were made elsewhere, as a predictor."""

import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from pydantic import JsonValue

from misstep.core.errors import BadInput
from misstep.core.files import read_records, read_text
from misstep.core.predictor import Brief, FunctionPredictor
from misstep.core.records import Answer, Record, digest

NO_REPLY = "missing"


class _Line(Record):
    task: str
    reply: JsonValue


def read_replies(path: Path, task_ids: Collection[str]) -> dict[str, str]:
    """From lines of `{"task", "reply"}`, or a folder with one file a task."""
    replies: dict[str, str] = {}
    known = {id.casefold(): id for id in task_ids}
    for where, written_id, reply in _from_folder(path) if path.is_dir() else _from_lines(path):
        if (task := known.get(written_id.strip().casefold())) is None:
            raise BadInput(
                f'{where}: the suite has no task "{written_id[:40]}". Were these replies made for another suite?'
            )
        if replies.setdefault(task, reply) != reply:
            raise BadInput(f'{where}: a second, different reply to task "{task}". Keep one.')
    if not replies:
        raise BadInput(f"{path} holds no replies.")
    return replies


def as_predictor(name: str, replies: Mapping[str, str], *, shareable: bool) -> FunctionPredictor:
    """A task with no reply scores as an empty one, or leaving out the hard tasks would raise a mean."""

    def predict(brief: Brief) -> Answer:
        reply = replies.get(brief.task.id)
        return Answer(reply="", stop_reason=NO_REPLY) if reply is None else Answer(reply=reply)

    return FunctionPredictor(name, predict, not shareable, {"replies": digest(dict(replies))[:12]})


def _from_lines(path: Path) -> Iterator[tuple[str, str, str]]:
    for where, line in read_records(_Line, path):
        reply = "" if line.reply is None else line.reply
        yield where, line.task, reply if isinstance(reply, str) else json.dumps(reply)


def _from_folder(folder: Path) -> Iterator[tuple[str, str, str]]:
    for path in sorted(folder.iterdir()):
        if path.is_file() and not path.name.startswith(".") and path.name.lower() not in ("thumbs.db", "desktop.ini"):
            yield str(path), path.name.partition(".")[0], read_text(path)
