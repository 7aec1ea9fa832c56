import os
import subprocess
import sys
from pathlib import Path

import pytest

from misstep import BadInput, Machine, Unfinished
from misstep.courses.records import CourseRules
from misstep.judge.judge import Judge
from misstep.judge.local import LocalJudge
from misstep.judge.templates import render
from misstep.sandbox.sandbox import Sandbox

from support import courses
from support.cli import misstep, read_lines, refusal, start
from support.courses import program
from support.judging import make_problem, open_judge, results

pytestmark = pytest.mark.usefixtures("can_judge")

ECHO = "#include <stdio.h>\nint main(void) { int c; while ((c = getchar()) != EOF) putchar(c); return 0; }"


@pytest.fixture(scope="module")
def c_judge():
    with open_judge(language="c", cpu_seconds=0.2) as judge:
        yield judge


@pytest.mark.parametrize(
    ("body", "stable"),
    [
        ('printf("wrong")', True),
        ("*(volatile int *) 0 = 1", True),
        ("for (;;)", True),
        ('for (;;) puts("again")', True),
        ('printf("%d", rand())', True),
        ('int unset; printf("%d", unset)', False),
        ('int a[3] = {1, 2, 3}; n = 3; printf("%d", a[n])', False),
        ('int a[5] = {1, 2, 3, 4, 5}; n = 5; printf("%d", a[n])', False),
        ('printf("%d", ((int *) malloc(400))[50])', False),
        ('printf("%p", (void *) &n)', False),
        ('printf("%p", malloc(1))', False),
        ('static int global; printf("%p", (void *) &global)', False),
        ('srand(time(0)); printf("%d", rand())', False),
        ('while (clock() < CLOCKS_PER_SEC * 0.15); printf("barely")', False),
        ('while (clock() < CLOCKS_PER_SEC * 0.24); printf("nearly")', False),
    ],
)
def test_what_counts_as_stable(c_judge, body, stable):
    source = "#include <stdlib.h>\n#include <time.h>\n" + program(body + ";")
    assert c_judge.judge(make_problem({"stdin": "1"}), source, True).stable == (stable,)


def test_an_unset_variable_does_the_same_on_every_run_and_machine(c_judge):
    source = program('int unset[20]; while (++n < 20) printf("%d", unset[n]);')
    assert results(c_judge.judge(make_problem({"stdin": "9"}), source, False)) == [("wrong_output", "0" * 10)]
    first, second = results(c_judge.judge(make_problem({}, {}), program('printf("%p", (void *) &n);'), False))
    assert first == second


def test_a_program_cannot_pass_its_failure_off_as_the_machines(c_judge):
    assert not c_judge.judge(make_problem(), '#error "gcc: fatal error: Killed signal terminated cc1"', False).compiles


def test_a_full_disk_is_no_verdict(c_judge, monkeypatch):
    c_judge.judge(make_problem(), ECHO, False)
    monkeypatch.setattr("misstep.judge.compiler._FULL_DISK", 1 << 62)
    with pytest.raises(Unfinished, match="nearly full"):
        c_judge.judge(make_problem(), courses.BROKEN, False)


def test_a_busy_machine_changes_no_verdict():
    source = "#include <time.h>\n" + program('while (clock() < CLOCKS_PER_SEC * 0.15); printf("ok");')
    with open_judge(language="c", cpu_seconds=0.25) as judge:
        judge.judge(make_problem(), program(""), False)
        core = {min(os.sched_getaffinity(0))}
        os.sched_setaffinity(judge._sandboxes[0]._launcher.pid, core)
        spin = [sys.executable, "-c", "import time\nend = time.time() + 20\nwhile time.time() < end: pass"]
        rivals = [subprocess.Popen(spin, preexec_fn=lambda: os.sched_setaffinity(0, core)) for _ in range(8)]
        try:
            assert judge.judge(make_problem(), source, False).passes == "1"
        finally:
            for rival in rivals:
                rival.kill()
                rival.wait()


@pytest.mark.parametrize(("compare", "passes"), [("exact", "1000"), ("trimmed", "1100")])
def test_comparison(compare, passes):
    tests = [{"stdin": text, "expected_output": "a b\n"} for text in ("a b\n", " a b\r\n\n", "a  b\n", "A b\n")]
    with open_judge(language="c", compare=compare) as judge:
        assert judge.judge(make_problem(*tests), ECHO, False).passes == passes


def test_long_input_and_output_are_kept_whole(c_judge):
    text = "0123456789" * 50_000
    assert results(c_judge.judge(make_problem({"stdin": text, "expected_output": text}), ECHO, False)) == [
        ("passed", text)
    ]


@pytest.mark.parametrize(
    "template",
    [
        "no answer here",
        "{{ STUDENT_ANSWER }}{% for %}",
        "{{ STUDENT_ANSWER.__class__.__mro__[1].__subclasses__() }}",
        "{{ STUDENT_ANSWER * 10000000000 }}",
        "{{ STUDENT_ANSWER }}{% include 'course.toml' %}",
    ],
)
def test_a_bad_or_hostile_template_is_refused(template):
    problem = make_problem(template=template)
    with pytest.raises(BadInput, match='problem "p"'):
        render(problem, "x", problem.tests[0])


def test_coderunners_escaper_and_undefined_names():
    problem = make_problem(template="{{ STUDENT_ANSWER | e('c') }}{{ QUESTION.parameters.absent }}\n")
    assert render(problem, 'a"\\\n', problem.tests[0]) == 'a\\"\\\\\\n\n'


def test_the_command_writes_a_line_for_each_submission(small_course):
    printed = misstep("judge", small_course, "--out", "out.jsonl", "--stability").stdout
    assert "4 passed, 17 failed, 1 did not compile" in printed
    lines = {line["id"]: line for line in read_lines("out.jsonl")}
    assert list(lines) == [work["id"] for work in courses.small_submissions()]
    assert (lines["ann-10-p6"]["pass"], lines["ann-10-p6"]["stable"]) == ("011", [True] * 3)
    assert lines["ann-10-p6"]["outcomes"][:2] == [
        {"verdict": "crashed", "stdout": ""},
        {"verdict": "passed", "stdout": "8\n"},
    ]
    assert "error" in lines["ann-5-p4"]["compiler_error"]
    assert "holds something else" in refusal("judge", small_course, "--out", small_course / "submissions.jsonl")


def test_several_processes_share_a_cache_and_a_second_pass_compiles_nothing(small_course, monkeypatch):
    monkeypatch.setenv("MISSTEP_CACHE_DIR", str(Path("cache").resolve()))
    running = [start("judge", small_course, "--out", f"{n}.jsonl") for n in range(3)]
    assert all("cache" not in process.communicate(timeout=100)[1] and not process.returncode for process in running)
    monkeypatch.delattr(Sandbox, "run")
    import misstep as api

    api.judge_course(small_course, "0.jsonl")
    assert read_lines("0.jsonl") == read_lines("1.jsonl") == read_lines("2.jsonl")


def test_a_damaged_cache_is_reported_and_changes_nothing(small_course):
    Path("cache").mkdir()
    Path("cache/outcomes.sqlite").write_text("not a database" * 100)
    done = misstep("judge", small_course, "--out", "out.jsonl", env={"MISSTEP_CACHE_DIR": "cache"})
    assert done.stderr.count("without the cache") == 1
    assert "4 passed, 17 failed" in done.stdout


def test_the_cache_is_keyed_on_all_that_affects_an_outcome(monkeypatch):
    monkeypatch.setenv("MISSTEP_CACHE_DIR", "cache")
    judged, judge = [], LocalJudge.examine
    monkeypatch.setattr(LocalJudge, "examine", lambda *call: judged.append(1) or judge(*call))

    def is_judged_afresh(rules=None, test=None, template="{{ STUDENT_ANSWER }}", body="", machine=None, **options):
        before = len(judged)
        with Judge(CourseRules(**{"name": "a", "language": "c"} | (rules or {})), Machine(**machine or {})) as cached:
            cached.judge(make_problem(test or {}, template=template), program(body), **options)
        return len(judged) > before

    rules = [
        {"language": "cpp"},
        {"compile_flags": "-O1"},
        {"link_flags": "-lm"},
        {"compare": "trimmed"},
        {"cpu_seconds": 3},
    ]
    tests = [{"stdin": "1"}, {"code": "1"}, {"expected_output": "1"}]
    changes = [
        {},
        *({"rules": r} for r in rules),
        *({"test": t} for t in tests),
        {"template": "\n{{ STUDENT_ANSWER }}"},
    ]
    changes += [{"body": ";"}, {"machine": {"sandbox": "none"}}, {"check_stability": True}]
    assert all(is_judged_afresh(**change) for change in changes)
    assert not any(is_judged_afresh(**change) for change in [*changes, {"rules": {"name": "renamed"}}])
    assert is_judged_afresh(machine={"cache": False})
