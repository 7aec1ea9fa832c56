"""Why a call to a model failed, whether trying again can help, and what to tell the user."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from misstep.core.errors import TaskFailed, TaskTooLarge, Unfinished
from misstep.predictors.servers import Endpoint


class Trouble(Enum):
    BUSY = auto()
    DROPPED = auto()
    UNREACHABLE = auto()
    TIMED_OUT = auto()
    WRONG_KEY = auto()
    WRONG_MODEL = auto()
    NO_CREDIT = auto()
    TOO_LARGE = auto()
    REJECTED = auto()
    CONTENT_REFUSED = auto()
    """The vendor's filter declined the task. That is the model's answer, and no failure of ours."""


# Vendors send these under statuses that say otherwise: no credit as 429 or 400, an unknown model as 400.
_BY_WORDS = {
    Trouble.NO_CREDIT: "insufficient_quota|billing_error|credit balance|spend limit|usage limits",
    Trouble.WRONG_MODEL: "model_not_found|not a valid model|invalid model name",
    Trouble.TOO_LARGE: "context.length|context.window|context.size|prompt is too long",
    Trouble.CONTENT_REFUSED: "content_filter|content_policy|content filtering|invalid_prompt",
}
_BY_STATUS = {
    401: Trouble.WRONG_KEY,
    402: Trouble.NO_CREDIT,
    403: Trouble.WRONG_KEY,
    404: Trouble.WRONG_MODEL,
    413: Trouble.TOO_LARGE,
    **dict.fromkeys([408, 409, 429, *range(500, 600)], Trouble.BUSY),
}


class CallFailed(Exception):
    """`words` are the server's, and may quote the key: only `said` and `explain` are fit to show."""

    def __init__(
        self,
        trouble: Trouble,
        words: str,
        status: int | None = None,
        retry_after: float | None = None,
        body: object = None,
    ) -> None:
        self.body = body
        self.trouble = trouble
        self.words = words
        self.status = status
        self.retry_after = retry_after

    @classmethod
    def from_reply(cls, status: int | None, body: object, headers: Mapping[str, str]) -> "CallFailed":
        """`status` is None for an error in the middle of a stream."""
        detail = body.get("error", body) if isinstance(body, dict) else body
        words = (detail.get("message") if isinstance(detail, dict) else None) or detail or "no reason given"
        usual = Trouble.BUSY if status is None else _BY_STATUS.get(status, Trouble.REJECTED)
        named = (trouble for trouble, signs in _BY_WORDS.items() if re.search(signs, str(detail), re.I))
        trouble = next(named, usual)
        if status == 429 and trouble is not Trouble.NO_CREDIT:
            trouble = usual
        return cls(trouble, str(words), status, _retry_after(headers), body)

    def said(self, endpoint: Endpoint) -> str:
        status = f"HTTP {self.status}: " if self.status else ""
        return f"({status}{' '.join(endpoint.server.redact(self.words, however_short=True).split())[:300]})"

    def explain(self, endpoint: Endpoint) -> Unfinished:
        """A plain `Unfinished` stops the run. A `TaskFailed` lets it try other tasks."""
        url, said = endpoint.server.url, self.said(endpoint)
        match self.trouble:
            case Trouble.WRONG_KEY:
                return Unfinished(f"{url} refused the key {said}. Check {endpoint.server.key_variable}.")
            case Trouble.WRONG_MODEL:
                return Unfinished(f"{url} has no model {endpoint.model} {said}. Check its name and --base-url.")
            case Trouble.NO_CREDIT:
                return Unfinished(f"{url} will take no more requests {said}. Check the account's credit and limits.")
            case Trouble.UNREACHABLE:
                return Unfinished(f"{url} cannot be reached {said}. Check that it is running.")
            case Trouble.TOO_LARGE:
                return TaskTooLarge(f"a task does not fit the model's context {said}.")
            case Trouble.TIMED_OUT:
                return TaskFailed(f"{url} did not reply in time {said}.")
            case _:
                return TaskFailed(f"{url} gave no reply {said}.")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in ("retry-after-ms", 0.001), ("retry-after", 1):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None
