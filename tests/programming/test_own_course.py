"""A lecturer's own tables, and what of them reaches a model."""

import re
from datetime import datetime
from pathlib import Path

import duckdb
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import misstep as api
from misstep.courses.cells import read_time
from misstep.courses.pseudonyms import Pseudonyms, without_addresses
from misstep.courses.records import Problem

from support import courses
from support.cli import means, misstep, read_lines, refusal, report
from support.codeinsight import write_csv
from support.judging import make_problem

COLUMNS = {
    "problem_id": "Exercise",
    "statement": "Text",
    "stdin": "Input",
    "expected_output": "Output",
    "student_id": "Student No.",
    "source": "Code",
    "submitted_at": "Handed in",
}
OPTIONS = [f"--column={ours}={theirs}" for ours, theirs in COLUMNS.items()]
STUDENTS = ("2012345", "ist178901", "mai.tran@uni.example")
PROBLEMS = [
    {"Exercise": n, "Text": f"Add {n}. Ask teacher@uni.example.", "Input": given, "Output": given + n}
    for n in range(1, 5)
    for given in (1, 2, 3)
]


def signed(student, number):
    name = student.partition("@")[0].replace(".", "_")
    return (
        f"/* By {student.upper()} <{name}@uni.example>, with 2012345 */\n"
        + f"int by_{name};\n" * student.isalnum()
        + courses.program(f'if (n == 3) puts("{student}");\n    printf("%d", n + {number});')
    )


WORK = [
    {"Student No.": student, "Exercise": n, "Handed in": datetime(2023, 10, 5 * n, 19, 30), "Code": signed(student, n)}
    for student in STUDENTS
    for n in range(1, 5)
]


def imported(name, problems=PROBLEMS, work=WORK, **options):
    write_csv(f"{name}-problems.csv", problems)
    write_csv(f"{name}-work.csv", work)
    api.import_table(f"{name}-problems.csv", f"{name}-work.csv", out=name, **{"columns": COLUMNS} | options)
    return contents(name)


def contents(folder):
    return [read_lines(f"{folder}/{name}.jsonl") for name in ("problems", "submissions")]


@pytest.mark.usefixtures("can_judge")
def test_two_tables_reach_a_score_and_no_name_reaches_a_model(server):
    write_csv("problems.csv", PROBLEMS)
    write_csv("work.csv", WORK)
    files = ["--problems", "problems.csv", "--submissions", "work.csv"]
    said = misstep("import", "table", *files, *OPTIONS, "--language", "c", "--out", "course").stdout
    assert "kept 12 submissions by 3 students, at 4 problems" in said
    misstep("suite", "student-mistake", "--course", "course", "--out", "suite")
    misstep("run", "suite", "-p", "replay", "-p", "openai:model", "--base-url", server.url, "--controls")
    assert {means(run)["error_accuracy"] for run in report() if run["predictor"] == "replay"} == {1}
    sent = " ".join(
        reply["prompt"] for path in Path("runs").glob("*openai*/replies.jsonl") for reply in read_lines(path)
    )
    assert "someone@example.org" in sent
    for text in sent.lower(), Path("suite/tasks.jsonl").read_text().lower():
        assert not [name for name in ("2012345", "178901", "mai.tran", "mai_tran", "uni.example") if name in text]


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_a_workbook_or_parquet_gives_the_same_course(form):
    clean = imported("clean")
    for name, rows in ("problems", PROBLEMS), ("work", WORK):
        if form == "parquet":
            duckdb.read_csv(f"clean-{name}.csv").write_parquet(f"{name}[1].parquet")
        else:
            book = openpyxl.Workbook()
            for cells in [["Autumn term"], [], list(rows[0]), *(list(row.values()) for row in rows)]:
                book.active.append(cells)
            book.save(f"{name}[1].xlsx")
    api.import_table(f"problems[1].{form}", f"work[1].{form}", out="saved", columns=COLUMNS)
    assert contents("saved") == clean


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y, %H:%M:%S", "%d %B %Y %H:%M"])
def test_any_spelling_of_the_dates_gives_the_same_course(spelling):
    work = [row | {"Handed in": row["Handed in"].strftime(spelling)} for row in WORK]
    assert imported("saved", work=work) == imported("clean")


def test_merged_cells_and_a_list_of_tests_give_the_same_problems():
    merged = [row | {"Exercise": "", "Text": ""} if row["Input"] > 1 else row for row in PROBLEMS]
    tests = '[{"stdin": "1", "expected_output": "%d"}, {"stdin": "2", "expected_output": "%d"},'
    tests += ' {"stdin": "3", "expected_output": "%d"}]'
    listed = [
        {"id": r["Exercise"], "Text": r["Text"], "tests": tests % tuple(r["Exercise"] + n for n in (1, 2, 3))}
        for r in PROBLEMS[::3]
    ]
    fewer = {ours: theirs for ours, theirs in COLUMNS.items() if theirs not in ("Input", "Output")}
    assert imported("merged", merged) == imported("listed", listed, columns=fewer) == imported("clean")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"work": [WORK[0] | {"Handed in": "05/10/2023"}]}, "row 2.*--dates day-first"),
        ({"work": [WORK[0] | {"Handed in": "15/10/2023"}, WORK[0] | {"Handed in": "10/15/2023"}]}, "row 3.*other way"),
        ({"work": [WORK[0], WORK[0] | {"Handed in": "15/10/2023"}]}, "has swapped day and month"),
        ({"work": [WORK[0] | {"Handed in": "31/2/23 10:00"}]}, "neither a time"),
        ({"work": [WORK[0] | {"Handed in": "Monday"}]}, 'row 2: "Monday" is neither a time'),
        ({"work": [WORK[0] | {"Exercise": 9}]}, "not in the problems table"),
        ({"work": [WORK[0] | {"Student No.": "2.01E+06"}]}, "rounded the id"),
        ({"work": [WORK[0] | {"id": 1}] * 2}, "used twice"),
        ({"problems": [PROBLEMS[0], PROBLEMS[1] | {"Text": "Other."}]}, "row 3: the statement"),
        ({"problems": [PROBLEMS[0] | {"test_code": "f();"}]}, "a template"),
        ({"columns": COLUMNS | {"topic": "Theme"}}, 'neither table has a column "Theme"'),
        ({"columns": {"Code": "source", "Text": "statement"}}, "not one of ours"),
        ({"language": "java"}, "language"),
    ],
)
def test_bad_tables_are_named_and_leave_nothing(changes, message):
    with pytest.raises(api.BadInput, match=message):
        imported("course", **changes)
    assert not Path("course").exists()


def test_a_row_that_is_no_problem_is_pointed_out_as_text():
    write_csv("problems.csv", [PROBLEMS[0] | {"Exercise": "\x1b[2Jnumber"}, *PROBLEMS])
    write_csv("work.csv", [*WORK, WORK[0] | {"Exercise": "\x1b[2Jnone"}])
    said = misstep("import", "table", "--problems", "problems.csv", "--submissions", "work.csv", *OPTIONS, "--out", "c")
    assert '1  problems have no submission, such as "\\x1b[2Jnumber"' in said.stdout
    assert "\x1b" not in said.stdout


def test_a_missing_column_is_named():
    write_csv("t.csv", PROBLEMS)
    assert "no column" in refusal("import", "table", "--problems", "t.csv", "--submissions", "t.csv", "--out", "c")
    assert (
        imported("told", work=[WORK[0] | {"Handed in": "05/10/2023"}], dates="month-first")[1][0]["submitted_at"]
        == "2023-05-10T00:00:00"
    )


@pytest.mark.parametrize(
    "cell",
    ["45205.8125", "1696620600", "1696620600000", "2023-10-06T21:30+02:00", "2023/10/06 19:30", "6 Oct 2023 7:30 pm"],
)
def test_times_that_need_no_order(cell):
    assert read_time(cell, day_first=True) == read_time(cell, day_first=False) == datetime(2023, 10, 6, 19, 30)


@pytest.mark.filterwarnings("error")
def test_the_name_of_a_zone_is_read_alike_on_every_machine():
    assert read_time("6 Oct 2023 19:30 CEST", day_first=True) == datetime(2023, 10, 6, 19, 30)


@given(
    st.datetimes(datetime(2001, 1, 1), datetime(2050, 1, 1)).map(lambda time: time.replace(second=0, microsecond=0)),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%A, %d %B %Y,", "%b %d, %Y at", "%Y/%m/%d", "%d-%b-%y"]),
    st.sampled_from(["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S%p", "%H:%M +0000"]),
)
def test_a_time_is_read_back_from_any_spelling(time, day, clock):
    assert read_time(time.strftime(f"{day} {clock}"), day_first=day.startswith("%d")) == time


def test_what_a_program_needs_is_not_replaced():
    problem = make_problem({"stdin": "bob@uni.example", "expected_output": "max 70000"})
    code = 'int max = 70000, sum = 12345; printf("max %s\\nan", "bob@uni.example"); // step 7'
    assert Pseudonyms(["max", "sum", "7", "12345", "70000", "nan"]).applied(code, problem, "70000") == code


@pytest.mark.parametrize(
    "source",
    [
        r"// C:\Users\ab12345\Desktop",
        "/* 100% ab12345 */",
        "int ab12345; x = y % ab12345;",
        r'printf("%ldab12345\nab12345");',
        "#if 0\nby ab12345@uni.example, it's mai@uni.example's too\n#endif",
    ],
)
def test_an_id_is_found_after_a_backslash_or_a_percent_sign(source):
    replaced = Pseudonyms(["ab12345"]).applied(source, make_problem())
    assert "12345" not in replaced
    assert "uni.example" not in replaced


def test_a_problem_loses_the_addresses_that_no_verdict_needs():
    template = '// a@uni.example\n{{ STUDENT_ANSWER }} puts("b@uni.example");'
    problem = Problem(id="p", name="c@uni.example", topic="d@uni.example", tests=(), template=template)
    assert re.findall(r"\w+@uni", without_addresses(problem).model_dump_json()) == ["b@uni"]


@given(st.lists(st.sampled_from(["ab12345", "AB12345", " ", "_", "\n", '"', "//", "/*", "*/", "x@y.example", ";"])))
def test_an_id_with_a_digit_is_found_anywhere(pieces):
    source = " ".join(pieces)
    assert "ab12345" not in Pseudonyms(["ab12345"]).applied(source, make_problem()).lower()
