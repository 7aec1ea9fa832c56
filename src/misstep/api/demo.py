"""The main job from start to end, with no key and no download."""

from pathlib import Path

from misstep.api import Place
from misstep.api.reports import write_page
from misstep.api.runs import IncompleteRuns, read_scores, run
from misstep.api.suites import make_suite
from misstep.core.errors import Unfinished
from misstep.core.machine import Machine
from misstep.core.pages import require_own_page
from misstep.courses.practice import write_practice_course
from misstep.report.page import MARK
from misstep.report.scores import RunScores

PAGE = "leaderboard.html"


def demo(out: Place = "misstep-demo", *, machine: Machine | None = None) -> list[RunScores]:
    """Runs both tracks' baselines and writes their page. It keeps everything in `out`, and a second call reuses it."""
    course, suite, runs, page = (Path(out) / name for name in ("course", "student-mistake", "runs", PAGE))
    require_own_page(page, MARK, "--out")

    def publish() -> list[RunScores]:
        scores = read_scores(runs)
        write_page(scores, page)
        return scores

    run("subtraction-hard", ["bayes", "ideal"], probes=[0, 1, 3], out=runs, machine=machine)
    run("subtraction-hard", ["classmates", "correct"], out=runs, machine=machine)
    try:
        if not course.exists():
            write_practice_course(course, students=12, problems=7)
        if not suite.exists():
            make_suite("student-mistake", suite, course=course, seed="demo", machine=machine)
    except Unfinished as cause:
        causes = [f"the programming track did not run: {cause}", f"The page {page} shows subtraction."]
        raise IncompleteRuns(causes, publish()) from cause
    run(suite, "habits", controls=True, out=runs, machine=machine)
    run(suite, ["replay", "classmates", "correct"], out=runs, machine=machine)
    return publish()
