"""Making a suite."""

import secrets
from pathlib import Path

from misstep.api import Place
from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.suite import Suite
from misstep.core.track import SuiteRequest
from misstep.core.writing import require_unused
from misstep.tracks import track_for

ALL_TESTS = -1


def make_suite(
    kind: str,
    out: Place,
    *,
    tasks: int | None = None,
    seed: int | str | None = None,
    course: Place | None = None,
    students: Place | None = None,
    tests: int | None = None,
    like_helm: bool = False,
    shareable: bool = False,
    accept_disagreement: bool = False,
    machine: Machine | None = None,
) -> Suite:
    """Builds a suite in the new folder `out`. Without a seed it gets a fresh, secret one.

    `students` names a file of the students to ask about. `tests` keeps each problem's first tests; -1 keeps all.
    """
    track = track_for(kind)
    if track.needs_course and course is None:
        raise BadInput(f"{kind} is built from a course. Name its folder with --course.")
    for_courses = {"course": course, "students": students, "tests": tests, "like-helm": like_helm or None}
    if not track.needs_course and (unused := [name for name, value in for_courses.items() if value is not None]):
        raise BadInput(f"{kind} uses no course. Leave out --{unused[0]}.")
    if tests is not None and tests < 1 and tests != ALL_TESTS:
        raise BadInput("--tests must be 1 or more, or -1 for all.")
    if tasks is not None and tasks < 1:
        raise BadInput("--tasks must be 1 or more.")
    require_unused(Path(out))
    request = SuiteRequest(
        kind=kind,
        seed=secrets.token_hex(16) if seed is None else str(seed),
        tasks=tasks,
        course=None if course is None else Path(course),
        shareable=shareable,
        accept_disagreement=accept_disagreement,
        students=None if students is None else Path(students),
        tests=None if tests == ALL_TESTS else tests,
    )
    if like_helm:
        from misstep.interop.helm.suites import build_suite

        return build_suite(request, 1 if tests is None else tests, machine or Machine()).save(Path(out))
    return track.build(request, machine or Machine()).save(Path(out))
