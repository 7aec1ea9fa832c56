"""The records that suites and runs are made of."""

import hashlib
import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

FORMAT = 1
HEADLINE = "error_accuracy"

History = Literal["own", "swapped", "none"]
JsonObject = dict[str, Any]


class Record(BaseModel):
    """Frozen, and blind to fields that it does not know."""

    model_config = ConfigDict(frozen=True, defer_build=True, serialize_by_alias=True, validate_by_name=True)


class Identified(Record):
    """A task or its key."""

    id: str


class View(Record):
    """How much of the student a predictor may see. `history` is None in a track that has none."""

    probes: int = 0
    history: History | None = None


class Metric(Record):
    """A number that a grader gives each task that it applies to. A share runs from 0 to 1.

    A report shows each `group` as a table of its own, and what is not `in_table` only on request.
    """

    name: str
    title: str
    share: bool = True
    percent: bool = True
    in_table: bool = True
    group: str = ""


class Bound(Record):
    """A value of the headline to hold a score against, and where it comes from."""

    score: float
    source: str


class Bounds(Record):
    floor: Bound
    ceiling: Bound


class Answer(Record):
    """What a predictor gave for one task. `prompt` is None where none was used; an unknown `cost` is None."""

    reply: str
    prompt: str | None = None
    cost: float | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    stop_reason: str | None = None
    transcript: list[JsonObject] | None = None
    agent: JsonObject | None = None


class Reply(Answer):
    """An answer as saved, with what the runner saw of it."""

    task: str
    repeat: int = 0
    probes: list[JsonObject] = []
    probe_budget: int = 0
    seconds: float = 0.0


class Grade(Record):
    """A grader's finding. `invalid` says why a reply was rejected; its metrics are then the worst possible.

    A report counts the tasks with each `note`. A task that cannot be scored has a note and no metrics.
    `problem` is an opaque name, in a track where several students meet the same problem.
    """

    metrics: dict[str, float]
    invalid: str | None = None
    note: str | None = None
    detail: JsonObject | None = None
    problem: str | None = None


class SavedGrade(Grade):
    """A grade as saved. Tasks with the same `student` are not independent."""

    task: str
    repeat: int = 0
    student: str


def digest(*values: object) -> str:
    """A SHA-256 of JSON values that is the same on every machine."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def opaque_id(seed: str, *what: object) -> str:
    """An id that tells nothing without the seed. The letter stops spreadsheets reading it as a number."""
    return "t" + digest(seed, *what)[:12]
