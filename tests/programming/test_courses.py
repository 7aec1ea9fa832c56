import gzip
from pathlib import Path

import pytest

from misstep import BadInput
from misstep.courses.course import Course
from misstep.courses.log import Log
from misstep.programming.timelines import Coursework, Timeline

from support.courses import problem, submission, write_course

WORK = submission("ann", 1, 1, "int x;")


def read(folder):
    course = Course.open(Path(folder))
    with Log(course, 1000) as log:
        timelines = [Timeline(student, Coursework(course, course.problems, log, None)) for student in log.students]
        return course.rules, course.problems, [log.at(a.row) for timeline in timelines for a in timeline.attempts]


def test_a_course_as_people_save_it_reads_as_the_clean_one():
    flags = {"compile_flags": ["-O2", "-w"], "language": "cpp", "compare": "trimmed"}
    clean = write_course("clean", [problem(1) | {"id": "1"}], [WORK | {"problem_id": "1", "pass": "110"}], **flags)
    loose = WORK | {"problem_id": 1.0, "order": "1", "pass": 110, "submitted_at": "", "mood": "fine"}
    saved = write_course("saved", [problem(1) | {"id": 1, "template": "", "week": "1"}], [loose])
    (saved / "course.toml").write_text(
        'Name = "small"\nLanguage = "C++"\nCOMPARE = "Trimmed"\ncompile-flags = "-O2 -w"\ncpu_seconds = 1\n'
    )
    for path in saved.iterdir():
        path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    log = saved / "submissions.jsonl"
    Path(f"{log}.gz").write_bytes(gzip.compress(log.read_bytes()))
    log.unlink()
    assert read(saved) == read(clean)


@pytest.mark.parametrize(
    ("problems", "work", "message"),
    [
        ([problem(1)], [WORK | {"pass": "10"}], "line 1.*leading zeros"),
        ([problem(1)], [WORK | {"pass": "1x0"}], "one 0 or 1"),
        ([problem(2)], [WORK], 'problem "p1" is not in'),
        ([problem(1)], [WORK, WORK], "used twice"),
        ([problem(1), problem(1)], [WORK], "line 2.*used twice"),
        ([problem(1) | {"tests": []}], [WORK], "no tests"),
        ([problem(1) | {"tests": [{"id": "1", "code": "f();", "expected_output": ""}]}], [WORK], "no template"),
        ([problem(1)], [{"id": "x"}], '"student_id" is missing'),
        ([problem(1)], [[WORK]], "one JSON object"),
        ([problem(1)], [WORK | {"order": None}], '"submitted_at" or "order"'),
        ([problem(1)], [WORK | {"submitted_at": "6/10/23, 19:30:47"}], "not an ISO time"),
        ([problem(1)], [WORK, WORK | {"id": "b", "order": None, "submitted_at": "2024-01-01"}], "put in order"),
        (
            [problem(1)],
            [WORK | {"submitted_at": "2024-01-01T10:00Z"}, WORK | {"id": "b", "submitted_at": "2024-01-01T10:00"}],
            "with and without a zone",
        ),
    ],
)
def test_a_bad_record_is_named(problems, work, message):
    with pytest.raises(BadInput, match=message):
        read(write_course("course", problems, work))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("course.toml", b"language = ", "not valid TOML"),
        ("course.toml", b'format = 2\nlanguage = "c"', "Upgrade Misstep"),
        ("course.toml", b'Format = "2"', "Upgrade Misstep"),
        ("problems.jsonl", b'[\n{"id": "a"}\n]', "one whole JSON object on each line"),
        ("course.toml", b"format = " + b"9" * 5000, "not valid TOML"),
        ("course.toml", b'language = "c"\ncompile_flags = "-O\\u0000"', "NUL"),
        ("course.toml", b'language = "java"', "language"),
        ("course.toml", 'language = "c"'.encode("utf-16"), "not UTF-8"),
        ("problems.jsonl", '{"id": "é"}'.encode("cp1252"), "line 1: not UTF-8"),
        ("submissions.jsonl", b"[" * 100_000, "nested too deeply"),
        ("submissions.jsonl", b'{"id": "a",\n', "line 1: not valid JSON"),
        ("submissions.jsonl.gz", b"", "only one of them"),
    ],
)
def test_a_bad_file_is_named(name, content, message):
    (write_course("course", [problem(1)], [WORK]) / name).write_bytes(content)
    with pytest.raises(BadInput, match=message):
        read("course")


def test_field_names_are_read_in_any_spelling():
    def respelt(record):
        if isinstance(record, list):
            return list(map(respelt, record))
        return {k.title().replace("_", ""): respelt(v) for k, v in record.items()} if type(record) is dict else record

    problems, work = [problem(1) | {"solution": "int y;"}], [WORK | {"pass": "110"}]
    saved = write_course("saved", respelt(problems), respelt(work))
    (saved / "course.toml").write_text('name = "small"\nlanguage = "c"\ncpuSeconds = 1\n"Link Flags" = "-lm"\n')
    assert read(saved) == read(write_course("clean", problems, work, link_flags=["-lm"]))
