"""An agent as a predictor: a vendor's harness, or the user's own command."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from anyio.from_thread import start_blocking_portal

from misstep.core.predictor import Brief, Effort, Predict
from misstep.core.records import Answer, JsonObject
from misstep.core.spending import Meter, total
from misstep.predictors.agents import workspace
from misstep.predictors.agents.episode import Episode
from misstep.predictors.agents.harnesses import Harness, Launch, gateway_environment
from misstep.predictors.agents.mounts import Mounts
from misstep.predictors.agents.rehearsal import output_of, rehearse, version_of
from misstep.predictors.agents.stop_reasons import stop_reason
from misstep.predictors.agents.transcript import as_transcript
from misstep.predictors.gateway.relay import Upstream
from misstep.predictors.prices import CHARS_PER_TOKEN, Forecast
from misstep.predictors.servers import Endpoint

T = TypeVar("T")

_ASSUMED_CALLS = 15
_ASSUMED_CONTEXT_TOKENS = 25_000
_ASSUMED_OUTPUT_TOKENS = 1000
_ASSUMED_CACHED_SHARE = 0.85


@dataclass(frozen=True)
class AgentPredictor:
    """`program` is a harness or a shell command. `version` is the harness's."""

    name: str
    program: Harness | str
    version: str | None
    endpoint: Endpoint | None
    effort: Effort | None
    seconds: float
    mounts: Mounts
    private: Sequence[Path]
    concurrency: int
    privileged = False
    costly = True

    @property
    def settings(self) -> JsonObject:
        endpoint = self.endpoint
        chosen = {
            "instructions_version": workspace.INSTRUCTIONS_VERSION,
            "harness_version": self.version,
            "model": f"{endpoint.provider}:{endpoint.model}" if endpoint and not self._harness else None,
            "effort": self.effort,
            "time_limit": float(self.seconds),
            "mounts": self.mounts.digest,
            "base_url": endpoint.base_url if endpoint else None,
        }
        return {name: value for name, value in chosen.items() if value is not None}

    def forecast(self, brief: Brief) -> Forecast:
        prompt = workspace.instructions(brief, self.seconds)
        calls = _ASSUMED_CALLS + (brief.oracle.budget if brief.oracle else 0) if self.endpoint else 0
        read = calls * (_ASSUMED_CONTEXT_TOKENS + len(prompt) // CHARS_PER_TOKEN)
        return Forecast(prompt, calls, read, round(read * _ASSUMED_CACHED_SHARE), calls * _ASSUMED_OUTPUT_TOKENS)

    @contextmanager
    def start(self, meter: Meter) -> Iterator[Predict]:
        launch = self._launch()
        with ExitStack() as stack:
            portal = stack.enter_context(start_blocking_portal())
            upstream = None
            if self.endpoint:
                upstream = Upstream(self.endpoint, meter)
                stack.enter_context(portal.wrap_async_context_manager(upstream.client))
                if self._harness:
                    portal.call(rehearse, self._harness, self.endpoint.model, launch, self.private)
            yield partial(portal.call, self._answer, launch, upstream, meter)

    @property
    def _harness(self) -> Harness | None:
        return self.program if isinstance(self.program, Harness) else None

    def _launch(self) -> Launch:
        if isinstance(self.program, Harness):
            assert self.endpoint and self.effort
            own = self.program.launch_with(self.endpoint.model, self.effort)
            return Launch(own.command, own.environment, {**self.mounts.places, **own.mounts})
        environment: dict[str, str] = {"MISSTEP_EFFORT": self.effort} if self.effort else {}
        if self.endpoint:
            environment |= gateway_environment(self.endpoint.is_anthropic) | {"MISSTEP_MODEL": self.endpoint.model}
        return Launch(("/bin/sh", "-c", self.program), environment, self.mounts.places)

    async def _answer(self, launch: Launch, upstream: Upstream | None, meter: Meter, brief: Brief) -> Answer:
        episode = Episode(brief, self.seconds, upstream)
        await episode.play(launch, self.private)
        reason, relay = stop_reason(episode, self._harness), episode.relay
        if episode.refusals:
            meter.notice(f"the gateway refused a request: {episode.refusals[0]}", topic="refusal")
        if reason == "crashed":
            meter.notice(f"the agent ended with status {episode.status} ({episode.last_words})", topic="crash")
        if self._harness and relay and self.effort not in relay.efforts:
            meter.notice(f"{self._harness.title} does not ask this model for effort {self.effort}", topic="effort")
        facts = {
            "harness_version": self.version,
            "effort": self.effort,
            "efforts_sent": sorted(relay.efforts) if relay else [],
            "exit_status": episode.status,
            "calls": len(relay.calls) if relay else 0,
            "estimated_calls": relay.estimated if relay else 0,
            "refused_requests": episode.refusals,
            "why_no_answer": episode.left.why_not,
        }
        return Answer(
            **vars(total(relay.calls if relay else [])),
            reply=episode.left.reply or "",
            prompt=episode.files[workspace.INSTRUCTIONS].decode(),
            stop_reason=reason,
            transcript=as_transcript(episode.stdout, episode.stderr),
            agent=facts,
        )


def require_sandbox() -> None:
    _wait_for(partial(output_of, Launch(("/bin/sh", "-c", ":"), {}, {})))


def installed_version(harness: Harness) -> str:
    return _wait_for(partial(version_of, harness))


def try_harness(harness: Harness) -> None:
    _wait_for(partial(rehearse, harness, harness.usual_model, harness.launch_with(harness.usual_model, "high")))


def _wait_for(work: Callable[[], Awaitable[T]]) -> T:
    # In a thread of its own, which also works where the caller has an event loop, as in a notebook.
    with start_blocking_portal() as portal:
        return portal.call(work)
