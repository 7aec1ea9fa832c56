"""Input past a limit is refused with its cause, in little memory and time."""

import gzip
import resource
import shutil
import tarfile
import zipfile
from pathlib import Path

import openpyxl
import pytest

from support.cli import start

MB = 1 << 20


def zeros(name, megabytes):
    with Path(name).open("wb") as file:
        file.truncate(megabytes * MB)


def packed_zeros(name):
    Path(name).write_bytes(gzip.compress(bytes(MB)) * 4000)


def workbook_with_a_far_cell(name):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(name)


def workbook_that_unpacks_to_gigabytes(name):
    with zipfile.ZipFile(name, "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", "")
        book.infolist()[0].file_size = 3000 * MB


def archive_of_large_submissions(name):
    def member(number):
        about = tarfile.TarInfo(f"all_submissions/year-1/lab01/ex01/stu_{number}/sub_1/a.c")
        about.size = MB
        return gzip.compress(about.tobuf()) + body

    body = gzip.compress(bytes(MB))
    Path(name).write_bytes(b"".join(map(member, range(3000))))


def text(content):
    return lambda name: Path(name).write_text(content)


@pytest.mark.parametrize(
    ("name", "write", "command", "message"),
    [
        ("a.csv", lambda name: zeros(name, 4000), "diagnose a.csv", "line 1: larger than the limit of 64 MB"),
        ("a.csv.gz", packed_zeros, "diagnose a.csv.gz", "line 1: larger than the limit of 64 MB"),
        ("a.csv", text("a," * 1_000_000), "diagnose a.csv", "limit of 16,384 columns"),
        ("a.csv", lambda name: Path(name).symlink_to("/dev/zero"), "diagnose a.csv", "not a plain file"),
        ("a.xlsx", lambda name: zeros(name, 101), "diagnose a.xlsx", "limit of 100 MB"),
        ("a.xlsx", workbook_with_a_far_cell, "diagnose a.xlsx", "Cell limit"),
        ("a.xlsx", workbook_that_unpacks_to_gigabytes, "diagnose a.xlsx", "once unpacked"),
        ("a.tgz", archive_of_large_submissions, "import c-pack-ipas a.tgz --out out", "once unpacked"),
        ("a.jsonl.gz", packed_zeros, "grade suite a.jsonl.gz", "limit of 64 MB"),
        ("a.jsonl", text('{"reply": ' + "[" * MB), "grade suite a.jsonl", "nested too deeply"),
        (
            "a.jsonl",
            text('{"task": "", "reply": ' + "[" * 500 + "]" * 500 + "}"),
            "grade suite a.jsonl",
            "nested too deeply",
        ),
        ("suite/suite.json", lambda name: zeros(name, 4000), "run suite -p correct", "limit of 64 MB"),
        ("course/course.toml", text("x." * 200_000 + "y = 1"), "judge course --out out", "limit of 16 kB"),
        ("course/course.toml", text("x = " + "[" * 10_000), "judge course --out out", "not valid TOML"),
        ("course/course.toml", text("x." * 8000 + "y = 1"), "judge course --out out", "course.toml: "),
        ("course/problems.jsonl", lambda name: zeros(name, 4000), "judge course --out out", "limit of 64 MB"),
    ],
)
def test_the_refusal_fits_under_a_cap(hard_suite, small_course, name, write, command, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1000 * MB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    shutil.copytree(hard_suite, "suite")
    shutil.copytree(small_course, "course")
    write(name)
    running = start(*command.split(), preexec_fn=cap)
    said = running.communicate()[1]
    assert (running.returncode, said.count("\n")) == (2, 1), said
    assert message in said
    assert not Path("out").exists()
