"""What a diagnosis is made of. These are the fields of `misstep diagnose --json`."""

from typing import Literal

from misstep.core.records import Record

Result = Literal["bugs", "correct", "unexplained", "unanswered"]


class Problem(Record):
    a: int
    b: int

    def __str__(self) -> str:
        return f"{self.a} - {self.b}"


class Attempt(Problem):
    """`answer` is None where the pupil wrote nothing."""

    answer: int | None

    def __str__(self) -> str:
        return f"{self.a} - {self.b} = {'(blank)' if self.answer is None else self.answer}"


class WorkedColumn(Record):
    """What the pupil does in one column. Where that is a mistake, `should` says what is due."""

    column: str
    does: str
    should: str | None


class WorkedAnswer(Attempt):
    columns: tuple[WorkedColumn, ...]


class Diagnosis(Record):
    """A procedure that the pupil may be following. With no `bugs`, it is the correct one.

    `slips` are the written answers that it does not give. `worked` is one that it does.
    """

    bugs: tuple[str, ...]
    probability: float
    words: str
    slips: tuple[Attempt, ...]
    worked: WorkedAnswer | None


class PupilDiagnosis(Record):
    """`unexplained` is the probability that the pupil follows no known procedure.

    Where that is the `result`, there are no `diagnoses`, and `closest` is any bug that explains most mistakes.
    Nor are there any for a pupil who wrote nothing.
    """

    pupil: str
    result: Result
    diagnoses: tuple[Diagnosis, ...]
    unexplained: float
    closest: Diagnosis | None
    ask_next: tuple[Problem, ...]
    right: int
    wrong: int
    blank: int

    @property
    def shown(self) -> Diagnosis | None:
        """The procedure whose working is shown."""
        return self.diagnoses[0] if self.diagnoses else self.closest
