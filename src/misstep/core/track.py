"""What a track provides. The runner and the reports know a track only through this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from misstep.core.machine import Machine
from misstep.core.predictor import Brief
from misstep.core.records import Bounds, Grade, Metric, Reply, View
from misstep.core.sections import Section
from misstep.core.suite import Suite


class Grader(NamedTuple):
    """`grade` may be called from `jobs` threads at once."""

    grade: Callable[[Reply], Grade]
    jobs: int = 1


@dataclass(frozen=True)
class SuiteRequest:
    """What the user asked `misstep suite` for. `tasks` of None means the kind's default."""

    kind: str
    seed: str
    tasks: int | None = None
    course: Path | None = None
    shareable: bool = False
    accept_disagreement: bool = False
    students: Path | None = None
    tests: int | None = None


@dataclass(frozen=True)
class Baseline:
    """A predictor that needs no model. A privileged one reads classmates' work, the rules or the key."""

    reply: Callable[[Brief], str]
    privileged: bool


class Track(ABC):
    """One subject's tasks, prompts and grading, bound to one suite."""

    metrics: Sequence[Metric]
    """The first is the headline."""
    prompt_version: ClassVar[int]
    """Raise this when the prompt changes: it starts new runs."""
    grader_version: ClassVar[int]
    """Raise this when a grade could change: saved replies are then graded again."""
    has_oracle: ClassVar[bool] = False
    has_history: bool = False
    encoder: str | None = None
    """The model that embeds code for a similarity, where one is in use."""
    needs_course: ClassVar[bool] = False

    def __init__(self, suite: Suite, machine: Machine) -> None:
        self.suite = suite
        self.machine = machine

    @classmethod
    @abstractmethod
    def build(cls, request: SuiteRequest, machine: Machine) -> Suite: ...

    @classmethod
    @abstractmethod
    def method(cls, kind: str) -> Sequence[Section]:
        """How this kind of suite works. It is published, so it holds nothing of any suite."""

    @abstractmethod
    def describe(self, reply: Reply, grade: Grade, view: View) -> Sequence[Section]:
        """What a researcher needs to see why a reply missed. It is as private as the keys."""

    @abstractmethod
    def students(self) -> Mapping[str, str]:
        """For each task id, in the suite's order, an opaque name of its student."""

    def check(self, view: View) -> None:  # noqa: B027 - most views suit every suite
        """Raises `BadInput` if this suite cannot be shown in that way."""

    def use_encoder(self, model: str) -> None:  # noqa: B027 - most suites hold no code
        """Adds the metric that needs this model, and sets `encoder`, if this suite compares code."""

    @abstractmethod
    def brief(self, task_id: str, view: View) -> Brief:
        """All that a predictor gets for one task, with a fresh oracle if the view allows one."""

    @abstractmethod
    def baselines(self) -> Mapping[str, Baseline]: ...

    @abstractmethod
    def bounds(self, view: View) -> Bounds: ...

    @abstractmethod
    def grader(self) -> AbstractContextManager[Grader]:
        """Entering fails at once if this machine cannot grade."""
