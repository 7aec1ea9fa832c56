"""The records that suites and runs are made of."""

import hashlib
import json
import re
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

FORMAT = 1
HEADLINE = "error_accuracy"

History = Literal["own", "swapped", "none"]
JsonObject = dict[str, Any]


def _readable(format: int) -> int:
    if format > FORMAT:
        raise ValueError(f"it is {format}, and this Misstep reads up to {FORMAT}. Upgrade Misstep")
    return format


Format = Annotated[int, AfterValidator(_readable)]
"""A header's first field, so that a newer format is what its error names."""


class Record(BaseModel):
    """Frozen, and blind to fields that it does not know."""

    model_config = ConfigDict(frozen=True, defer_build=True, serialize_by_alias=True, validate_by_name=True)


R = TypeVar("R", bound=Record)


class UsersRecord(Record):
    """One that users write. Were `CPU-Seconds` ignored for its spelling, verdicts would change without a word."""

    @model_validator(mode="before")
    @classmethod
    def _with_our_spellings(cls, fields: object) -> object:
        names, by_letters = _spellings(cls)
        if not isinstance(fields, dict) or fields.keys() <= names:
            return fields
        return {by_letters.get(_letters(str(name)), name): value for name, value in fields.items()} | fields


def written_names(kind: type[Record]) -> set[str]:
    return {field.alias or name for name, field in kind.model_fields.items()}


@cache
def _spellings(kind: type[Record]) -> tuple[set[str], dict[str, str]]:
    names = written_names(kind)
    return names, {_letters(name): name for name in names}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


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
