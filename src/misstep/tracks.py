"""Which track makes which kinds of suite. A new track is one more entry."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from misstep.core.errors import BadInput

if TYPE_CHECKING:
    from misstep.core.track import Track

_TRACKS = {
    "misstep.subtraction.track:SubtractionTrack": ("subtraction-easy", "subtraction-hard", "subtraction-classroom"),
    "misstep.programming.track:ProgrammingTrack": (
        "student-mistake",
        "student-coding",
        "correct-code",
        "edge-case",
        "code-efficiency",
    ),
}
KINDS = {kind: track for track, kinds in _TRACKS.items() for kind in kinds}


def track_for(kind: str) -> "type[Track]":
    if kind not in KINDS:
        raise BadInput(f'"{kind}" is not a kind of suite. Choose from {", ".join(KINDS)}.')
    track: type[Track] = resolve_name(KINDS[kind])
    return track
