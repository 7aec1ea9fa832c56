"""Finds a right answer to each problem, for the `correct` baseline."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from misstep.core.parallel import map_in_order
from misstep.courses.records import Problem
from misstep.judge.judge import Judge
from misstep.programming.timelines import Timeline

_MOST_TRIED = 200


def with_solutions(problems: Iterable[Problem], timelines: Iterable[Timeline], judge: Judge) -> list[Problem]:
    """Each problem with a `solution` that passes here: its own if that does, else a student's, else None."""
    proven: dict[str, list[str]] = defaultdict(list)
    unproven: dict[str, list[str]] = defaultdict(list)
    for timeline in timelines:
        for attempt in timeline.attempts:
            if "0" not in (attempt.judgement.passes if attempt.judgement else attempt.passes):
                (proven if attempt.judgement else unproven)[attempt.submission.problem_id].append(
                    attempt.submission.source
                )

    def solve(problem: Problem) -> Problem:
        sources = islice(filter(None, [problem.solution, *proven[problem.id], *unproven[problem.id]]), _MOST_TRIED)
        passing = (source for source in sources if "0" not in judge.judge(problem, source).passes)
        return problem.model_copy(update={"solution": next(passing, None)})

    return list(map_in_order(solve, problems, judge.jobs))
