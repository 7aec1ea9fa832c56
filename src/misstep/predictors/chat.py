"""A chat model as a predictor."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from misstep.core.predictor import Predict
from misstep.core.records import JsonObject
from misstep.predictors.servers import Server


@dataclass(frozen=True)
class ChatPredictor:
    provider: str
    model: str
    server: Server
    temperature: float | None
    max_tokens: int | None
    concurrency: int
    privileged = False
    costly = True

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def settings(self) -> JsonObject:
        chosen = {
            "temperature": None if self.temperature is None else float(self.temperature),
            "max_tokens": self.max_tokens,
            "base_url": None if self.server.is_vendor else self.server.url,
        }
        return {name: value for name, value in chosen.items() if value is not None}

    @contextmanager
    def start(self) -> Iterator[Predict]:
        from anyio.from_thread import start_blocking_portal

        from misstep.predictors.conversation import Conversations

        conversations = Conversations(self)
        # An event loop in its own thread also works where the caller has one, as in a notebook.
        with (
            warnings.catch_warnings(),
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(conversations.model),
        ):
            # pydantic-ai would drop the temperature and go on, and the run would claim one that it never had.
            warnings.filterwarnings("error", "Sampling parameters", UserWarning)
            yield lambda brief: portal.call(conversations.hold, brief)
