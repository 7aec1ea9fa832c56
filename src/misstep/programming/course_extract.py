"""A suite's private extract of its course."""

from misstep.core.suite import Suite
from misstep.courses.records import CourseRules, Problem
from misstep.programming.records import EXTRACT_PROBLEMS, EXTRACT_RULES, EXTRACT_WORK, Key, Work


class CourseExtract:
    def __init__(self, suite: Suite) -> None:
        self.kind = suite.header.kind
        [self.rules] = suite.records(CourseRules, EXTRACT_RULES)
        self.problems = {problem.id: problem for problem in suite.records(Problem, EXTRACT_PROBLEMS)}
        self.works = {work.id: work for work in suite.records(Work, EXTRACT_WORK)}

    def target(self, key: Key) -> Work | None:
        return None if key.submission_id is None else self.works[key.submission_id]
