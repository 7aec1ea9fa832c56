import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import misstep as api
from misstep.subtraction.classroom.catalogue import BY_NAME
from misstep.subtraction.classroom.population import behaviours
from misstep.subtraction.diagnosis.answers import read_answers
from misstep.subtraction.diagnosis.records import Attempt
from misstep.subtraction.diagnosis.working import work_through
from misstep.subtraction.problems import seeded
from misstep.subtraction.slips import maybe_slip

from support import reference
from support.cli import misstep, refusal
from support.snapshots import assert_matches_snapshot


@pytest.fixture(scope="module")
def sheet():
    return [tuple(map(int, line.split(" - "))) for line in misstep("worksheet").stdout.splitlines()]


def work(bugs, problems):
    return [(a, b, reference.work_in_class(bugs, a, b)) for a, b in problems]


def first_bugs(pupil):
    return list(pupil.diagnoses[0].bugs) if pupil.diagnoses else None


@pytest.fixture(scope="module")
def pupils(sheet):
    random = seeded("guesses")
    return {
        "Ada": work(["Borrow-From-Zero"], sheet),
        "Ben": work(["Smaller-From-Larger", "Sub-One-Over-Blank"], sheet),
        "Zoë": [(a, b, a - b + 10 * (number in (3, 9))) for number, (a, b) in enumerate(sheet)],
        "Cy": [(a, b, random.randint(a)) for a, b in sheet],
        "Di": work(["Smaller-From-Larger"], sheet[::2]) + work([], sheet[1::2]),
        "Ed": [(a, b, None) for a, b in sheet],
        "Flo": work([], sheet[:8]) + [(a, b, None) for a, b in sheet[8:]],
    }


def write_class(pupils):
    rows = [f"{name},{a} - {b},{'' if x is None else x}" for name, answers in pupils.items() for a, b, x in answers]
    Path("class.csv").write_text("\n".join(["pupil,problem,answer", *rows]), encoding="utf-8")
    return "class.csv"


def test_a_class_as_json(pupils):
    done = misstep("diagnose", write_class(pupils), "--json")
    found = {pupil["pupil"]: pupil for pupil in json.loads(done.stdout)}
    assert "not validated on real children" in done.stderr
    assert [(name, p["result"], [d["bugs"] for d in p["diagnoses"][:1]]) for name, p in found.items()] == [
        ("Ada", "bugs", [["Borrow-From-Zero"]]),
        ("Ben", "bugs", [["Smaller-From-Larger", "Sub-One-Over-Blank"]]),
        ("Zoë", "correct", [[]]),
        ("Cy", "unexplained", []),
        ("Di", "unexplained", []),
        ("Ed", "unanswered", []),
        ("Flo", "correct", [[]]),
    ]
    assert (found["Di"]["closest"]["bugs"], found["Cy"]["closest"]) == (["Smaller-From-Larger"], None)
    assert len(found["Zoë"]["diagnoses"][0]["slips"]) == 2


def test_a_class_as_text(pupils):
    assert_matches_snapshot("subtraction-diagnosis.txt", misstep("diagnose", write_class(pupils)).stdout)


def test_names_stay_text_and_a_page_replaces_only_a_page(sheet):
    file = write_class({"<script>x</script>\x1b[2J": work(["Diff-0-N=N"], sheet), "Bo": work([], sheet)})
    assert "\x1b" not in misstep("diagnose", file).stdout
    misstep("worksheet", "--problems", 3, "--html", "page.html")
    assert Path("page.html").read_text(encoding="utf-8").count("<li>") == 3
    misstep("diagnose", file, "--html", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<script" not in page
    for part in "&lt;script&gt;x", BY_NAME["Diff-0-N=N"].words, "should be", "not validated on real children":
        assert part in page
    assert "holds something else" in refusal("diagnose", file, "--html", file)


def test_the_worksheet_parts_every_two_bugs_at_least_twice(sheet):
    answers = np.array([[str(x) for *_, x in work(bugs, sheet)] for bugs in [[], *([name] for name in BY_NAME)]])
    apart = (answers[:, None] != answers).sum(axis=2)
    assert len(set(sheet)) == 20
    assert apart[np.triu_indices(75, 1)].min() >= 2


def test_the_worksheet_for_younger_pupils_and_its_limits():
    assert {len(str(problem.a)) for problem in api.worksheet(100, digits=2)} == {2}
    assert "--problems must be" in refusal("worksheet", "--problems", 0)
    assert "--digits must be" in refusal("worksheet", "--digits", 6)


def test_the_next_problems_settle_what_few_answers_leave_open():
    bugs, first = ["Dont-Decrement-Zero-Over-Zero"], [(305, 107)]
    [before] = api.diagnose({"Al": work(bugs, first)})
    asked = first + [(problem.a, problem.b) for problem in before.ask_next]
    asked += [(problem.a, problem.b) for problem in api.diagnose({"Al": work(bugs, asked)})[0].ask_next]
    [after] = api.diagnose({"Al": work(bugs, asked)})
    assert before.diagnoses[0].probability < 0.5
    assert first_bugs(before) != bugs == first_bugs(after)


SLIPS = {
    "another digit": lambda answer, a, random: maybe_slip(answer, 1, random),
    "one out": lambda answer, a, random: abs(answer + random.choice([-1, 1]) * 10 ** random.randint(len(str(answer)))),
    "any number": lambda answer, a, random: random.randint(a + 1),
}


@pytest.mark.parametrize(
    ("slip", "each"), [("another digit", 1), *(pytest.param(name, 2, marks=pytest.mark.slow) for name in SLIPS)]
)
def test_with_5_percent_slips_bugs_are_found_and_none_are_invented(sheet, slip, each):
    random = seeded(slip, each)

    def diagnosed(truths):
        answers = {
            str(number): [
                (a, b, SLIPS[slip](x, a, random) if x is not None and random.rand() < 0.05 else x)
                for a, b, x in work(bugs, sheet)
            ]
            for number, bugs in enumerate(truths)
        }
        return list(map(first_bugs, api.diagnose(answers)))

    buggy = [[name] for name in BY_NAME] * each
    assert np.mean([found == bugs for found, bugs in zip(diagnosed(buggy), buggy, strict=True)]) >= 0.9
    assert np.mean([bool(found) for found in diagnosed([[]] * 60 * each)]) < 0.02


numbers = st.text("000112345789", min_size=1, max_size=9).map(int)
problems = st.tuples(numbers, numbers).map(lambda pair: sorted(pair, reverse=True))


@settings(max_examples=30)
@given(st.lists(st.tuples(problems, st.none() | st.integers(-5, 10**18 - 1)), min_size=1, max_size=4))
def test_any_answers_get_a_sound_diagnosis_in_any_order(given_answers):
    answers = [(a, b, answer) for (a, b), answer in given_answers]
    found, reversed_order = api.diagnose({"a": answers, "b": answers[::-1]})
    chances = [diagnosis.probability for diagnosis in found.diagnoses]
    assert found == reversed_order.model_copy(update={"pupil": "a"})
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) + found.unexplained <= 1.0001
    assert len({(p.a, p.b) for p in found.ask_next} - {(a, b) for a, b, _ in answers}) == 3


@given(pair=problems, row=st.integers(0, 1915))
def test_the_working_spells_the_answer_and_marks_a_mistake(pair, row):
    bugs, (a, b) = behaviours().bugs[row], pair
    answer = reference.work_in_class([bug.name for bug in bugs], a, b)
    columns = work_through(bugs, Attempt(a=a, b=b, answer=answer)).columns
    digits = "".join(re.search(r"\d*$", column.does)[0] for column in reversed(columns))
    assert (int(digits) if digits else None) == answer
    assert answer == a - b or any(column.should for column in columns)


def read(text):
    Path("Kim.csv").write_text(text, encoding="utf-8")
    return {pupil: [(x.a, x.b, x.answer) for x in answers] for pupil, answers in read_answers(Path("Kim.csv")).items()}


@pytest.mark.parametrize(
    "text",
    [
        "problem,answer\n1502 - 178,1476\n53-27,",
        "Year 3\n\nStudent Name;Sum;Pupil's answer\nKim;1.502 \u2212 178 =;1.476\n kim. ;53 \u2013 27;n/a\n;;\n",
        'name,top,bottom,answer,notes\nKim,"1,502",178.0,1 476,slow\n,53,27,_,',
        "Question,A,B,Answer\n1,1502,178,01476\n2,53,27,-",
        "Question,Problem,Response\n1,=1502-178,'1476\n2,53 - 27 = ?,",
        "child,question,answer\nKim,,\n,1502-178,14_76\n,53-27,",
        "#,Pupil,1502 - 178 =,53 - 27 =,Comment\n1,Kim,1476,,tired\n,Total,1476,0,",
    ],
)
def test_answers_as_teachers_type_them(text):
    assert read(text) == {"Kim": [(1502, 178, 1476), (53, 27, None)]}


def test_namesakes_are_kept_apart():
    text = "First name,Surname,Class,problem,answer\nAl,Ng,3A,9-1,8\nAl,Ng,3B,9-1,7\nAl,Ra,3B,9-1,-8\n"
    assert read(text) == {"Al Ng (3A)": [(9, 1, 8)], "Al Ng (3B)": [(9, 1, 7)], "Al Ra": [(9, 1, -8)]}


def test_the_grid_filled_in_as_a_workbook(pupils):
    book = openpyxl.Workbook()
    book.active.append(misstep("worksheet", "--csv").stdout.strip().split(","))
    for name in "Ada", "Flo":
        book.active.append([name, *(answer for *_, answer in pupils[name])])
    book.save("grid.xlsx")
    assert api.diagnose("grid.xlsx") == api.diagnose({name: pupils[name] for name in ("Ada", "Flo")})
    book.copy_worksheet(book.active)
    book.save("grid.xlsx")
    assert "several sheets" in refusal("diagnose", "grid.xlsx")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pupil,problem\nAl,9-1", 'no column "answer"'),
        ("pupil,problem,answer\n", "holds no answers"),
        ("pupil,9 - 1\n", "holds no answers"),
        ("pupil,problem,answer\nAl,9 + 1,10", 'row 2: "9 + 1" is not a subtraction'),
        ("pupil,9 + 1\nAl,10", '"9 + 1" is not a subtraction'),
        ("pupil,problem,answer\nAl,2003-07-01,1996", "into a date"),
        ("pupil,problem,answer\nAl,5.5 - 2,3", "whole numbers"),
        ("pupil,problem,answer\nAl,,3", "is not a subtraction"),
        ("pupil,problem,answer\nAl,1 - 9,8", "goes below zero"),
        ("pupil,problem,answer\nAl,1234567890 - 9,8", "limit of 9 digits"),
        ("pupil,problem,answer\nAl,9 - 1,eight", 'row 2: the answer "eight"'),
        ("pupil,problem,answer\nAl,9 - 1,7.5", 'the answer "7.5"'),
        ("kid,problem,answer\nAl,9-1,8\nBo,9-1,7", 'column headed "pupil"'),
        ("pupil,problem,answer\n,9-1,8\nBo,9-2,7", "no pupil"),
        ("pupil,9 - 1\nAl,8\n,7", "row 3 has no pupil"),
        ("pupil,9 - 1,9 - 1\nAl,8,7", 'two columns are named "9 - 1"'),
        ("pupil,student,problem,answer\nAl,Bo,9-1,8", 'two columns are named "pupil"'),
        ("pupil,problem,answer\n" + "Al,9-1,8\n" * 501, "row 502: past the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_answers_that_cannot_be_read_say_why(text, message):
    with pytest.raises(api.BadInput, match=re.escape(message)):
        read(text)


@pytest.mark.parametrize("answers", [[], [(9, 1)], [(1, 9, 8)], [(9, 1, "x")], [9, 1, 8]])
def test_bad_answers_from_python_are_refused(answers):
    with pytest.raises(api.BadInput, match='pupil "Al"'):
        api.diagnose({"Al": answers})
