"""Turns what the user names into predictors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from misstep.core.errors import BadInput, Unfinished
from misstep.core.predictor import Effort, FunctionPredictor, Predictor
from misstep.core.records import Answer
from misstep.core.track import Track
from misstep.predictors import own
from misstep.predictors.agents.harnesses import HARNESSES
from misstep.predictors.chat import ChatPredictor
from misstep.predictors.prices import Price
from misstep.predictors.servers import PROVIDERS, Endpoint, find_server, without_keys

CHAT_CONCURRENCY = 8
AGENT_CONCURRENCY = 4
MAX_CONCURRENCY = 1000
HARNESS_EFFORT: Effort = "high"
AGENT_SECONDS = 1800
MAX_AGENT_SECONDS = 86_400
MAX_COMMAND_CHARS = 30_000
ANY_MODEL = ""

Spec = str | own.OwnPredictor
_AGENTS = {"cmd", *HARNESSES}


@dataclass(frozen=True)
class ModelOptions:
    """`prices` are by model's name. A dry run needs no key, and nothing installed."""

    base_url: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    effort: Effort | None = None
    concurrency: int | None = None
    prices: Mapping[str, Price] = field(default_factory=dict)
    time_limit: float | None = None
    mounts: Sequence[Path] = ()
    agent_model: str | None = None
    is_dry_run: bool = False

    def __post_init__(self) -> None:
        if self.temperature is not None and not 0 <= self.temperature < math.inf:
            raise BadInput("--temperature must be 0 or more.")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise BadInput("--max-tokens must be 1 or more.")
        if self.effort not in (None, *get_args(Effort)):
            raise BadInput(f"--effort must be one of {', '.join(get_args(Effort))}.")
        if self.concurrency is not None and not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise BadInput(f"--concurrency must be from 1 to {MAX_CONCURRENCY:,}.")
        if self.time_limit is not None:
            require_time_limit(self.time_limit)


def require_time_limit(seconds: float) -> None:
    if not 0 < seconds <= MAX_AGENT_SECONDS:
        raise BadInput("--time-limit must be above 0, and at most 24 hours.")


def pair_up(
    specs: Sequence[Spec], tracks: list[Track], options: ModelOptions, out: Path
) -> list[tuple[Track, Predictor]]:
    """Each predictor with each suite that it suits. A baseline belongs to its track."""
    if not all(isinstance(spec, Spec) for spec in specs):
        raise BadInput("a predictor is a name, or a function wrapped as misstep.OwnPredictor(name, function).")
    _require_options_apply([spec for spec in specs if isinstance(spec, str)], options)
    private = [out, *(track.suite.folder for track in tracks if track.suite.folder)]
    pairs: list[tuple[Track, Predictor]] = []
    for spec in specs:
        if isinstance(spec, str) and ":" not in spec and spec not in _AGENTS:
            pairs += _baselines(spec, tracks)
        else:
            predictor = _predictor(spec, options, private)
            pairs += [(track, predictor) for track in tracks]
    return pairs


def _require_options_apply(specs: Sequence[str], options: ModelOptions) -> None:
    """An option that did nothing would leave the user believing in a setting that the run never had."""
    if any(without_keys(text) != text for text in [*specs, options.agent_model or ""]):
        raise BadInput("a predictor's name is saved with the run, so it cannot hold your API key. Leave the key out.")
    named = [_split(spec) for spec in specs]
    kinds = {kind for kind, _ in named}
    if not kinds & _AGENTS and (options.mounts or options.time_limit is not None):
        raise BadInput("--mount and --time-limit are for agents: claude-code:MODEL, codex:MODEL or cmd:COMMAND.")
    if options.agent_model is not None and "cmd" not in kinds:
        raise BadInput("--agent-model names the model of a cmd:COMMAND agent. Leave it out.")
    is_sampling_set = options.temperature is not None or options.max_tokens is not None
    if is_sampling_set and kinds & _AGENTS and not kinds & PROVIDERS.keys():
        raise BadInput(
            "an agent chooses its own temperature and token limit. Leave out --temperature and --max-tokens."
        )
    named.append(_split(options.agent_model or ""))
    models = {model for kind, model in named if kind in PROVIDERS or kind in HARNESSES}
    if ANY_MODEL in options.prices and len(models) != 1:
        raise BadInput(f"--price IN,OUT needs one model, and here are {len(models)}. Use --price MODEL=IN,OUT.")
    if unknown := options.prices.keys() - models - {ANY_MODEL}:
        raise BadInput(f'--price names "{min(unknown)}", which is not among the models: {", ".join(sorted(models))}.')


def _baselines(name: str, tracks: list[Track]) -> list[tuple[Track, Predictor]]:
    pairs = [(track, _baseline(name, track)) for track in tracks if name in track.baselines()]
    if not pairs:
        names = ", ".join(dict.fromkeys(name for track in tracks for name in track.baselines()))
        raise BadInput(
            f'"{name}" is not a baseline of this suite. Choose from {names}, PROVIDER:MODEL, claude-code:MODEL, '
            "codex:MODEL, cmd:COMMAND or py:MODULE:NAME."
        )
    return pairs


def _baseline(name: str, track: Track) -> Predictor:
    baseline = track.baselines()[name]
    return FunctionPredictor(name, lambda brief: Answer(reply=baseline.reply(brief), cost=0.0), baseline.privileged)


def _predictor(spec: Spec, options: ModelOptions, private: Sequence[Path]) -> Predictor:
    if isinstance(spec, own.OwnPredictor) or spec.startswith("py:"):
        # One call at a time unless asked, since the function may not be thread-safe.
        return own.adopt(own.load(spec) if isinstance(spec, str) else spec, options.concurrency or 1)
    if _split(spec)[0] in _AGENTS:
        return _agent(*_split(spec), options, private)
    endpoint, concurrency = _endpoint(spec, options), options.concurrency or CHAT_CONCURRENCY
    return ChatPredictor(endpoint, options.temperature, options.max_tokens, options.effort, concurrency)


def _agent(kind: str, rest: str, options: ModelOptions, private: Sequence[Path]) -> Predictor:
    from misstep.predictors.agents.mounts import check_mounts, private_places
    from misstep.predictors.agents.predictor import AgentPredictor, installed_version, require_sandbox

    harness = HARNESSES.get(kind)
    if not rest.strip():
        raise BadInput(f"{kind} needs more: {kind}:{harness.usual_model if harness else 'COMMAND'}, for one.")
    if len(rest) > MAX_COMMAND_CHARS or "\0" in rest:
        raise BadInput(f"a command is text of up to {MAX_COMMAND_CHARS:,} characters. Put it in a file, with --mount.")
    model = f"{harness.provider}:{rest}" if harness else options.agent_model
    endpoint = None if model is None else _endpoint(model, options)
    mounts = check_mounts(options.mounts, private)
    try:
        require_sandbox()
        version = installed_version(harness) if harness else None
    except Unfinished:
        if not options.is_dry_run:
            raise
        version = None
    return AgentPredictor(
        name=f"{kind}:{rest}",
        program=harness or rest,
        version=version,
        endpoint=endpoint,
        effort=options.effort or (HARNESS_EFFORT if harness else None),
        seconds=options.time_limit or AGENT_SECONDS,
        mounts=mounts,
        private=private_places(private),
        concurrency=options.concurrency or AGENT_CONCURRENCY,
    )


def _endpoint(spec: str, options: ModelOptions) -> Endpoint:
    provider, model = _split(spec)
    if provider not in PROVIDERS or not model or not model.isprintable():
        raise BadInput(
            f'"{spec}" must be anthropic:MODEL or openai:MODEL. For any OpenAI-compatible server, '
            "use openai:MODEL with --base-url."
        )
    server = find_server(provider, options.base_url)
    if server.is_vendor and not server.key and not options.is_dry_run:
        raise BadInput(f"{spec} needs a key. Set {server.key_variable}, or pass --base-url for a local server.")
    return Endpoint(provider, model, server, options.prices.get(model) or options.prices.get(ANY_MODEL))


def _split(spec: str) -> tuple[str, str]:
    kind, _, rest = spec.partition(":")
    return kind.lower(), rest
