"""HELM's metrics, faults included. `docs/helm.md` lists the faults."""

import re
import time
from contextlib import ExitStack, closing
from itertools import zip_longest
from statistics import fmean

from rapidfuzz.distance import Indel

from misstep.core.machine import Machine
from misstep.core.records import Metric, Record, Reply
from misstep.core.text import MAX_REPLY_CHARS
from misstep.courses.codeinsight.importer import RULES
from misstep.courses.records import PublicProblem
from misstep.interop.helm.clang import Clang
from misstep.interop.helm.instances import HelmKey
from misstep.judge.examination import Examination
from misstep.judge.judge import Judge
from misstep.judge.local import LocalJudge
from misstep.judge.outcomes import Judgement, Verdict
from misstep.predictors.outside import NO_REPLY
from misstep.programming.grader import Embedded
from misstep.programming.kinds import CODE_EFFICIENCY, CORRECT_CODE, EDGE_CASE, STUDENT_CODING, STUDENT_MISTAKE

CODEBERT = "codebert_similarity"
RATIO = "runtime_efficiency_ratio"

_DISTANCES = ("ast_distance", "asm_distance")
_ALIGNMENTS = ("unittest_alignment_ratio", "unittest_llm_pass_rate", "unittest_student_pass_rate")
NAMES = {
    STUDENT_MISTAKE: (*_ALIGNMENTS, *_DISTANCES),
    STUDENT_CODING: (*_ALIGNMENTS, *_DISTANCES),
    CORRECT_CODE: ("functional_correctness",),
    EDGE_CASE: ("unittest_alignment",),
    CODE_EFFICIENCY: ("functional_correctness", RATIO, "efficiency_alignment_score", *_DISTANCES),
}

_FENCE = re.compile(r"```(?:c\+\+)?\n")
_LOOP_START, _LOOP_END = "{% for TEST in TESTCASES %}", "{% endfor %}"
# HELM's assembly names a temporary file. Two such names share about one of their eight random letters.
_TEMPORARY_NAMES = ('"tmp_0000000.cpp"', '"tmp_1111111.cpp"')


def metric(name: str) -> Metric:
    return Metric(name=f"helm/{name}", title=name, share=name != RATIO, percent=False, group="HELM's metrics")


def extract(reply: str) -> str:
    text = reply.strip()
    opening = _FENCE.search(text)
    if opening and (end := text.find("```", opening.end())) >= 0:
        text = text[opening.end() : end].strip()
    lines = ("" if line.strip().startswith(("#include", "using namespace")) else line for line in text.splitlines())
    return "\n".join(lines).partition("int main")[0].strip()


def alignment(predicted: str, student: str) -> dict[str, float]:
    pairs = list(zip_longest(predicted, student, fillvalue="0")) if predicted else [("0", "")]
    shares = ((ours == theirs, ours == "1", theirs == "1") for ours, theirs in pairs)
    return dict(zip(_ALIGNMENTS, map(fmean, zip(*shares, strict=True)), strict=True))


def edge_case(reply: str, student: str) -> dict[str, float]:
    number = re.search(r"-?\d+", reply)
    hit = number and len(number[0]) < 100 and student.count("0") == 1 and int(number[0]) == student.index("0")
    return {"unittest_alignment": float(bool(hit))}


def efficiency(predicted: float, student: float) -> dict[str, float]:
    """From each side's seconds for a test passed, or 0 if none was. An infinite ratio is left out."""
    if predicted and not student:
        return {"efficiency_alignment_score": 0.0}
    ratio = predicted / student if student else 0.0
    return {RATIO: ratio, "efficiency_alignment_score": ratio if ratio <= 1 else 1 / ratio}


class _Timed(Record):
    judgement: Judgement
    seconds: float


class HelmGrader:
    """Thread-safe. What HELM would run unconfined runs in the sandbox."""

    def __init__(self, kind: str, machine: Machine, embedded: Embedded | None, stack: ExitStack):
        self._kind = kind
        self._embedded = embedded
        confined = machine.sandbox != "none"
        if kind != EDGE_CASE:
            self._judge = stack.enter_context(Judge(RULES, machine))
        if "ast_distance" in NAMES[kind]:
            self._clang = stack.enter_context(closing(Clang(confined=confined)))
            self._assembler = stack.enter_context(
                Judge(RULES.model_copy(update={"compile_flags": ("-std=c++17",)}), machine)
            )
        if kind == CODE_EFFICIENCY:
            self._plain = stack.enter_context(closing(LocalJudge(RULES, machine.jobs, confined=confined, plain=True)))

    def grade(self, reply: Reply, key: HelmKey) -> dict[str, float]:
        text = reply.reply[:MAX_REPLY_CHARS]
        if self._kind == EDGE_CASE:
            return edge_case(text, key.passes)
        if reply.stop_reason == NO_REPLY:
            return {name: 0.5 * (name == "ast_distance") for name in NAMES[self._kind] if name != "asm_distance"}
        code, reference = extract(text), key.reference.strip()
        if self._kind == CODE_EFFICIENCY:
            (passes, ours), (_, theirs) = self._timed(code, key), self._timed(reference, key)
            return _correctness(passes) | efficiency(ours, theirs) | self._distances(code, reference)
        passes = _passes(self._judge.judge(_programs(code, key), ""), key) if key.tests else ""
        if self._kind == CORRECT_CODE:
            return _correctness(passes)
        return alignment(passes, key.passes) | self._distances(code, reference)

    def _distances(self, code: str, reference: str) -> dict[str, float]:
        values = dict.fromkeys(_DISTANCES, 1.0)
        if code and "Error:" not in code:
            ours, theirs = self._clang.features(code, "code1.cpp"), self._clang.features(reference, "code2.cpp")
            if ours and theirs:
                values["ast_distance"] = Indel.normalized_similarity(ours, theirs)
        if (second := self._assembler.assembly(reference)) and (first := self._assembler.assembly(code)):
            named = (
                text.replace('"program.cpp"', name)
                for text, name in zip((first, second), _TEMPORARY_NAMES, strict=True)
            )
            values["asm_distance"] = Indel.normalized_similarity(*named)
        if self._embedded:
            values[CODEBERT] = self._embedded(_without_fences(code), _without_fences(reference))
        return values

    def _timed(self, code: str, key: HelmKey) -> tuple[str, float]:
        """The passes, and the time on the wall to compile and run every test, for each test passed."""
        if not key.tests:
            return "", 0.0
        timed = self._plain.examine(_programs(code, key), _judge_against_the_clock)
        passes = _passes(timed.judgement, key)
        return passes, timed.seconds / passes.count("1") if "1" in passes else 0.0


def _judge_against_the_clock(examination: Examination) -> _Timed:
    examination.recipes.get(examination.bench, disturbed=False)
    started = time.perf_counter()
    return _Timed(judgement=examination.judge("", False), seconds=time.perf_counter() - started)


def _programs(code: str, key: HelmKey) -> PublicProblem:
    """HELM puts a test's code in place of the template's whole loop, and cuts blindly where there is none."""
    text = key.template.replace("{{ STUDENT_ANSWER }}", code)
    before, after = text[: text.find(_LOOP_START)], text[text.find(_LOOP_END) + len(_LOOP_END) :]
    tests = tuple(test.model_copy(update={"code": before + test.code + after}) for test in key.tests)
    return PublicProblem(id=key.id, tests=tests, template="{{ TEST.testcode }}{{ STUDENT_ANSWER }}")


def _passes(judgement: Judgement, key: HelmKey) -> str:
    """HELM reads output as text, with universal newlines."""
    return "".join(
        str(
            int(
                outcome.verdict in (Verdict.PASSED, Verdict.WRONG_OUTPUT)
                and re.sub(r"\r\n?", "\n", outcome.stdout).strip() == test.expected_output.strip()
            )
        )
        for outcome, test in zip(judgement.outcomes, key.tests, strict=True)
    )


def _correctness(passes: str) -> dict[str, float]:
    return {"functional_correctness": passes.count("1") / len(passes) if passes else 0.0}


def _without_fences(code: str) -> str:
    return re.sub(r"\n```$", "", re.sub(r"^```\w*\n", "", code, flags=re.M), flags=re.M)
