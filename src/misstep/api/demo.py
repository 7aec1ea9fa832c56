"""The main job from start to end, with no key and no download."""

from pathlib import Path

from misstep.api.runs import IncompleteRuns, run
from misstep.api.suites import Place, make_suite
from misstep.core.errors import Unfinished
from misstep.core.machine import Machine
from misstep.courses.practice import write_practice_course
from misstep.report.scores import RunScores, in_report_order


def demo(out: Place = "misstep-demo", *, machine: Machine | None = None) -> list[RunScores]:
    """Runs both tracks' baselines, keeping the course, suite and runs in `out`. A second call reuses them."""
    course, suite, runs = (Path(out) / name for name in ("course", "student-mistake", "runs"))
    scores = run("subtraction-hard", ["ideal", "classmates", "correct"], out=runs, machine=machine)
    scores += run("subtraction-hard", "ideal", probes=3, out=runs, machine=machine)
    try:
        if not course.exists():
            write_practice_course(course, students=8)
        if not suite.exists():
            make_suite("student-mistake", suite, course=course, seed="demo", machine=machine)
    except Unfinished as cause:
        raise IncompleteRuns([f"the programming track did not run: {cause}"], in_report_order(scores)) from cause
    scores += run(suite, ["replay", "classmates", "correct", "empty"], out=runs, machine=machine)
    return in_report_order(scores)
