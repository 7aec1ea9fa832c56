"""Which requests may leave a sandbox: calls of one model that make the vendor fetch or run nothing."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from misstep.core.records import JsonObject
from misstep.predictors.servers import Endpoint

COUNT_TOKENS = "/v1/messages/count_tokens"
CHAT = "/v1/chat/completions"
RESPONSES = "/v1/responses"
MESSAGES = "/v1/messages"

# The agent itself carries these out. Any other type, known or new, may run at the vendor.
_AGENT_SIDE_TOOLS = ("function", "custom", "namespace", "local_shell", "apply_patch", "bash_", "text_editor_")
# These reach the web, another model or stored work, or end the call before its tokens are known.
_FORBIDDEN_FIELDS = (
    *("mcp_servers", "container", "web_search_options", "search_parameters", "enable_search", "plugins"),
    *("models", "fallbacks", "previous_response_id", "conversation", "prompt", "background", "api_base", "base_url"),
)
_HEADERS = ("accept", "user-agent", "anthropic-version", "anthropic-beta", "openai-beta", "originator", "x-app")
_HEADER_FAMILIES = ("x-codex-", "x-openai-internal-", "x-claude-code-", "session-id", "session_id", "thread-id")


class Refused(Exception):
    """The message says why a request was not forwarded."""


class Admitted(NamedTuple):
    """`body` is written anew: sending the agent's bytes on would let the server read them otherwise than we did."""

    body: str
    effort: str | None
    streams: bool


def admit(endpoint: Endpoint, method: str, path: str, body: bytes | bytearray) -> Admitted:
    paths = (MESSAGES, COUNT_TOKENS) if endpoint.is_anthropic else (RESPONSES, CHAT)
    if method != "POST" or path not in paths:
        raise Refused(f"only POST {' and '.join(paths)} are forwarded, and not {method:.10} {path:.60}")
    with suppress(ValueError, RecursionError):
        if isinstance(request := json.loads(body), dict):
            _check_request(request, endpoint.model)
            streams = bool(request.get("stream"))
            if path == CHAT and streams:
                request["stream_options"] = {"include_usage": True}
            return Admitted(json.dumps(request, allow_nan=False, separators=(",", ":")), _effort(request), streams)
    raise Refused("the request is not a JSON object")


def forwarded_headers(endpoint: Endpoint, sent: Mapping[str, str]) -> dict[str, str]:
    key = endpoint.server.key or "none"
    kept = {
        name: value
        for name, value in sent.items()
        if (name in _HEADERS or name.startswith(_HEADER_FAMILIES)) and value.isascii() and value.isprintable()
    }
    ours = {"x-api-key": key} if endpoint.is_anthropic else {"authorization": f"Bearer {key}"}
    usual = {"anthropic-version": "2023-06-01"} if endpoint.is_anthropic else {}
    return usual | kept | ours | {"content-type": "application/json"}


def _effort(request: JsonObject) -> str | None:
    holder = request.get("output_config") or request.get("reasoning")
    effort = holder.get("effort") if isinstance(holder, dict) else request.get("reasoning_effort")
    return effort[:20] if isinstance(effort, str) else None


def _check_request(request: JsonObject, model: str) -> None:
    if request.get("model") != model:
        raise Refused(f"this run's model is {model}, and not {request.get('model')!s:.60}")
    for name, value in request.items():
        # Some servers read names without regard to case.
        if name != name.casefold() or (name in _FORBIDDEN_FIELDS and value not in (None, False, [])):
            raise Refused(f'the field "{name:.60}" is not forwarded')
    _check_part(request)


def _check_part(part: object) -> None:
    """Tools and links can be anywhere in a request, since a message may add them."""
    if isinstance(part, list):
        for item in part:
            _check_part(item)
    elif isinstance(part, dict):
        kind = part.get("type")
        # Schemas and the arguments of earlier calls are data, whatever they look like.
        data = {"input_schema", "parameters", "schema"} | ({"input"} if kind == "tool_use" else set())
        for name, value in part.items():
            if name == "tools" and value is not None:
                for tool in value if isinstance(value, list) else [value]:
                    _check_tool(tool)
            if _is_link(name, value) or kind == "item_reference":
                raise Refused("links and stored items are not forwarded: send the content itself")
            if name not in data:
                _check_part(value)


def _check_tool(tool: object) -> None:
    kind = tool.get("type") or "custom" if isinstance(tool, dict) else None
    searches_own_tools = isinstance(tool, dict) and kind == "tool_search" and tool.get("execution") == "client"
    if not (searches_own_tools or (isinstance(kind, str) and kind.startswith(_AGENT_SIDE_TOOLS))):
        raise Refused(f"the tool {kind!s:.60} may run at the vendor, and is not forwarded")


def _is_link(name: str, value: object) -> bool:
    names_a_place = name in ("url", "file_id", "file_data") or name.endswith("_url")
    return names_a_place and isinstance(value, str) and not value.startswith("data:")
