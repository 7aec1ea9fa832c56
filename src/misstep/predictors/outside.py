"""Replies that were made elsewhere, as a predictor."""

import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import cast

from pydantic import JsonValue

from misstep.core.errors import BadInput
from misstep.core.predictor import Brief, FunctionPredictor
from misstep.core.reading import parse_record, read_json, read_lines, read_text, validate
from misstep.core.records import Answer, UsersRecord, digest
from misstep.core.tables import is_table, read_table

NO_REPLY = "missing"


class _Line(UsersRecord):
    task: str
    reply: JsonValue


def read_replies(path: Path, task_ids: Collection[str]) -> dict[str, str]:
    """From lines, a list or a table of `task` and `reply`, or a folder with one file a task."""
    replies: dict[str, str] = {}
    known = {id.casefold(): id for id in task_ids}
    for where, written_id, reply in _entries(path):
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


def _entries(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each reply's place, task and text."""
    if path.is_dir():
        return _from_folder(path)
    if is_table(path):
        return ((f"{path}, row {n}", row["task"], row["reply"]) for n, row in read_table(path, ["task", "reply"]))
    return _from_json(path)


def _records(path: Path) -> Iterator[tuple[str, _Line]]:
    for where, line in read_lines(path):
        if line.lstrip(b" \t\xef\xbb\xbf").startswith(b"[") and path.is_file() and path.suffix != ".gz":
            for number, fields in enumerate(cast(list[object], read_json(path)), 1):
                yield (place := f"{path}, item {number}"), validate(_Line, fields, place)
            return
        yield where, parse_record(_Line, where, line)


def _from_json(path: Path) -> Iterator[tuple[str, str, str]]:
    for where, line in _records(path):
        reply = "" if line.reply is None else line.reply
        yield where, line.task, reply if isinstance(reply, str) else json.dumps(reply)


def _from_folder(folder: Path) -> Iterator[tuple[str, str, str]]:
    for path in sorted(folder.iterdir()):
        if path.is_file() and not path.name.startswith(".") and path.name.lower() not in ("thumbs.db", "desktop.ini"):
            yield str(path), path.name.partition(".")[0], read_text(path)
