"""Reads a model's reply as it passes, whole or streamed, for its tokens and how it ended."""

import json
from contextlib import suppress

from genai_prices import extract_usage

from misstep.core.records import JsonObject
from misstep.core.spending import Usage
from misstep.predictors.failures import CallFailed
from misstep.predictors.gateway.policy import CHAT, MESSAGES, RESPONSES
from misstep.predictors.prices import CHARS_PER_TOKEN, Tariff

_FLAVOURS = {MESSAGES: ("anthropic", "default"), RESPONSES: ("openai", "responses"), CHAT: ("openai", "chat")}
_LAST_EVENTS = ("message_stop", "response.completed", "response.incomplete")
_STOP_REASONS = {
    **dict.fromkeys(["max_tokens", "max_output_tokens", "length"], "length"),
    **dict.fromkeys(["refusal", "content_filter"], "content_filter"),
}


class Tally:
    def __init__(self, path: str, request_size: int) -> None:
        self.has_begun = False
        self.is_complete = False
        self.is_billed = False
        self.error: CallFailed | None = None
        self.stop_reason: str | None = None
        self._path = path
        self._request_size = request_size
        self._usage: JsonObject = {}
        self._written = 0

    def read_whole(self, body: bytes) -> None:
        self.is_complete = self._read(body)

    def read_lines(self, lines: bytes) -> None:
        for line in lines.splitlines():
            if line.startswith(b"data:"):
                self.is_complete |= line[5:].strip() == b"[DONE]"
                self._read(line[5:])

    def bill(self, tariff: Tariff) -> Usage:
        """A call that was cut short is paid for too, but its tokens are never reported, so they are estimated."""
        provider, flavour = _FLAVOURS[self._path]
        reported = Usage()
        with suppress(LookupError, ValueError):
            reported = tariff.bill(
                extract_usage({"usage": self._usage}, provider_id=provider, api_flavor=flavour).usage
            )
        if self.is_complete:
            return reported
        return tariff.estimate(
            reported.input_tokens or self._request_size // CHARS_PER_TOKEN,
            max(reported.output_tokens or 0, self._written // CHARS_PER_TOKEN),
            reported.cached_tokens or 0,
        )

    def _read(self, data: bytes) -> bool:
        try:
            event = _part(json.loads(data))
        except (ValueError, RecursionError):
            return False
        self.has_begun = True
        reply = _part(event.get("response") or event.get("message")) or event
        choice = _part(_first(event.get("choices")))
        delta = event.get("delta") or choice.get("delta")
        if reply.get("error") or event.get("type") == "error":
            self.error = CallFailed.from_reply(None, reply, {})
        self.is_complete |= event.get("type") in _LAST_EVENTS
        self._usage |= {name: count for name, count in _part(reply.get("usage")).items() if count is not None}
        self._written += _text_length(delta)
        content = _part(_first(_part(event.get("item")).get("content")))
        for reason in (
            reply.get("stop_reason"),
            _part(delta).get("stop_reason"),
            choice.get("finish_reason"),
            _part(reply.get("incomplete_details")).get("reason"),
            content.get("type"),
        ):
            self.stop_reason = _STOP_REASONS.get(str(reason), self.stop_reason)
        return bool(event)


def _part(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def _first(value: object) -> object:
    return value[0] if isinstance(value, list) and value else None


def _text_length(delta: object) -> int:
    if isinstance(delta, dict):
        return sum(_text_length(value) for name, value in delta.items() if name not in ("type", "signature"))
    return sum(map(_text_length, delta)) if isinstance(delta, list) else len(delta) if isinstance(delta, str) else 0
