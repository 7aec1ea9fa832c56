"""Finds a right answer to each problem, for the `correct` baseline."""

from collections.abc import Iterable
from itertools import chain, islice

from misstep.courses.records import Problem
from misstep.judge.judge import Judge

_MOST_TRIED = 200


def with_solution(problem: Problem, candidates: Iterable[str], judge: Judge) -> Problem:
    """The problem with a `solution` that passes here: its own if that does, else a candidate, else None."""
    sources = islice(filter(None, chain([problem.solution], candidates)), _MOST_TRIED)
    passing = (source for source in sources if "0" not in judge.judge(problem, source).passes)
    return problem.model_copy(update={"solution": next(passing, None)})
