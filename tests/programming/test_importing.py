import shutil
import tarfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import misstep as api
from misstep.courses.cells import read_passes, read_time
from misstep.courses.codeinsight.unittests import read_tests
from misstep.courses.course import Course

from support.cli import misstep, read_lines, refusal
from support.codeinsight import row, unittests, write_csv, write_sample
from support.other_tools import serving

CODE = 'int f(int n) {\n    return n; // "một", hai; ba\n}'
ROWS = [
    row(0, 0, "6/10/23, 19:30:47", CODE, "1111111111"),
    row(0, 1, "25/9/23, 08:00:00", CODE, "0000110000"),
    row(7, 1, "1/11/23, 00:00:01", CODE + " ", "0111111111"),
]


def contents(folder):
    return [Path(folder, name).read_bytes() for name in ("course.toml", "problems.jsonl", "submissions.jsonl")]


def test_the_sample_is_downloaded_merged_and_repaired():
    write_sample("hub/datasets/Kazchoko/my_dataset/resolve/main", ROWS)
    with serving("hub") as address:
        said = misstep("import", "codeinsight", "--out", "course", env={"HF_ENDPOINT": address}).stdout
        missing = misstep("import", "codeinsight", "--out", "none", env={"HF_ENDPOINT": f"{address}/no"}, status=1)
    assert "kept 3 submissions by 2 students, at 2 problems" in said
    assert "4  rows that repeat another" in said
    assert "3  pass values were repaired" in said
    assert [(s["student_id"], s["submitted_at"], s["pass"]) for s in read_lines("course/submissions.jsonl")] == [
        ("0", "2023-10-06T19:30:47", "1111111111"),
        ("0", "2023-09-25T08:00:00", "0000110000"),
        ("7", "2023-11-01T00:00:01", "0111111111"),
    ]
    assert next(Course.open(Path("course")).submissions()).source == CODE
    assert "could not be downloaded" in missing.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["course", "hub"]
    assert "already exists" in refusal("import", "codeinsight", "hub", "--out", "course")


def test_the_full_log_says_what_it_drops():
    problems = [
        ROWS[0] | {"question_id": 0},
        ROWS[1] | {"question_id": 1},
        ROWS[1] | {"question_id": 2, "question_unittests": "Unittest 0:\nInput: f();"},
        ROWS[1] | {"question_id": 3, "question_template": "{{ STUDENT_ANSWER }}{% set x = %}"},
    ]
    bad = [
        {"question_unittest_id": 2},
        {"question_unittest_id": 9},
        {"timestamp": ""},
        {"response": ""},
        {"response_type": "Saved"},
    ]
    log = [*ROWS, ROWS[0] | {"pass": "1.1111e+19"}, *(ROWS[0] | change for change in bad)]
    write_csv("log/question_infos.csv", problems)
    write_csv("log/main_data.csv", [{k: v for k, v in each.items() if "question_t" not in k} for each in log])
    found = api.import_codeinsight("log", out="course")
    assert (found.submissions, found.problems, dict(found.remarks)) == (4, 2, {"pass values are unknown": 1})
    assert sorted(found.dropped.values()) == [1, 1, 1, 1, 1, 2]
    Path("log/question_infos.csv").unlink()
    assert "question_infos.csv" in refusal("import", "codeinsight", "log", "--out", "other")


@pytest.mark.parametrize("how", ["semicolons", "windows", "title", "workbook", "iso"])
def test_a_file_as_people_save_it_gives_the_same_course(how):
    write_csv("clean/Scenario1_2_data.csv", ROWS)
    path = Path("saved/scenario1_2_DATA.csv")
    iso = [
        each | {"timestamp": str(read_time(each["timestamp"], day_first=True)), "student_id": float(each["student_id"])}
        for each in ROWS
    ]
    write_csv(path, iso if how == "iso" else ROWS, delimiter=";" if how == "semicolons" else ",")
    if how == "windows":
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    elif how == "title":
        path.write_bytes(
            b"Export of 2023\r\n\r\n" + path.read_bytes().replace(b"student_id", b"Student ID") + b",,,\r\n"
        )
    elif how == "workbook":
        book = openpyxl.Workbook()
        book.active.append(list(ROWS[0]))
        for each in ROWS:
            book.active.append(
                list(
                    (
                        each | {"pass": int(each["pass"]), "timestamp": read_time(each["timestamp"], day_first=True)}
                    ).values()
                )
            )
        book.save(path.with_suffix(".xlsx"))
        path.unlink()
    for name in "clean", "saved":
        api.import_codeinsight(name, out=f"{name}-course")
    assert contents("saved-course") == contents("clean-course")


def test_dates_with_the_month_first_are_refused():
    write_csv("sample/Scenario4_data.csv", [ROWS[0], ROWS[1] | {"timestamp": "9/25/23 8:00"}])
    assert "row 3" in refusal("import", "codeinsight", "sample", "--out", "course")
    assert not Path("course").exists()


@pytest.mark.parametrize(
    ("cell", "tests", "passes"),
    [
        ("110000", 10, "0000110000"),
        ("110000.0", 10, "0000110000"),
        ("0.0", 3, "000"),
        ("1" * 16 + ".0", 16, "1" * 16),
        ("1" * 20, 20, "1" * 20),
        ("0" + "1" * 15 + "0000", 20, "0" + "1" * 15 + "0000"),
        ("1.101e+3", 5, "01101"),
        ("1.1111e+19", 20, None),
        ("1.11E+09", 10, None),
        ("1" * 15 + "00000", 20, None),
        ("11111111111111110656", 20, None),
        ("110,000", 7, "0110000"),
        ("1.110.000", 7, "1110000"),
        ("110.000", 7, None),
        ("1111", 3, None),
        ("nan", 3, None),
        ("", 3, None),
    ],
)
def test_a_pass_value_is_repaired_only_where_that_is_certain(cell, tests, passes):
    assert read_passes(cell, tests) == passes


@given(st.text("01", min_size=1, max_size=30))
def test_no_damage_gives_a_wrong_pass_value(digits):
    rounded = f"{float(digits):.15g}"
    for damaged in (
        digits,
        str(int(digits)),
        str(float(digits)),
        f"{float(digits):.2E}",
        rounded,
        str(int(float(rounded))),
    ):
        assert read_passes(damaged, len(digits)) in (digits, None)


PARTS = st.lists(
    st.sampled_from(
        ["f();", "\n", " ", 'cout << "Output:";', "x Input: y", "a Unittest 1:", "\nUnittest 99:\nInput:", "é"]
    )
)


@given(st.lists(st.tuples(*[PARTS.map("".join)] * 3), min_size=1, max_size=4))
def test_unit_test_text_is_read_back(tests):
    assert [(t.code, t.stdin, t.expected_output) for t in read_tests(unittests(tests))] == [
        tuple(map(str.strip, test)) for test in tests
    ]


@pytest.mark.parametrize("form", ["download", "folder", "zip"])
def test_c_pack_from_its_own_layout_equals_the_published_course(data, form):
    sample, published = data / "c-pack-ipas/upstream-sample.tar.xz", Course.open(data / "c-pack-ipas")
    with tarfile.open(sample) as archive:
        archive.extractall("clone", filter=lambda member, _: member.replace(mtime=None))
    with serving(sample.parent) as address:
        source = {"download": f"{address}/{sample.name}", "folder": "clone/C-Pack-IPAs"}.get(form)
        said = misstep(
            "import", "c-pack-ipas", source or shutil.make_archive("clone", "zip", "clone"), "--out", "course"
        )
    assert "kept 222 submissions by 8 students, at 25 problems" in said.stdout
    course, theirs = Course.open(Path("course")), {work.id: work for work in published.submissions()}
    assert course.problems == published.problems
    assert course.rules.model_copy(update={"public": False}) == published.rules
    assert all(work == theirs[work.id] for work in course.submissions())
    assert "Orvalho" in Path("course/LICENSE.md").read_text()


def test_something_else_is_not_c_pack():
    Path("notes.txt").write_text("hello")
    assert "is not C-Pack-IPAs" in refusal("import", "c-pack-ipas", ".", "--out", "course")
    assert "neither a folder nor" in refusal("import", "c-pack-ipas", "notes.txt", "--out", "course")
    assert "cannot be read" in refusal("import", "c-pack-ipas", "nowhere", "--out", "course")
