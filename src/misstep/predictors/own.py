"""The user's own Python function as a predictor."""

import importlib
import inspect
import json
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from misstep.core.errors import BadInput, ProbeRefused, Unfinished
from misstep.core.predictor import Brief, FunctionPredictor
from misstep.core.records import Answer, JsonObject, digest
from misstep.predictors.servers import without_keys


@dataclass(frozen=True)
class OwnPredictor:
    """`predict` takes a `Brief` and returns the reply: text, or an object to be written as JSON.

    A run is known by `name`, `settings` and the source file of `predict`. Whatever else can change a reply
    (a checkpoint, a temperature) belongs in `settings`.
    """

    name: str
    predict: Callable[[Brief], object]
    settings: JsonObject = field(default_factory=dict)


def load(spec: str) -> OwnPredictor:
    """`py:MODULE:NAME`, with modules in the current folder importable."""
    module_name, _, name = spec.removeprefix("py:").rpartition(":")
    if not module_name or not name:
        raise BadInput(f'"{spec}" must be py:MODULE:NAME, such as py:my_model:predict.')
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        module = importlib.import_module(module_name.removesuffix(".py").replace("/", "."))
    except Exception as error:
        raise BadInput(f"{spec} cannot be imported: {_describe(error)}.") from error
    if not callable(predict := getattr(module, name, None)):
        raise BadInput(f'{spec}: the module has no function "{name}".')
    return OwnPredictor(spec, predict, {"module": _source_digest(module)})


def adopt(own: OwnPredictor, concurrency: int) -> FunctionPredictor:
    def predict(brief: Brief) -> Answer:
        try:
            reply = own.predict(brief)
            text = reply if isinstance(reply, str) else "" if reply is None else json.dumps(reply)
        except ProbeRefused:
            text = ""
        except Exception as error:
            # It may be a dead API behind the function, so the task stays undone.
            raise Unfinished(f"{own.name} raised {_describe(error)}.") from error
        return Answer(reply=without_keys(text), prompt=brief.prompt)

    source = _source_digest(getattr(own.predict, "func", own.predict))
    settings = {"source": source} | {name: value for name, value in own.settings.items() if value != source}
    return FunctionPredictor(own.name, predict, True, settings, concurrency, costly=True)


def _source_digest(code: object) -> str:
    """Of the whole file where there is one, so that a changed helper or constant counts too."""
    for part in inspect.getmodule(code), code, type(code):
        try:
            return digest(inspect.getsource(part))[:12]  # type: ignore[arg-type]
        except (OSError, TypeError):
            continue
    return "unknown"


def _describe(error: Exception) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if "importlib" not in frame.filename]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return without_keys(f"{type(error).__name__}: {error}{place}")
