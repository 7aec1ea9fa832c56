"""Opening a suite in its track, with the options that apply to it."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from misstep.api import Place
from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.records import History, View
from misstep.core.suite import HEADER, Suite
from misstep.core.track import SuiteRequest, Track
from misstep.interop.helm import HELM_INSTANCES
from misstep.tracks import KINDS, track_for

STANDARD_SEED = "misstep-standard-1"
CODEBERT = "microsoft/codebert-base"
MAX_PROBES = 1000


def open_track(suite: Suite | Place, machine: Machine) -> Track:
    """`suite` may also be the name of a kind that needs no course, for its standard public suite."""
    if isinstance(suite, str) and suite in KINDS and not (Path(suite) / HEADER).exists():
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
    if not 0 <= probes <= MAX_PROBES:
        raise BadInput(f"--probes must be from 0 to {MAX_PROBES:,}.")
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
