"""What a course's three files hold."""

import shlex
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from misstep.core.records import FORMAT, Format, UsersRecord

MAX_CPU_SECONDS = 60


def _plain_word(value: object) -> object:
    return value.strip().lower().replace("c++", "cpp") if isinstance(value, str) else value


def _split_flags(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


def _fit_for_a_command(flag: str) -> str:
    if "\0" in flag:
        raise ValueError("a flag cannot hold a NUL character")
    return flag


def _none_if_blank(value: object) -> object:
    return None if isinstance(value, str) and not value.strip() else value


def _blank_if_none(value: object) -> object:
    return "" if value is None else value


def _id_as_text(value: object) -> object:
    """Tables turn the id 7 into 7 or 7.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if type(value) is int else value


def _time_as_written(value: object) -> object:
    if isinstance(value, str):
        try:
            return datetime.fromisoformat(value.strip().upper()) if value.strip() else None
        except ValueError:
            raise ValueError(f"{value[:40]!r} is not an ISO time, such as 2023-10-06T19:30:47") from None
    return value


Flags = Annotated[tuple[Annotated[str, AfterValidator(_fit_for_a_command)], ...], BeforeValidator(_split_flags)]
Id = Annotated[str, BeforeValidator(_id_as_text)]
Text = Annotated[str, BeforeValidator(_blank_if_none)]
Blankable = BeforeValidator(_none_if_blank)
Language = Literal["cpp", "c"]
Comparison = Literal["exact", "trimmed"]


class CourseRules(UsersRecord):
    """`course.toml`."""

    format: Format = FORMAT
    name: str = ""
    language: Annotated[Language, BeforeValidator(_plain_word)]
    compile_flags: Flags = ()
    link_flags: Flags = ()
    compare: Annotated[Comparison, BeforeValidator(_plain_word)] = "exact"
    cpu_seconds: float = Field(default=2.0, gt=0, le=MAX_CPU_SECONDS)
    simulated: bool = False
    public: bool = False

    @property
    def label(self) -> str:
        return self.name + (", simulated students" if self.simulated else "")

    @property
    def is_public(self) -> bool:
        return self.public or self.name.lower() == "c-pack-ipas"

    def comparable(self, output: bytes) -> bytes:
        return output.strip() if self.compare == "trimmed" else output


class Test(UsersRecord):
    __test__ = False  # Keeps pytest from collecting it.

    id: Id
    code: Text = ""
    stdin: Text = ""
    expected_output: str


class PublicProblem(UsersRecord):
    """What a student is given. With no template, the answer is the whole program."""

    id: Id
    name: Text = ""
    statement: Text = ""
    topic: Annotated[Id, BeforeValidator(_blank_if_none)] = ""
    week: Annotated[int | None, Blankable] = None
    tests: tuple[Test, ...]
    template: Annotated[str | None, Blankable] = None


class Problem(PublicProblem):
    solution: Annotated[str | None, Blankable] = None

    def public(self) -> PublicProblem:
        return PublicProblem(**{name: getattr(self, name) for name in PublicProblem.model_fields})


class Submission(UsersRecord):
    id: Id
    student_id: Id
    problem_id: Id
    source: Text
    submitted_at: Annotated[datetime | None, BeforeValidator(_time_as_written)] = None
    order: Annotated[int | None, Blankable] = None
    passes: Annotated[str | None, BeforeValidator(_id_as_text), Blankable] = Field(default=None, alias="pass")

    @model_validator(mode="after")
    def _has_a_place_in_time(self) -> Self:
        if self.submitted_at is None and self.order is None:
            raise ValueError('a submission needs "submitted_at" or "order"')
        return self
