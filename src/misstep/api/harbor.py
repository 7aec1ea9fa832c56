"""Exporting a suite for Harbor."""

from pathlib import Path

from misstep.api import Place
from misstep.api.opening import open_track, require_options_apply, view_for
from misstep.api.predictors import AGENT_SECONDS, require_time_limit
from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.suite import Suite
from misstep.interop.harbor import write_tasks


def export_harbor(suite: Suite | Place, out: Place, *, probes: int = 0, time_limit: float = AGENT_SECONDS) -> Suite:
    """Writes one Harbor task for each of the suite's into the new folder `out`, which is as private as the keys."""
    require_time_limit(time_limit)
    track = open_track(suite, Machine())
    if track.needs_course:
        raise BadInput(f"Harbor gets subtraction suites only. Run {track.suite.header.kind} with `misstep run`.")
    require_options_apply([track], bool(probes), "own")
    write_tasks(track, view_for(track, probes, "own"), time_limit, Path(out))
    return track.suite
