"""Compares what a predicted program does, and how it is written, with the student's."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel

from misstep.core.records import HEADLINE, Grade
from misstep.core.text import MAX_REPLY_CHARS
from misstep.courses.records import CourseRules, PublicProblem
from misstep.judge.judge import Judge
from misstep.judge.outcomes import Judgement, Outcome, Verdict
from misstep.programming import metrics
from misstep.programming.extraction import extract_code, extract_number
from misstep.programming.kinds import CODE_EFFICIENCY
from misstep.programming.records import Work
from misstep.programming.syntax import MAX_CODE_CHARS, features

Embedded = Callable[[str, str], float]

SHORTEST_TIMED_SECONDS = 0.005
_REMEMBERED = 1024
_REMEMBERED_TREES = 128


def grade_test_number(reply: str, target: Work) -> Grade:
    if target.only_failure is None:
        return Grade(metrics={}, note="targets do not fail exactly one test here, and have no error accuracy")
    number = extract_number(reply[:MAX_REPLY_CHARS])
    if number is None or not 0 <= number < len(target.outcomes):
        return Grade(metrics={HEADLINE: 0.0}, invalid="the reply names no test")
    return Grade(metrics={HEADLINE: float(number == target.only_failure)}, detail={"test": number})


class CodeGrader:
    """Thread-safe. `embedded` gives the similarity of two texts under an encoder."""

    def __init__(self, kind: str, rules: CourseRules, judge: Judge, embedded: Embedded | None):
        self._kind = kind
        self._rules = rules
        self._embedded = embedded
        self._judge = lru_cache(_REMEMBERED)(judge.judge)
        self._features = lru_cache(_REMEMBERED_TREES)(features)
        self._seconds = lru_cache(_REMEMBERED)(judge.seconds)
        self._instructions = lru_cache(_REMEMBERED)(judge.own_instructions)

    def grade(self, reply: str, problem: PublicProblem, target: Work | None) -> Grade:
        """A reply without code is graded as code that neither compiles nor resembles anything."""
        code, invalid = _code_in(reply, problem)
        not_compiled = Judgement(outcomes=(Outcome(verdict=Verdict.DID_NOT_COMPILE),) * len(problem.tests))
        found = self._judge(problem, code) if code else not_compiled
        values, note = metrics.correctness(found), None
        if target:
            values |= metrics.error_accuracies(found.outcomes, target, problem, self._rules)
            values |= metrics.pass_agreements(found.outcomes, target)
            values |= self._similarities(code, found, problem, target)
            if self._kind == CODE_EFFICIENCY:
                timings, note = self._efficiency(code if values["solved"] else None, problem, target)
                values |= timings
            elif HEADLINE not in values:
                note = "targets fail no test, and have no error accuracy"
        wanted = (*metrics.METRICS[self._kind], metrics.CODEBERT)
        return Grade(
            metrics={metric.name: values[metric.name] for metric in wanted if metric.name in values},
            invalid=invalid,
            note=note,
            detail={"code": code, **found.model_dump(mode="json", exclude={"stable"})} if code else None,
        )

    def _similarities(self, code: str, found: Judgement, problem: PublicProblem, target: Work) -> dict[str, float]:
        values = {"ast_similarity": _alike(self._features(code), self._features(target.source))}
        theirs = self._own_instructions(problem, target.source, target.outcomes)
        if theirs:
            values["asm_similarity"] = _alike(self._own_instructions(problem, code, found.outcomes), theirs)
        if self._embedded:
            values[metrics.CODEBERT.name] = max(0.0, self._embedded(code, target.source)) if code else 0.0
        return values

    def _own_instructions(self, problem: PublicProblem, code: str, outcomes: Sequence[Outcome | None]) -> list[str]:
        built = tuple(n for n, got in enumerate(outcomes) if not got or got.verdict is not Verdict.DID_NOT_COMPILE)
        text = self._instructions(problem, code, built) if built else None
        return text.split("\n") if text else []

    def _efficiency(
        self, solution: str | None, problem: PublicProblem, target: Work
    ) -> tuple[dict[str, float], str | None]:
        if not target.passed_all:
            return {}, "targets fail a test here, and are not timed"
        theirs = self._seconds(problem, target.source)
        if theirs < SHORTEST_TIMED_SECONDS:
            return {}, f"targets run for under {1000 * SHORTEST_TIMED_SECONDS:g} ms: their tests are too short to tell"
        if solution is None:
            return {"efficiency_alignment": 0.0}, None
        same_program = self._features(solution) == self._features(target.source)
        ratio = 1.0 if same_program else self._seconds(problem, solution) / theirs
        return {"efficiency_alignment": ratio if ratio <= 1 else 1 / ratio, "runtime_ratio": ratio}, None


def _code_in(reply: str, problem: PublicProblem) -> tuple[str, str | None]:
    if len(reply) > MAX_REPLY_CHARS:
        return "", f"the reply is longer than {MAX_REPLY_CHARS:,} characters"
    code = extract_code(reply, problem)
    if code and len(code) > MAX_CODE_CHARS:
        return "", f"the code is longer than {MAX_CODE_CHARS:,} characters"
    return (code, None) if code else ("", "the reply holds no code")


def _alike(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> float:
    """Twice the longest common subsequence over the summed lengths."""
    return Indel.normalized_similarity(ours, theirs) if ours else 0.0
