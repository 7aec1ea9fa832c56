"""Finds a right answer to each problem, for the `correct` baseline."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice

from misstep.core.machine import Machine
from misstep.core.parallel import map_with_progress
from misstep.courses.course import Course
from misstep.courses.pseudonyms import Pseudonyms
from misstep.courses.records import Problem, Submission
from misstep.judge.judge import Judge
from misstep.programming.syntax import MAX_CODE_CHARS

Candidates = Callable[[str], Iterable[str]]
"""For a problem's id, sources that may solve it, the likeliest first."""

_MOST_TRIED = 200
_MOST_KEPT = 20


def with_solutions(
    problems: Sequence[Problem], candidates: Candidates, judge: Judge, machine: Machine
) -> dict[str, Problem]:
    """Each with a `solution` that passes here: its own if that does, else a candidate, else None."""

    def solved(problem: Problem) -> Problem:
        sources = islice(filter(None, chain([problem.solution], candidates(problem.id))), _MOST_TRIED)
        passing = (source for source in sources if "0" not in judge.judge(problem, source).passes)
        return problem.model_copy(update={"solution": next(passing, None)})

    found = map_with_progress("finding solutions", solved, problems, judge.jobs, machine)
    return {problem.id: problem for problem in found}


def on_record(course: Course, tests: int | None = None) -> Candidates:
    """Submissions that the course does not record as failing any of the first `tests`, without names."""
    likely: dict[str, list[Submission]] = defaultdict(list)
    students = set()
    for work in course.submissions():
        students.add(work.student_id)
        if "0" not in (work.passes or "")[:tests] and len(work.source) <= MAX_CODE_CHARS:
            kept = likely[work.problem_id]
            kept[:] = sorted([*kept, work], key=lambda each: (each.passes is None, each.id))[:_MOST_KEPT]
    pseudonyms = Pseudonyms(students)
    return lambda id: (pseudonyms.applied(work.source, course.problems[id], work.student_id) for work in likely[id])


def unsolved_caveats(problems: Iterable[Problem]) -> list[str]:
    """A problem that nothing passes often has an expected output that a spreadsheet rewrote."""
    unsolved = sum(problem.solution is None for problem in problems)
    return [f"Problems with no known solution that passes here: {unsolved:,}."] * bool(unsolved)
