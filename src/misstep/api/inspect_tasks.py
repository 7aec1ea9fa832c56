"""What `inspect eval misstep/...` finds. Inspect imports this through its entry point, and nothing else does."""

from functools import cache

from inspect_ai import Task, task
from inspect_ai.scorer import Scorer, mean, scorer, stderr
from inspect_ai.solver import Solver, solver

from misstep.api.opening import open_track, require_options_apply, view_for
from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.records import History, View
from misstep.core.track import Track
from misstep.interop import inspect_parts


@task
def subtraction(suite: str = "subtraction-hard", probes: int = 0) -> Task:
    """Predict a simulated student's answers. `suite` is a suite's folder, or a kind for its standard suite."""
    return _task(suite, probes, "own")


@task
def programming(suite: str = "", history: History = "own") -> Task:
    """Predict a student's program. `suite` is a folder made by `misstep suite`."""
    if not suite:
        raise BadInput("name a suite's folder with -T suite=FOLDER. Make one with `misstep suite`.")
    return _task(suite, 0, history)


@solver
def probe_tool(suite: str, probes: int) -> Solver:
    """Gives each sample its own oracle, whichever solver follows."""
    return inspect_parts.offering_probes(_open(suite), View(probes=probes))


@solver
def conversation() -> Solver:
    return inspect_parts.converse


@scorer(metrics={"*": [mean(), stderr(cluster=inspect_parts.STUDENT)]})
def grader(suite: str) -> Scorer:
    return inspect_parts.grading(_open(suite))


def _task(suite: str, probes: int, history: History) -> Task:
    track = _open(suite)
    if not isinstance(probes, int):
        raise BadInput("probes takes one whole number, such as -T probes=3.")
    require_options_apply([track], bool(probes), history)
    return Task(
        dataset=inspect_parts.dataset(track, view_for(track, probes, history)),
        setup=probe_tool(suite, probes) if probes else None,
        solver=conversation(),
        scorer=grader(suite),
        version=f"{track.prompt_version}.{track.grader_version}",
        metadata={"suite": track.suite.header.kind, "fingerprint": track.suite.header.fingerprint},
    )


@cache
def _open(suite: str) -> Track:
    return open_track(str(suite), Machine(progress=False))
