"""What each kind of subtraction suite must say about itself.

Every design draws a task first and its student last, from the candidates that the public task alone defines.
So the choice of questions gives nothing away, and the best possible score is known exactly.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from misstep.core.records import JsonObject
from misstep.subtraction.belief import Belief
from misstep.subtraction.problems import Random
from misstep.subtraction.procedure import Integers
from misstep.subtraction.slips import Chances
from misstep.subtraction.table import Solvers


@dataclass(frozen=True)
class Drawn:
    """A task, and its student's `rule` and `answers` to the `questions`."""

    observations: Integers
    observed_answers: Integers
    questions: Integers
    answers: Integers
    rule: JsonObject
    candidates: int
    ceiling: float


class Design(ABC):
    slip_rate = 0.0
    """How often an answer that the student shows has a slip in it."""

    @property
    @abstractmethod
    def largest_probe(self) -> int: ...

    @abstractmethod
    def draw(self, random: Random) -> Drawn: ...

    @abstractmethod
    def candidates(self, observations: Integers, shown: Integers, questions: Integers) -> Belief:
        """Who the student may be, given the public task."""

    @abstractmethod
    def student(self, rule: JsonObject) -> Solvers:
        """The one student that a key's rule describes."""

    @abstractmethod
    def everyone(self) -> Solvers:
        """All students, also those who behave alike, in canonical order."""

    @abstractmethod
    def prior(self) -> tuple[Solvers, Chances]:
        """The behaviours that a task may be about, and their weights before anything is seen."""

    @abstractmethod
    def problems(self, random: Random) -> Integers:
        """Some hundreds of problems like the questions."""
