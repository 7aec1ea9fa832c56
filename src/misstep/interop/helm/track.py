"""The programming track, with HELM's metrics beside its own."""

from contextlib import ExitStack

from misstep.core.machine import Machine
from misstep.core.records import Grade, Reply
from misstep.core.suite import Suite
from misstep.core.track import Grader
from misstep.interop.helm import HELM_INSTANCES, metrics
from misstep.interop.helm.instances import HelmKey
from misstep.programming.grader import Embedded
from misstep.programming.track import ProgrammingTrack


class HelmTrack(ProgrammingTrack):
    def __init__(self, suite: Suite, machine: Machine) -> None:
        super().__init__(suite, machine)
        self.metrics = (*self.metrics, *map(metrics.metric, metrics.NAMES[self.kind]))
        self._helm_keys = {key.id: key for key in suite.records(HelmKey, HELM_INSTANCES)}

    def use_encoder(self, model: str) -> None:
        super().use_encoder(model)
        if self.encoder:
            self.metrics = (*self.metrics, metrics.metric(metrics.CODEBERT))

    def start_grader(self, stack: ExitStack, embedded: Embedded | None) -> Grader:
        ours, helm = super().start_grader(stack, embedded), metrics.HelmGrader(self.kind, self.machine, embedded, stack)

        def grade(reply: Reply) -> Grade:
            key = self._helm_keys[reply.task]
            unjudged = Grade(metrics={}, note="problems have no usable tests or template, and only HELM's metrics")
            found, theirs = ours.grade(reply) if key.judgeable else unjudged, helm.grade(reply, key)
            values = found.metrics | {metrics.metric(name).name: value for name, value in theirs.items()}
            is_infinite = metrics.RATIO in metrics.NAMES[self.kind] and metrics.RATIO not in theirs
            note = "targets pass no test HELM's way: its ratio is infinite, and left out" if is_infinite else found.note
            return found.model_copy(update={"metrics": values, "note": note})

        return Grader(grade, ours.jobs)
