import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep.subtraction import populations
from misstep.subtraction.balanced import keeps_the_splits
from misstep.subtraction.table import Students, Table
from misstep.subtraction.voting import plurality
from misstep.subtraction.wording import describe_rule

from support import reference
from support.cli import read_lines

numbers = st.text("0001234567789", min_size=1, max_size=7).map(int)
problems = st.tuples(numbers, numbers).map(lambda pair: sorted(pair, reverse=True))


def test_the_populations_have_the_published_sizes():
    easy, hard = populations.easy(), populations.hard()
    assert (len(easy.rules), len(easy.behaviours)) == (13, 12)
    assert (len(hard.rules), len(hard.behaviours)) == (2304, 1413)
    assert hard.rules[48] == {"components": [["smaller_from_larger", "any"], ["smaller_from_larger", "ones"]]}


@pytest.mark.parametrize("population", [populations.easy, populations.hard])
@given(pairs=st.lists(problems, min_size=1, max_size=2))
def test_the_table_equals_working_digit_by_digit(population, pairs):
    answers, valid = population().students.solve(pairs)
    expected = [[reference.work(rule, a, b) for a, b in pairs] for rule in population().rules]
    assert np.stack([answers, valid], axis=2).tolist() == np.array(expected).tolist()


def test_the_worked_case():
    rule = {"components": [["write_bottom", "high"], ["borrow_skip", "ones"]]}
    assert Students.of([populations.student_of(rule)]).solve([(4005, 1237)]).answers.tolist() == [[3278]]
    assert describe_rule(rule) == (
        "Where a borrow is needed, copies the bottom digit from the hundreds column up; "
        "failing that, borrows from two columns to the left in the ones column."
    )


def test_every_rule_has_words_of_its_own():
    assert len({describe_rule(rule) for rule in populations.hard().rules}) == 2304
    assert len({describe_rule(rule) for rule in populations.easy().rules}) == 12
    assert describe_rule({"catalogue": ["Diff-N-0=0"]}) == "Thinks that a digit take away 0 leaves 0."


def test_every_published_record_passes_its_checks(data):
    records = [r for r in read_lines(data / "subtraction/published.jsonl") if r["kind"] in ("easy", "hard")]
    assert len(records) >= 21
    for record in records:
        examples = np.array(record["examples"])
        if record["rule"]:
            students = Students.of([populations.student_of(record["rule"])])
        else:
            students = getattr(populations, record["kind"])().students
        seen = students.solve(examples[:, :2])
        fits = (seen.answers == examples[:, 2]).all(axis=1)
        assert fits.any(), record["id"]
        if not record["rule"]:
            questions = np.array(record["questions"])
            assert fits.sum() == record["derived"]["fitting_students"], record["id"]
            splits = keeps_the_splits(Table(*students.solve(questions)), questions)
            assert (fits & seen.valid.all(axis=1) & splits).any(), record["id"]


@given(st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), min_size=1, max_size=9))
def test_a_vote_goes_to_the_commonest_answer_and_a_tie_to_the_earliest_student(rows):
    winners, votes = plurality(np.array(rows, dtype=np.int32))
    columns = [list(column) for column in zip(*rows, strict=True)]
    assert winners.tolist() == [max(column, key=column.count) for column in columns]
    assert votes.tolist() == [max(map(column.count, column)) for column in columns]
