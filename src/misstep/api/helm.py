"""Grading the replies of a finished HELM run."""

from pathlib import Path

from misstep.api.suites import Place, open_track, use_codebert, view_for
from misstep.core.machine import Machine
from misstep.core.run import Run
from misstep.core.runner import finish
from misstep.courses.course import Course
from misstep.interop.helm.finished_runs import read_run
from misstep.interop.helm.suites import suite_of_run
from misstep.report.scores import RunScores, score_all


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
    planned = Run.plan(Path(out), track, predictor, view_for(track, 0, "own"), 1)
    finish(planned, track, predictor)
    return score_all([Run.open(planned.folder)])[0]
