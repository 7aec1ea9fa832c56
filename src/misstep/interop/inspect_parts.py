"""A track as the parts of an Inspect task: its prompts, its oracle as a tool, and its grader."""

import json
import math
import weakref
from contextlib import ExitStack
from typing import Any

import anyio
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import Generate, Solver, TaskState
from inspect_ai.tool import ToolDef, ToolError, ToolParams

from misstep.core.errors import ProbeRefused
from misstep.core.records import Reply, View
from misstep.core.track import Track
from misstep.predictors.chat import most_turns

STUDENT = "student"
_PROBES = "misstep:probes"
_TURNS = "misstep:turns"


def dataset(track: Track, view: View) -> MemoryDataset:
    """Samples have no target, so no key is within a solver's reach, or in a log."""
    samples = [
        Sample(id=task, input=track.brief(task, view).prompt, metadata={STUDENT: student})
        for task, student in track.students().items()
    ]
    return MemoryDataset(samples, name=track.suite.header.kind)


def offering_probes(track: Track, view: View) -> Solver:
    async def offer(state: TaskState, generate: Generate) -> TaskState:
        brief = track.brief(str(state.sample_id), view)
        state.store.set(_TURNS, most_turns(brief))
        if oracle := brief.oracle:

            async def probe(**kwargs: Any) -> str:
                try:
                    return json.dumps(oracle.probe(**kwargs))
                except ProbeRefused as refusal:
                    raise ToolError(str(refusal)) from None
                finally:
                    state.store.set(_PROBES, list(oracle.log))

            parameters = ToolParams.model_validate(oracle.parameters)
            state.tools.append(ToolDef(probe, "probe", oracle.description, parameters).as_tool())
        return state

    return offer


async def converse(state: TaskState, generate: Generate) -> TaskState:
    """As `misstep run` does: the model may call tools until its turns run out, and must then answer."""
    for _ in range(state.store.get(_TURNS, 1) - 1):
        state = await generate(state, tool_calls="single")
        if not (state.output.choices and state.output.message.tool_calls):
            return state
    if state.tools:
        state.tool_choice = "none"
    return await generate(state, tool_calls="none")


def grading(track: Track) -> Scorer:
    """Fails at once, before any model is paid, if this machine cannot grade."""
    closing = ExitStack()
    grader = closing.enter_context(track.grader())
    at_once = anyio.CapacityLimiter(grader.jobs)

    async def score(state: TaskState, target: Target) -> Score:
        reply = Reply(task=str(state.sample_id), reply=state.output.completion, probes=state.store.get(_PROBES, []))
        grade = await anyio.to_thread.run_sync(grader.grade, reply, limiter=at_once)
        # Inspect leaves NaN out of a mean, as we do a metric that does not apply to a task.
        values = {metric.name: float(grade.metrics.get(metric.name, math.nan)) for metric in track.metrics}
        return Score(value=values | {"invalid": float(bool(grade.invalid))}, explanation=grade.invalid or grade.note)

    weakref.finalize(score, closing.close)
    return score
