import csv
import io
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep.core.errors import BadInput
from misstep.core.tables import read_table


def read(data, name="table.csv"):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return [(row["student_id"], row["code"]) for _, row in read_table(Path(name), ["student_id", "code"])]


@given(
    rows=st.lists(st.tuples(st.sampled_from(["007", "0", "é"]), st.text(',;\t|"\r\n x\0'))),
    separator=st.sampled_from(",;\t|"),
    above=st.sampled_from(["", "\ufeff", "Results; spring, 2024\n\n", "sep=;\r\n"]),
    header=st.sampled_from([("student_id", "code"), (" Student ID", "CODE ")]),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_cells_come_back_as_written(rows, separator, above, header, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([header, ("", " "), *rows, ()])
    assert read(above + text.getvalue()) == rows


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in ["Title"], [], ["Code", "Student ID"], [1.1111e19, 7], [None, "007"], ["#NAME?", 0]:
        sheet.append(row)
    book.save("book.xlsx")
    assert read(Path("book.xlsx").read_bytes(), "book.xlsx") == [("7", "1.1111e+19"), ("007", ""), ("0", "#NAME?")]


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        ("student_id;source\n1;x\n", "a.csv", 'no column "code"'),
        ("student_id,code,Code\n", "a.csv", 'two columns are named "code"'),
        ("student_id,code\n1,f(a, b)\n", "a.csv", "row 2: more cells"),
        ('student_id,code\n1,x\n2,"never closed\n3,y\n', "a.csv", "row 3: unexpected end"),
        ("student_id,code\n1,é\n".encode("cp1252"), "a.csv", "UTF-8"),
        ("student_id,code\n", "a.xlsx", "not a workbook"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(data, name, message):
    with pytest.raises(BadInput, match=message):
        read(data, name)


@pytest.mark.parametrize(("text", "cell"), [('a, b\n1, "x, y"\n', "x, y"), ("a,b\n1,  *\n", "  *")])
def test_a_space_after_a_separator_is_kept_unless_the_header_has_one(text, cell):
    Path("t.csv").write_text(text)
    assert [row["b"] for _, row in read_table(Path("t.csv"), ["a", "b"])] == [cell]
