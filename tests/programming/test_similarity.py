import os
from pathlib import Path

import pytest

import misstep as api
from misstep.core.prompts import fenced
from misstep.courses.records import CourseRules
from misstep.judge.judge import Judge
from misstep.programming.grader import CodeGrader
from misstep.programming.records import Work, stable_outcomes

from support.cli import means, misstep, read_lines, refusal, report
from support.courses import write_course
from support.judging import make_problem

pytestmark = pytest.mark.usefixtures("can_judge")

RULES = CourseRules(name="test", language="cpp", compile_flags=("-Wall", "-Werror"))
LOOP = "int main() {\n{% for TEST in TESTCASES %}\n { {{ TEST.testcode }}; }\n{% endfor %}\n}\n"
BULK = "".join(f"int given{n}(int x) {{ return x * {n} + 1; }}\n" for n in range(50))
SUM = "int sum = 0; for (int i = 1; i < n; i++) sum += i; return sum;"
PLACES = {
    "file": ("{{ STUDENT_ANSWER }}", "int f(int n) { BODY }", "f(3)"),
    "class": ("struct Box {\n{{ STUDENT_ANSWER }}\n};", "int f(int n) { BODY }", "Box().f(3)"),
    "function": ("int f(int n) {\n{{ STUDENT_ANSWER }}\n}", "BODY", "f(3)"),
    "template": ("{{ STUDENT_ANSWER }}", "template <class T> T f(T n) { BODY }", "f(3)"),
}


def place_problem(place):
    around, _, call = PLACES[place]
    return make_problem(
        f'printf("%d", {call})', "does_not_compile()", template=f"#include <cstdio>\n{BULK}{around}\n{LOOP}"
    )


@pytest.mark.parametrize("place", PLACES)
def test_similarities_see_the_answers_own_code_wherever_it_stands(place):
    problem, answer = place_problem(place), PLACES[place][1].replace
    with Judge(RULES, api.Machine(jobs=1)) as judge:
        own = answer("BODY", SUM)
        outcomes = stable_outcomes(judge.judge(problem, own, check_stability=True))
        target = Work(id="w", student_id="s", problem_id="p", moment=0, source=own, outcomes=outcomes)
        grader = CodeGrader("student-mistake", RULES, judge, None)
        bodies = [
            SUM.replace("; ", "; // so\n"),
            SUM.replace("sum", "total"),
            SUM.replace("<", "<="),
            "return n;",
            "n +",
        ]
        found = [grader.grade(fenced(answer("BODY", body)), problem, target).metrics for body in bodies]
    ast, asm = ([metrics[name] for metrics in found] for name in ("ast_similarity", "asm_similarity"))
    assert 1 == ast[0] > ast[2] > ast[1] > ast[3] > 0
    assert 1 == asm[0] == asm[1] > asm[2] > 0.6 > asm[3] > asm[4] == 0


@pytest.mark.parametrize("place", PLACES)
def test_silent_compiles_in_any_template_and_prints_nothing(place):
    fields = place_problem(place).model_dump(mode="json")
    fields |= {
        "tests": [fields["tests"][0] | {"expected_output": "3"}],
        "solution": PLACES[place][1].replace("BODY", SUM),
    }
    course = write_course("course", [fields], [], language="cpp", compile_flags=["-Wall", "-Werror", "-pedantic"])
    api.make_suite("correct-code", "suite", course=course)
    [run] = api.run("suite", "silent")
    [grade] = read_lines(run.folder / "grades.jsonl")
    assert grade["detail"]["outcomes"] == [{"verdict": "wrong_output", "stdout": ""}]


def test_codebert_without_its_extra_or_any_code_says_so(small_suite, hard_suite):
    Path("transformers.py").write_text("raise ImportError")
    assert "install 'misstep[codebert]'" in refusal(
        "run", small_suite, "-preplay", "--codebert", env={"PYTHONPATH": "."}
    )
    assert "Leave out --codebert" in refusal("run", hard_suite, "-pcorrect", "--codebert")


@pytest.mark.slow
def test_an_encoder_is_added_to_a_finished_run_and_batches_change_nothing(small_suite):
    pytest.importorskip("transformers", reason='needs the codebert extra: pip install ".[codebert]"')
    from misstep.judge.cache import OutcomeCache
    from misstep.programming.codebert import Encoder

    model = os.environ.get("MISSTEP_TEST_ENCODER", "FacebookAI/roberta-base")
    predictors = ["-preplay", "-psilent", "-pempty"]
    misstep("run", small_suite, *predictors)
    misstep("run", small_suite, *predictors, "--codebert-model", model)
    found = {run["predictor"]: means(run)["codebert_similarity"] for run in report()}
    assert len(report()) == 3
    assert 1 == found["replay"] > found["silent"] > found["empty"] == 0

    encoder = Encoder(model, OutcomeCache(None))
    sources = {work["id"]: work["source"] for work in read_lines(small_suite / "private/submissions.jsonl")}
    targets = [sources[key["submission_id"]] for key in read_lines(small_suite / "keys.jsonl")]
    singly = [encoder.similarity("int main(void) { return 0; }", target) for target in targets]
    assert found["silent"] == pytest.approx(sum(singly) / len(singly), abs=2e-5)
