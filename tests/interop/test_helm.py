"""HELM's instances and numbers. `make check-helm` holds them against the real package."""

import json
from pathlib import Path

import pytest

import misstep as api
from misstep.interop.helm import metrics
from misstep.interop.helm.clang import Clang

from support.cli import means, misstep, read_lines, refusal, report, write_lines
from support.codeinsight import TEMPLATE, row, write_sample

pytestmark = pytest.mark.usefixtures("can_judge")

PATTERN = "0001111101"


def right(problem):
    return f"int f(int n) {{\n    return n + {problem};\n}}"


def wrong(problem):
    return f"int f(int n) {{\n    return n < 3 || n == 8 ? -1 : n + {problem};\n}}"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Student 0's mistakes in time are at problems 10, 9, 3 and 2."""
    times = {10: "25/9/23, 10:00:00", 9: "3/10/23, 10:00:00", 3: "12/10/23, 10:00:00", 2: "1/11/23, 10:00:00"}
    rows = [
        row(0, problem, time, wrong(problem), PATTERN, response_correct=right(problem))
        for problem, time in times.items()
    ]
    rows += [row(1, problem, time, right(problem), "1" * 10, response_correct="") for problem, time in times.items()]
    slip = "int f(int n) { return n == 4 ? 0 : n + 3; }"
    rows += [row(2, 3, times[3], slip, "1111011111", response_correct="")]
    folder = tmp_path_factory.mktemp("helm")
    api.import_codeinsight(write_sample(folder / "sample", rows), out=folder / "course")
    return folder / "course"


def instances(kind, course, **options):
    suite = api.make_suite(kind, kind, course=course, like_helm=True, **options)
    return sorted(key["instance"] for key in read_lines(suite.folder / "private/helm.jsonl"))


def test_the_instances_are_helms(course):
    assert instances("student-mistake", course) == ["0_10"]
    assert instances("student-coding", course) == ["0_9", "1_9"]
    assert instances("correct-code", course) == ["10", "2", "3", "9"]
    assert instances("code-efficiency", course) == ["1_9"]
    assert instances("edge-case", course, tests=-1) == ["2_3"]
    found = {run.suite: run.metrics for run in api.run(["edge-case", "code-efficiency"], "replay")}
    assert found["edge-case"]["helm/unittest_alignment"].mean == found["edge-case"]["error_accuracy"].mean == 1
    assert found["code-efficiency"]["helm/functional_correctness"].mean == 1
    assert found["code-efficiency"]["helm/efficiency_alignment_score"].mean > 0
    assert len(api.run("student-coding", "habits", controls=True)) == 3


@pytest.mark.parametrize(
    ("options", "theirs"), [([], [1 / 7, 1 / 7, 2 / 7, 1 / 7]), (["--tests", -1], [0.4, 0.4, 0.6, 0.4])]
)
def test_helm_ranks_four_replies_wrongly_and_misstep_rightly(course, options, theirs):
    misstep("suite", "student-mistake", "--course", course, "--like-helm", "--out", "suite", *options)
    [key] = read_lines("suite/keys.jsonl")
    replies = [f"```c++\n{wrong(10)}\n```", f"```cpp\n{wrong(10)}\n```", f"```\n{right(10)}\n```", ""]
    for name, reply in zip("abcd", replies, strict=True):
        api.grade("suite", write_lines(name, [{"task": key["id"], "reply": reply}]))
    found = own, tagged, solution, nothing = [means(run) for run in sorted(report(), key=lambda run: run["predictor"])]
    assert [each["helm/unittest_alignment_ratio"] for each in found] == pytest.approx(theirs)
    assert nothing["helm/ast_distance"] == tagged["helm/asm_distance"] == 1 > tagged["helm/ast_distance"]
    describing = ("pass_rate", "student_pass_rate")
    ours = [name for name, value in own.items() if value is not None and "/" not in name and name not in describing]
    assert len(ours) == 8
    assert all(1 == own[name] == tagged[name] >= solution[name] >= nothing[name] == 0 for name in ours)
    assert [name for name in ours if solution[name] == 1] == ["compiles"]
    table = misstep("report").stdout
    assert all(words in table for words in ("can leak", "The prompts are Misstep's", "helm/unittest_alignment_ratio"))


def write_run(folder, **changes):
    extra = {
        "question_template": TEMPLATE,
        "test_cases": [{"input": 'printf("%d", f(0));', "std_in": "", "output": "10"}],
        "student_correctness_pattern": [1, 1, 1, 1, 1, 0, 1],
    }
    state = {
        "instance": {"id": "0_10", "references": [{"output": {"text": wrong(10)}}], "extra_data": extra},
        "request": {"prompt": "their prompt"},
        "result": {"completions": [{"text": f"```cpp\n{wrong(10)}\n```", "finish_reason": {"reason": "length"}}]},
    }
    Path(folder).mkdir()
    Path(folder, "run_spec.json").write_text(
        json.dumps({"name": changes.pop("name", "codeinsights_student_mistake:x=1")})
    )
    saved = {"adapter_spec": {"model": "maker/model", "temperature": 0}, "request_states": [state | changes]}
    Path(folder, "scenario_state.json").write_text(json.dumps(saved))
    return folder


def test_a_finished_helm_run_is_graded_both_ways(course):
    table = misstep("import", "helm", write_run("theirs")).stdout
    assert "holds only 1 of each problem's tests" in table
    assert misstep("import", "helm", "theirs").stdout == table
    misstep("import", "helm", "theirs", "--course", course, "--out", "whole")
    for [run], passed in (report(), 0), (report("whole"), 0.6):
        assert (run["predictor"], run["stop_reasons"]) == ("maker/model", {"length": 1})
        found = means(run)
        assert (found["error_accuracy"], found["student_pass_rate"]) == (1, passed)
        assert found["helm/unittest_alignment_ratio"] == pytest.approx(1 / 7)
        assert read_lines(Path(run["folder"], "replies.jsonl"))[0]["prompt"] == "their prompt"


def test_other_helm_folders_are_refused():
    assert "has no scenario_state.json" in refusal("import", "helm", ".")
    assert "not one of the CodeInsights" in refusal("import", "helm", write_run("mmlu", name="mmlu:subject=law"))
    assert "Let HELM finish" in refusal("import", "helm", write_run("dry", result=None))


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [(2, 1, [2, 0.5]), (1, 4, [0.25, 0.25]), (0, 1, [0, 0]), (0, 0, [0, 0]), (1, 0, [0])],
)
def test_helms_efficiency_formula(ours, theirs, expected):
    assert list(metrics.efficiency(ours, theirs).values()) == expected


def test_libclang_cannot_read_what_a_reply_includes():
    secret = Path("secret.h").resolve()
    secret.write_text("int hidden_name;")
    seen = []
    for confined in False, True:
        clang = Clang(confined=confined)
        seen.append("Other:hidden_name" in clang.features(f'# include "{secret}"\nint x;', "code1.cpp"))
        clang.close()
    assert seen == [True, False]
