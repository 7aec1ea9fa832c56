"""A subtraction task and its key, with Behavior-Probe's field names."""

from typing import Literal

import numpy as np

from misstep.core.records import Identified, JsonObject, Record
from misstep.subtraction.procedure import Integers

Domain = Literal["familiar", "transfer"]


class Observation(Record):
    a: int
    b: int
    student_answer: int


class Question(Record):
    id: str
    a: int
    b: int


class Task(Identified):
    task: str
    instructions: str
    observations: tuple[Observation, ...]
    test_questions: tuple[Question, ...]

    def observed_problems(self) -> Integers:
        return np.array([(seen.a, seen.b) for seen in self.observations], dtype=np.int64)

    def observed_answers(self) -> Integers:
        return np.array([seen.student_answer for seen in self.observations], dtype=np.int64)

    def question_ids(self) -> list[str]:
        return [question.id for question in self.test_questions]

    def question_problems(self) -> Integers:
        return np.array([(question.a, question.b) for question in self.test_questions], dtype=np.int64)


class KeyAnswer(Record):
    answer: int
    student_is_wrong: bool
    domain: Domain


class Ceiling(Record):
    """How many behaviours the public task leaves open, and the best error accuracy to expect from it."""

    candidates: int
    best_without_probes: float


class KeySummary(Identified):
    """A key without its answers. `floor` is what the `classmates` baseline scores on the task.

    An imported task has no `ceiling`. `slip_seed` decides which probes the student slips on.
    """

    rule: JsonObject
    ceiling: Ceiling | None
    floor: float
    slip_seed: str


class Key(KeySummary):
    test_answers: dict[str, KeyAnswer]
