"""A chat model as a predictor."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from misstep.core.predictor import Brief, Effort, Predict
from misstep.core.records import JsonObject
from misstep.core.spending import Meter
from misstep.predictors.prices import CHARS_PER_TOKEN, Forecast
from misstep.predictors.servers import Endpoint

_SPARE_TURNS = 5
_ASSUMED_OUTPUT_TOKENS = 4000


def most_turns(brief: Brief) -> int:
    """Refused probes are free, so only a cap on turns stops a model that never gives an answer."""
    return brief.oracle.budget + _SPARE_TURNS + 1 if brief.oracle else 1


@dataclass(frozen=True)
class ChatPredictor:
    endpoint: Endpoint
    temperature: float | None
    max_tokens: int | None
    effort: Effort | None
    concurrency: int
    privileged = False
    costly = True

    @property
    def name(self) -> str:
        return f"{self.endpoint.provider}:{self.endpoint.model}"

    @property
    def settings(self) -> JsonObject:
        chosen = {
            "temperature": None if self.temperature is None else float(self.temperature),
            "max_tokens": self.max_tokens,
            "effort": self.effort,
            "base_url": self.endpoint.base_url,
        }
        return {name: value for name, value in chosen.items() if value is not None}

    def forecast(self, brief: Brief) -> Forecast:
        """Supposes that the model uses all its probes, one a call."""
        prompt, calls = brief.prompt, 1 + (brief.oracle.budget if brief.oracle else 0)
        written = min(_ASSUMED_OUTPUT_TOKENS, self.max_tokens or _ASSUMED_OUTPUT_TOKENS)
        return Forecast(prompt, calls, calls * (len(prompt) // CHARS_PER_TOKEN), 0, calls * written)

    @contextmanager
    def start(self, meter: Meter) -> Iterator[Predict]:
        from anyio.from_thread import start_blocking_portal

        from misstep.predictors.conversation import Conversations

        conversations = Conversations(self, meter)
        # An event loop in its own thread also works where the caller has one, as in a notebook.
        with (
            warnings.catch_warnings(),
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(conversations.model),
        ):
            # pydantic-ai would drop the temperature and go on, and the run would claim one that it never had.
            warnings.filterwarnings("error", "Sampling parameters", UserWarning)
            yield lambda brief: portal.call(conversations.hold, brief)
