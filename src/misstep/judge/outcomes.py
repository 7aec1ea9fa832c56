"""What the judge finds."""

from collections.abc import Iterable
from enum import StrEnum

from misstep.core.records import Record
from misstep.core.text import as_bytes
from misstep.courses.records import CourseRules


class Verdict(StrEnum):
    PASSED = "passed"
    WRONG_OUTPUT = "wrong_output"
    CRASHED = "crashed"
    TIMED_OUT = "timed_out"
    OUTPUT_LIMIT = "output_limit"
    DID_NOT_COMPILE = "did_not_compile"


Signature = tuple[Verdict, bytes]


class Outcome(Record):
    """One test's result. `stdout` is the exact bytes, as `core.text.as_text` gives them."""

    verdict: Verdict
    stdout: str = ""

    @property
    def failed_at_run_time(self) -> bool:
        return self.verdict not in (Verdict.PASSED, Verdict.DID_NOT_COMPILE)

    def signature(self, rules: CourseRules) -> Signature:
        """Equal for two outcomes with the same wrong output, or the same other verdict."""
        wrong = self.verdict is Verdict.WRONG_OUTPUT
        return self.verdict, rules.comparable(as_bytes(self.stdout)) if wrong else b""


class Judgement(Record):
    """`stable` says of each outcome whether it held under disturbance. It is None where that was not tried."""

    outcomes: tuple[Outcome, ...]
    compiler_error: str = ""
    stable: tuple[bool, ...] | None = None

    @property
    def passes(self) -> str:
        return pass_pattern(self.outcomes)

    @property
    def compiles(self) -> bool:
        return any(outcome.verdict is not Verdict.DID_NOT_COMPILE for outcome in self.outcomes)

    @property
    def compiles_and_fails(self) -> bool:
        return any(outcome.failed_at_run_time for outcome in self.outcomes)


class Assembly(Record):
    """`text` is None if the program does not compile."""

    text: str | None


class Timing(Record):
    """CPU time from the start of `main`, summed over the tests."""

    seconds: float


def pass_pattern(outcomes: Iterable[Outcome]) -> str:
    return "".join("1" if outcome.verdict is Verdict.PASSED else "0" for outcome in outcomes)
