"""Judges one answer at a time, with no cache."""

from contextlib import closing

from misstep.courses.records import CourseRules, PublicProblem, Test
from misstep.judge.examination import Examination
from misstep.judge.local import LocalJudge


class _Judge(LocalJudge):
    def judge(self, problem, answer, check_stability):
        return self.examine(problem, Examination.judge, answer, check_stability)


def open_judge(*, plain=False, confined=True, **rules):
    rules = CourseRules(**{"name": "test", "language": "cpp", "cpu_seconds": 1} | rules)
    return closing(_Judge(rules, 1, confined=confined, plain=plain))


def make_problem(*tests, template=None):
    """A test is its fields, or just its code."""
    fields = ({"code": test} if isinstance(test, str) else test for test in tests or [{}])
    made = tuple(Test(**{"id": str(n), "expected_output": "ok"} | test) for n, test in enumerate(fields))
    return PublicProblem(id="p", tests=made, template=template)


def results(judgement):
    return [(outcome.verdict.value, outcome.stdout) for outcome in judgement.outcomes]
