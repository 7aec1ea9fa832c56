"""What a predictor is, and what it is given."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from misstep.core.records import Answer, Identified, JsonObject
from misstep.core.spending import Meter
from misstep.core.turns import Turns

Effort = Literal["low", "medium", "high", "xhigh", "max"]


class Oracle(Protocol):
    """Answers probes about one student, within a budget. It describes itself, to serve as a model's tool."""

    description: str
    parameters: JsonObject
    budget: int

    @property
    def log(self) -> Sequence[JsonObject]:
        """Every call so far. A refused one has the field `refused`."""

    def probe(self, *values: Any, **named: Any) -> JsonObject:
        """The student's answer, or `ProbeRefused`."""


@dataclass(frozen=True)
class AnswerFile:
    """The file in which an agent leaves its answer, what it is told to put there, and how that becomes a reply."""

    name: str = "answer.txt"
    holds: str = "your answer, in the form that is asked for above"
    as_reply: Callable[[str], str] = field(default=str, repr=False)


@dataclass(frozen=True)
class Brief:
    """One task as a predictor sees it. It holds no key and no other task."""

    task: Identified
    write_prompt: Callable[[], str] = field(repr=False)
    oracle: Oracle | None = None
    answer_file: AnswerFile = field(default_factory=AnswerFile)
    turns: Turns = field(default_factory=Turns, repr=False, compare=False)

    @property
    def prompt(self) -> str:
        return self.write_prompt()


Predict = Callable[[Brief], Answer]


class Predictor(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def privileged(self) -> bool: ...

    @property
    def settings(self) -> JsonObject:
        """Everything of its own that can change a reply. Other settings make another run."""

    @property
    def concurrency(self) -> int: ...

    @property
    def costly(self) -> bool:
        """Whether it reads the prompt, and a lost reply would cost money or time."""

    def start(self, meter: Meter) -> AbstractContextManager[Predict]:
        """Leaving the context abandons whatever is under way."""


@dataclass(frozen=True)
class FunctionPredictor:
    """A predictor that needs no setting up."""

    name: str
    predict: Predict
    privileged: bool
    settings: JsonObject = field(default_factory=dict)
    concurrency: int = 1
    costly: bool = False

    @contextmanager
    def start(self, meter: Meter) -> Iterator[Predict]:
        yield self.predict
