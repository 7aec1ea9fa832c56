"""Grading the replies of a finished HELM run."""

from pathlib import Path

from misstep.api import Place
from misstep.api.opening import open_track, use_codebert
from misstep.api.runs import grade_given
from misstep.core.machine import Machine
from misstep.courses.course import Course
from misstep.interop.helm.finished_runs import read_run
from misstep.interop.helm.suites import suite_of_run
from misstep.report.scores import RunScores


def import_helm(
    run: Place,
    *,
    out: Place = "runs",
    course: Place | None = None,
    codebert: bool | str = False,
    machine: Machine | None = None,
) -> RunScores:
    """A HELM run keeps only the tests that it used. With `course`, Misstep's own metrics use them all."""
    finished, machine = read_run(Path(run)), machine or Machine()
    suite = suite_of_run(finished, None if course is None else Course.open(Path(course)), machine)
    track, predictor = open_track(suite, machine), finished.as_predictor()
    use_codebert([track], codebert)
    return grade_given(track, predictor, "own", out)
