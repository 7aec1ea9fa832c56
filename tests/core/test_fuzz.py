"""Our parsers, on sound input that is damaged at random: each gives a result or a plain refusal.

`FUZZ_EXAMPLES=20000 pytest tests/core/test_fuzz.py` searches for longer.
"""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import misstep as api
from misstep.core.prompts import fenced
from misstep.core.text import as_bytes
from misstep.courses import cells
from misstep.courses.codeinsight.unittests import read_tests
from misstep.courses.course import Course
from misstep.courses.pseudonyms import Pseudonyms
from misstep.courses.rosters import read_roster
from misstep.predictors.outside import read_replies
from misstep.programming.extraction import extract_code, extract_number
from misstep.programming.syntax import features
from misstep.subtraction.diagnosis.answers import read_answers
from misstep.subtraction.submission import Malformed, read_submission

from support import codeinsight, courses
from support.judging import make_problem

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 100)))

AWKWARD = [
    *"\n\r\t\0 ,;|\"'\\/{}[]()<>=-+.:#%*0é²٣\u2028\ufeff\udcff\ud800",
    *("```", "</think>", "{{", "{%", "/*", "\\u", "\\ud800", "null", "true", "NaN", "1e999", "-1", "9" * 5000),
    *("Unittest 1:\n", "Input:", "STD input:", "Output:", "int main() {", "class Box {", "template <class T>"),
]
TEMPLATE = "#include <cstdio>\nclass Box {\npublic:\n{{ STUDENT_ANSWER }}\n};\nint main() { {{ TEST.testcode }} }"
CODE = 'class Box {\npublic:\n int f(int n) { return n; } // ab12345\n};\nint main() { puts("%d"); }'


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.sampled_from([0, 0, 1, 3, 12, 1000]))
        text = text[:start] + draw(st.sampled_from(["", text[start:end] * 2, *AWKWARD])) + text[end:]
    return text


def saved(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(as_bytes(text))
    return Path(name)


@fuzz
@given(damaged(codeinsight.unittests([("f(1);", "2 3", "5"), ("f(2);", "", "Output: 6")])))
def test_unit_test_text(text):
    tests = read_tests(text)
    assert len(tests) <= text.count("Unittest")
    assert all(test.expected_output in cells.unix_lines(text) for test in tests)


@fuzz
@given(damaged(f"<think>Hm.</think>A draft:\n{fenced('int g();')}\nThen:\n{fenced(CODE, 'cpp')}\n"), damaged(TEMPLATE))
def test_code_extraction(reply, template):
    code = extract_code(reply, make_problem("Box().f(1);", template=template))
    assert code is None or (code.strip() and len(code) <= len(reply) + 20 and isinstance(features(code), list))
    assert extract_number(reply) is None or abs(extract_number(reply)) < 10**9


@fuzz
@given(damaged(CODE))
def test_replacing_names_changes_nothing_else(source):
    replaced = Pseudonyms(["ab12345"]).applied(source, make_problem())
    assert replaced.replace("student", "ab12345") == source


@fuzz
@given(
    damaged(
        'So: {"predictions": [{"id": "A", "answer": 1, "confidence": 0.5}, {"id": "B", "answer": 2, "confidence": 1}]}'
    )
)
def test_a_subtraction_submission(reply):
    with suppress(Malformed):
        found = read_submission(reply, ["A", "B"])
        assert sorted(found) == ["A", "B"]
        assert all(type(each.answer) is int and 0 <= each.confidence <= 1 for each in found.values())


@fuzz
@given(
    damaged("Class 4\npupil,problem,answer\nAda,502 - 178,476\n,53 - 27,\nBo,1000 - 1,999\n")
    | damaged("first name;surname;502 - 178 =;53 - 27 =\nAda;Li;476;n/a\nTotal;;1;\n")
    | damaged("top,bottom,answer\n502,178,4_6\n")
)
def test_a_worksheet(text):
    with suppress(api.BadInput):
        pupils = read_answers(saved("class.csv", text))
        assert all(0 <= each.b <= each.a < 10**9 for attempts in pupils.values() for each in attempts)
        assert [found.pupil for found in api.diagnose("class.csv")] == list(pupils)


@fuzz
@given(
    damaged('problem_id,week,stdin,expected_output,tests\n1,Week 2,"2\n3",5,\n2,,,,"[{""expected_output"": ""1""}]"\n'),
    damaged(
        "id,student_id,problem_id,submitted_at,pass,source\n1,007,1,13/10/23 7:30 pm,1.0,x\n2,8,2,1696620600,0,y\n"
    ),
)
def test_a_lecturers_tables_give_a_course_that_opens(problems, submissions):
    shutil.rmtree("course", ignore_errors=True)
    try:
        kept = api.import_table(saved("problems.csv", problems), saved("work.csv", submissions), out="course")
    except api.BadInput:
        assert not Path("course").exists()
    else:
        assert len(list(Course.open(Path("course")).submissions())) == kept.submissions


@fuzz
@given(
    damaged('format = 1\nlanguage = "c"\ncompile_flags = "-O2 -DX=\'1\'"\ncpu_seconds = 1.5\n'),
    damaged(json.dumps(courses.problem(1))),
    damaged(json.dumps(courses.submission("ann", 1, 1, "int x;", submitted_at="2023-10-06T19:30Z") | {"pass": 110})),
)
def test_a_course(rules, problems, submissions):
    for name, text in ("course.toml", rules), ("problems.jsonl", problems), ("submissions.jsonl", submissions):
        saved(f"course/{name}", text)
    with suppress(api.BadInput):
        course = Course.open(Path("course"))
        assert 0 < course.rules.cpu_seconds <= 60
        assert not any("\0" in flag for flag in course.rules.compile_flags)
        assert all(work.problem_id in course.problems for work in course.submissions())


@fuzz
@given(
    damaged('{"task": "a", "reply": "x"}\n{"task": "b", "reply": {"c": [1]}}\n')
    | damaged('[{"task": "a", "reply": 1}]')
)
def test_replies(text):
    with suppress(api.BadInput):
        replies = read_replies(saved("replies.jsonl", text), ["a", "b"])
        assert replies.keys() <= {"a", "b"}
        assert all(isinstance(reply, str) for reply in replies.values())


@fuzz
@given(damaged("student_id\n007\nAnn\n"))
def test_a_roster(text):
    with suppress(api.BadInput):
        assert set(read_roster(saved("roster.txt", text), ["7", "ann"])) <= {"7", "ann"}


@fuzz
@given(
    st.sampled_from(["6/10/23, 19:30:47", "6 Oct 2023 7:30 pm +02:00", "45205.81", "1.0111e+9", "1,011"]).flatmap(
        damaged
    )
)
def test_a_cell(cell):
    time, passes = cells.read_time(cell, day_first=True), cells.read_passes(cell, 10)
    assert time is None or time.tzinfo is None
    assert passes is None or (len(passes) == 10 and not passes.strip("01"))
    assert cells.read_order(cell) is None or cells.read_order(cell) >= 0
