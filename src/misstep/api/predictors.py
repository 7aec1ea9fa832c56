"""Turns what the user names into predictors."""

import math
from dataclasses import dataclass

from misstep.core.errors import BadInput
from misstep.core.predictor import FunctionPredictor, Predictor
from misstep.core.records import Answer
from misstep.core.track import Track
from misstep.predictors import own
from misstep.predictors.chat import ChatPredictor
from misstep.predictors.servers import PROVIDERS, find_server

CHAT_CONCURRENCY = 8
MAX_CONCURRENCY = 1000


@dataclass(frozen=True)
class ModelOptions:
    base_url: str | None
    temperature: float | None
    max_tokens: int | None
    concurrency: int | None

    def __post_init__(self) -> None:
        if self.temperature is not None and not 0 <= self.temperature < math.inf:
            raise BadInput("--temperature must be 0 or more.")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise BadInput("--max-tokens must be 1 or more.")
        if self.concurrency is not None and not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise BadInput(f"--concurrency must be from 1 to {MAX_CONCURRENCY:,}.")


def pair_up(spec: str | own.OwnPredictor, tracks: list[Track], options: ModelOptions) -> list[tuple[Track, Predictor]]:
    """The predictor for each suite that it suits. A baseline belongs to its track."""
    if not isinstance(spec, str | own.OwnPredictor):
        raise BadInput("a predictor is a name, or a function wrapped as misstep.OwnPredictor(name, function).")
    if isinstance(spec, own.OwnPredictor) or ":" in spec:
        predictor = _model(spec, options)
        return [(track, predictor) for track in tracks]
    pairs = [(track, _baseline(spec, track)) for track in tracks if spec in track.baselines()]
    if not pairs:
        names = ", ".join(dict.fromkeys(name for track in tracks for name in track.baselines()))
        raise BadInput(
            f'"{spec}" is not a baseline of this suite. Choose from {names}, PROVIDER:MODEL or py:MODULE:NAME.'
        )
    return pairs


def _baseline(name: str, track: Track) -> Predictor:
    baseline = track.baselines()[name]
    return FunctionPredictor(name, lambda brief: Answer(reply=baseline.reply(brief), cost=0.0), baseline.privileged)


def _model(spec: str | own.OwnPredictor, options: ModelOptions) -> Predictor:
    if isinstance(spec, own.OwnPredictor) or spec.startswith("py:"):
        # One call at a time unless asked, since the function may not be thread-safe.
        return own.adopt(own.load(spec) if isinstance(spec, str) else spec, options.concurrency or 1)
    provider, _, model = spec.partition(":")
    if provider.lower() not in PROVIDERS or not model:
        raise BadInput(
            f'"{spec}" must be anthropic:MODEL or openai:MODEL. For any OpenAI-compatible server, '
            "use openai:MODEL with --base-url."
        )
    server = find_server(provider.lower(), options.base_url)
    if server.is_vendor and not server.key:
        raise BadInput(f"{spec} needs a key. Set {server.key_variable}, or pass --base-url for a local server.")
    concurrency = options.concurrency or CHAT_CONCURRENCY
    return ChatPredictor(provider.lower(), model, server, options.temperature, options.max_tokens, concurrency)
