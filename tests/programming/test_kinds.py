"""The other four kinds of suite, and the options that all five share."""

from pathlib import Path

import pytest

import misstep as api
from misstep.judge.judge import Judge

from support import courses
from support.cli import means, misstep, read_lines, refusal, report, write_lines
from support.courses import problem, submission, write_course
from support.snapshots import assert_matches_snapshot

pytestmark = pytest.mark.usefixtures("can_judge")


def build(kind, course, *options):
    return misstep("suite", kind, "--course", course, "--out", "suite", "--seed", 1, *options).stdout


def keys():
    return {key["submission_id"]: key for key in read_lines("suite/keys.jsonl")}


def scores(*predictors):
    misstep("run", "suite", *(f"-p{name}" for name in predictors))
    return {run["predictor"]: means(run) for run in report()}


def check_prompt(kind, task):
    misstep("export", "prompts", "suite", "--out", "prompts")
    assert_matches_snapshot(
        f"{kind}.md", next(line["prompt"] for line in read_lines("prompts") if line["task"] == task)
    )


def test_student_coding_asks_for_the_first_attempt_that_compiles_right_or_wrong(small_course):
    build("student-coding", small_course)
    assert sorted(keys()) == ["ann-10-p6", "ann-6-p4", "ann-9-p5", "bob-4-p4", "bob-5-p5", "bob-7-p6", "cat-4-p5"]
    found = scores("replay", "correct", "habits")
    assert [found["replay"][name] for name in ("error_accuracy", "exact_pass_agreement")] == [1, 1]
    assert [found["correct"][name] for name in ("error_accuracy", "exact_pass_agreement")] == [0, pytest.approx(1 / 7)]
    assert found["habits"]["compiles"] == 1
    assert report()[0]["notes"] == {"targets fail no test, and have no error accuracy": 1}
    check_prompt("student-coding", keys()["bob-7-p6"]["id"])


def test_correct_code_asks_for_each_problem(small_course):
    assert "no known solution that passes here: 2" in build("correct-code", small_course)
    tasks = {task["problem"]["id"]: task["id"] for task in read_lines("suite/tasks.jsonl")}
    replies = [
        {"task": tasks["p1"], "reply": courses.right(1)},
        {"task": tasks["p2"], "reply": courses.wrong_on_three(2)},
    ]
    misstep("grade", "suite", write_lines("mine.jsonl", replies))
    found = scores("correct", "silent")
    assert found["mine"] == pytest.approx({"pass_rate": (1 + 2 / 3) / 6, "solved": 1 / 6, "compiles": 2 / 6})
    assert (found["correct"]["solved"], found["silent"]["pass_rate"]) == (pytest.approx(4 / 6), 0)
    assert "no history" in refusal("run", "suite", "-p", "correct", "--controls")
    check_prompt("correct-code", tasks["p1"])


def test_edge_case_asks_which_one_test_fails(small_course):
    assert "1  no earlier work" in build("edge-case", small_course)
    assert sorted(keys()) == ["ann-10-p6", "ann-7-p4", "bob-2-p2", "bob-3-p3", "bob-4-p4", "bob-5-p5"]
    assert keys()["ann-7-p4"]["history_ids"] == ["ann-1-p1", "ann-3-p2", "ann-4-p3"]
    said = {"ann-10-p6": "0", "ann-7-p4": "Test 2.", "bob-2-p2": "1", "bob-3-p3": "3", "bob-4-p4": "", "bob-5-p5": "2"}
    misstep(
        "grade", "suite", write_lines("mine.jsonl", [{"task": keys()[t]["id"], "reply": r} for t, r in said.items()])
    )
    misstep("run", "suite", "-p", "habits", "--history", "swapped", "--out", "swapped")
    found = {name: values["error_accuracy"] for name, values in scores("replay", "classmates").items()}
    assert (found["replay"], found["mine"]) == (1, 0.5)
    assert {run["predictor"]: run["invalid"] for run in report()}["mine"] == 2
    check_prompt("edge-case", keys()["bob-2-p2"]["id"])


def test_efficiency_times_the_program_alone_and_says_when_it_cannot():
    def spinning(number, millions, extra=""):
        spin = f"{{ volatile long k; for (k = 0; k < {millions}000000L; k++); }}"
        return extra + courses.program(f'{spin} printf("%d\\n", n + {number});')

    work = [submission("ann", n, n, spinning(n, 10) if n > 4 else courses.right(n)) for n in range(1, 9)]
    build("code-efficiency", write_course("course", [problem(n) for n in range(1, 9)], work))
    slow_to_compile = "".join(f"int unused{n}(int x) {{ return x * {n}; }}\n" for n in range(1000))
    said = {
        4: spinning(4, 1),
        5: spinning(5, 10, slow_to_compile),
        6: spinning(6, 100),
        7: spinning(0, 10),
        8: spinning(8, 10),
    }
    ids = {n: keys()[f"ann-{n}-p{n}"]["id"] for n in said}
    table = misstep(
        "grade", "suite", write_lines("mine.jsonl", [{"task": ids[n], "reply": said[n]} for n in said])
    ).stdout
    [grades] = map(read_lines, Path("runs").glob("*/grades.jsonl"))
    found = {grade["task"]: grade["metrics"].get("efficiency_alignment") for grade in grades}
    assert (found[ids[4]], found[ids[7]], found[ids[8]]) == (None, 0, 1)
    assert found[ids[5]] > found[ids[6]] > 0
    assert "1 targets run for under 5 ms: their tests are too short to tell" in table
    check_prompt("code-efficiency", ids[4])


def test_fewer_tests_cut_the_student_and_the_prediction_alike(small_course):
    build("student-mistake", small_course, "--tests", 2)
    assert sorted(keys()) == ["ann-10-p6", "ann-6-p4", "ann-9-p5", "cat-4-p5"]  # Bob errs on the third test alone.
    assert {len(task["problem"]["tests"]) for task in read_lines("suite/tasks.jsonl")} == {2}
    assert scores("replay")["replay"]["exact_pass_agreement"] == 1


@pytest.mark.parametrize(
    "listed", ["bob\ncat\n", "\ufeffBOB\r\n\r\n cat", "Held out\n\nStudent ID;Mark\nbob;1\ncat;2\n", '["bob", "cat"]']
)
def test_a_list_of_students_limits_targets_but_not_the_class(small_course, listed):
    Path("students.csv").write_text(listed, encoding="utf-8")
    api.make_suite("student-mistake", "suite", course=small_course, students="students.csv")
    assert sorted(keys()) == ["bob-4-p4", "bob-5-p5", "cat-4-p5"]
    assert keys()["cat-4-p5"]["floor"] is not None
    assert keys()["cat-4-p5"]["swapped_history_ids"][0].startswith("bob")
    assert "ann-9-p5" in {work["id"] for work in read_lines("suite/private/submissions.jsonl")}


def test_bad_options_are_named(small_course):
    Path("students").write_text("bob\ndan\n")
    options = ["--course", small_course, "--out", "suite"]
    assert 'row 2: the course has no student "dan"' in refusal("suite", "edge-case", *options, "--students", "students")
    assert "--tests must be" in refusal("suite", "edge-case", *options, "--tests", 0)
    assert "import codeinsight" in refusal("suite", "edge-case", *options, "--like-helm")
    assert "Leave out --tests" in refusal("suite", "subtraction-easy", "--out", "suite", "--tests", 1)


def test_a_few_tasks_from_a_large_course_judge_little_and_keep_every_rule(monkeypatch):
    def attempts(student, number):
        wrong = submission(f"s{student}", 2 * number, number, courses.no_newline(number), **{"pass": "000"})
        right = submission(f"s{student}", 2 * number + 1, number, courses.right(number), **{"pass": "111"})
        return [right] if (student + number) % 3 == 0 else [wrong, right]

    work = [each for student in range(300) for number in range(1, 31) for each in attempts(student, number)]
    course = write_course("course", [problem(n) for n in range(1, 31)], work)
    asked, judge = [], Judge.judge
    monkeypatch.setattr(Judge, "judge", lambda *call, **named: asked.append(1) or judge(*call, **named))
    suites = [
        api.make_suite("student-mistake", out, course=course, tasks=4, seed=1, machine=api.Machine(jobs))
        for out, jobs in (("suite", 1), ("again", 5))
    ]
    assert suites[0].header.fingerprint == suites[1].header.fingerprint
    assert len(asked) / 2 < 4 * 30
    assert (suites[0].header.size, suites[0].header.students) == (4, 4)
    for target, key in keys().items():
        student, _, number = target.split("-")
        earlier = [n for n in range(1, int(number[1:])) if (int(student[1:]) + n) % 3][-3:]
        assert key["history_ids"] == [f"{student}-{2 * n}-p{n}" for n in earlier]
        assert [id.split("-")[2] for id in key["swapped_history_ids"]] == [f"p{n}" for n in earlier]
        assert key["floor"] == 1


def test_wrong_flags_stop_a_large_course_early():
    work = [submission(f"s{s}", n, n, courses.right(n), **{"pass": "111"}) for s in range(500) for n in range(1, 13)]
    course = write_course("course", [problem(n) for n in range(1, 13)], work, compile_flags=["-Dn=1"])
    assert "only 0 of 120 submissions judged so far" in refusal(
        "suite", "student-coding", "--course", course, "--out", "x"
    )
