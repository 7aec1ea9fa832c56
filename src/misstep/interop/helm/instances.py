"""One of HELM's instances, and what a suite keeps of it."""

from typing import NamedTuple

from misstep.core.records import Identified, opaque_id
from misstep.courses.records import Problem, Test
from misstep.programming.records import TopicRecord


class Attempt(NamedTuple):
    """`problem` is as HELM reads it."""

    problem: Problem
    source: str


class Instance(NamedTuple):
    id: str
    student_id: str | None
    target: Attempt
    passes: str = ""
    history: tuple[Attempt, ...] = ()
    profile: tuple[TopicRecord, ...] = ()


class HelmKey(Identified):
    """All that HELM's metrics read. Misstep's own apply only to a problem that is `judgeable`."""

    instance: str
    template: str
    tests: tuple[Test, ...]
    passes: str
    reference: str
    judgeable: bool


def task_id(kind: str, instance_id: str) -> str:
    """HELM's instances are public, so there is nothing for a seed to hide."""
    return opaque_id("helm", kind, instance_id)
