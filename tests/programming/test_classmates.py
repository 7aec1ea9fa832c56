"""The floor's quick search finds what trying every classmate would."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from misstep.courses.records import CourseRules
from misstep.judge.outcomes import Outcome
from misstep.programming.classmates import Classmates
from misstep.programming.records import Work

RULES = CourseRules(language="c")
OUTCOMES = [None, Outcome(verdict="passed"), Outcome(verdict="crashed"), Outcome(verdict="wrong_output", stdout="1")]


def by_trying_each(works, target):
    others = [(work, set(work.errors(RULES).items())) for work in works if work.student_id != target.student_id]
    firsts = {frozenset(errors): work for work, errors in reversed(others) if all(work.outcomes)}

    def merit(errors):
        return sum(Fraction(len(errors & theirs), len(theirs)) for _, theirs in others if theirs), firsts[errors].id

    return firsts[max(firsts, key=merit)] if firsts else None


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from("abcde"), st.tuples(*[st.sampled_from(OUTCOMES)] * 2)), max_size=12))
def test_the_representative_is_the_best_of_the_others(drawn):
    works = [
        Work(id=str(n), student_id=student, problem_id="p", moment=0, source="", outcomes=outcomes)
        for n, (student, outcomes) in enumerate(drawn)
    ]
    classmates = Classmates(works, "student-mistake", RULES)
    assert [classmates.representative(work) for work in works] == [by_trying_each(works, work) for work in works]
