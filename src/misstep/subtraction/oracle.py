"""Answers probes for one student, within a budget."""

import re
import threading
from collections import Counter
from collections.abc import Collection, Sequence

from misstep.core.errors import ProbeRefused
from misstep.core.records import JsonObject
from misstep.subtraction.design import Design
from misstep.subtraction.problems import seeded
from misstep.subtraction.records import KeySummary
from misstep.subtraction.slips import maybe_slip

SMALLEST_PROBE = 100


class SubtractionOracle:
    def __init__(self, design: Design, key: KeySummary, budget: int, questions: Collection[tuple[int, int]]) -> None:
        largest = design.largest_probe
        self.budget = budget
        self.description = "Give the student the problem a - b, and see what they write."
        self.parameters: JsonObject = {
            "type": "object",
            "properties": {
                "a": {"type": "integer", "description": f"The top number, {SMALLEST_PROBE} to {largest}."},
                "b": {"type": "integer", "description": "The number taken away, 0 to a."},
            },
            "required": ["a", "b"],
            "additionalProperties": False,
        }
        self._student = design.student(key.rule)
        self._slip_rate, self._slip_seed = design.slip_rate, key.slip_seed
        self._times_asked: Counter[tuple[int, int]] = Counter()
        self._largest = largest
        self._questions = questions
        self._remaining = budget
        self._log: list[JsonObject] = []
        self._lock = threading.Lock()

    @property
    def log(self) -> Sequence[JsonObject]:
        return tuple(self._log)

    def probe(self, /, a: object = None, b: object = None, **_: object) -> JsonObject:
        """Gives `{"a", "b", "student_answer", "remaining"}`, or raises `ProbeRefused` and costs nothing."""
        a, b = _as_text(a), _as_text(b)
        with self._lock:
            try:
                problem = self._accept(_whole_number(a), _whole_number(b))
            except ProbeRefused as refusal:
                self._log.append({"a": a[:40], "b": b[:40], "refused": str(refusal)})
                raise
            self._remaining -= 1
            answer = self._answer(problem)
            self._log.append({"a": problem[0], "b": problem[1], "student_answer": answer})
            return self._log[-1] | {"remaining": self._remaining}

    def _answer(self, problem: tuple[int, int]) -> int:
        """Asking again may bring another slip, but the order of the probes changes nothing."""
        meant = int(self._student.solve([problem]).answers[0, 0])
        if not self._slip_rate:
            return meant
        self._times_asked[problem] += 1
        return maybe_slip(meant, self._slip_rate, seeded(self._slip_seed, problem, self._times_asked[problem]))

    def _accept(self, a: int, b: int) -> tuple[int, int]:
        if not self._remaining:
            raise ProbeRefused("no probes are left")
        if not (SMALLEST_PROBE <= a <= self._largest and 0 <= b <= a):
            raise ProbeRefused(f"a must be from {SMALLEST_PROBE} to {self._largest}, and b from 0 to a")
        if (a, b) in self._questions:
            raise ProbeRefused("that problem is one of the test questions")
        return a, b


def _as_text(value: object) -> str:
    try:
        return str(value)
    except ValueError:  # Python will not spell out an integer of thousands of digits.
        return "an endless number"


def _whole_number(text: str) -> int:
    """Models also write 502 as "502" or 502.0. A fraction is refused, not rounded."""
    if not (number := re.fullmatch(r"\s*(-?[0-9]{1,18})(?:\.0+)?\s*", text)):
        raise ProbeRefused("a and b must be whole numbers")
    return int(number[1])
