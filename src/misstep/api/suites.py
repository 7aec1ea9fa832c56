"""Making, opening and exporting suites."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import get_args

from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.records import History, JsonObject, Record, View
from misstep.core.suite import Suite
from misstep.core.track import SuiteRequest, Track
from misstep.core.writing import encode, require_replaceable, require_unused, write_lines
from misstep.interop.helm import HELM_INSTANCES
from misstep.tracks import KINDS, track_for

Place = str | PathLike[str]

STANDARD_SEED = "misstep-standard-1"
ALL_TESTS = -1
CODEBERT = "microsoft/codebert-base"


class _Prompt(Record):
    task: str
    prompt: str
    tools: list[JsonObject]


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


def open_track(suite: Suite | Place, machine: Machine) -> Track:
    """`suite` may also be the name of a kind that needs no course, for its standard public suite."""
    if isinstance(suite, str) and suite in KINDS and not (Path(suite) / "suite.json").exists():
        if track_for(suite).needs_course:
            raise BadInput(f"{suite} has no standard suite. Make one with `misstep suite {suite} --course COURSE`.")
        standard = track_for(suite).build(SuiteRequest(suite, STANDARD_SEED), machine)
        suite = replace(standard, header=standard.header.model_copy(update={"public_seed": True}))
    elif not isinstance(suite, Suite):
        suite = Suite.open(Path(suite))
    if HELM_INSTANCES in suite.lines:
        from misstep.interop.helm.track import HelmTrack

        return HelmTrack(suite, machine)
    return track_for(suite.header.kind)(suite, machine)


def view_for(track: Track, probes: int, history: History) -> View:
    """The view as it applies to this track, without the parts that the track does not have."""
    if not 0 <= probes <= 1000:
        raise BadInput("--probes must be from 0 to 1,000.")
    if history not in get_args(History):
        raise BadInput("--history must be own, swapped or none.")
    view = View(probes=probes if track.has_oracle else 0, history=history if track.has_history else None)
    track.check(view)
    return view


def require_options_apply(tracks: list[Track], probes: bool, history: History) -> None:
    if probes and not any(track.has_oracle for track in tracks):
        raise BadInput(f"{tracks[0].suite.header.kind} has no student to probe. Leave out --probes.")
    if history != "own" and not any(track.has_history for track in tracks):
        raise BadInput(f"{tracks[0].suite.header.kind} has no history to change. Leave out --history and --controls.")


def use_codebert(tracks: list[Track], codebert: bool | str) -> None:
    if codebert:
        for track in tracks:
            track.use_encoder(CODEBERT if codebert is True else codebert)
        if not any(track.encoder for track in tracks):
            raise BadInput(f"{tracks[0].suite.header.kind} has no student's code to compare. Leave out --codebert.")


def export_prompts(suite: Suite | Place, out: Place, *, probes: int = 0, history: History = "own") -> Suite:
    """Writes a line of `{"task", "prompt", "tools"}` for each task, just as a chat model would be sent it."""
    track = open_track(suite, Machine())
    require_options_apply([track], bool(probes), history)
    require_replaceable(Path(out), _Prompt)
    write_lines(Path(out), _prompt_lines(track, view_for(track, probes, history)))
    return track.suite


def _prompt_lines(track: Track, view: View) -> Iterator[bytes]:
    for id in track.students():
        brief = track.brief(id, view)
        oracles = [brief.oracle] if brief.oracle else []
        tools = [{"name": "probe", "description": o.description, "parameters": o.parameters} for o in oracles]
        yield encode(_Prompt(task=id, prompt=brief.prompt, tools=tools))
