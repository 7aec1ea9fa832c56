"""A scripted model on loopback, which speaks OpenAI's two APIs and Anthropic's."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100


@dataclass
class Say:
    """Text, calls of `probe`, a `shell` command for a harness, or with `status` an error.

    `breaks` ends the connection "before" the reply or "midway", ends the reply there "quietly", or puts an "error"
    event there. `midway` is called when half of the reply has been sent. `raw` is sent in place of a reply.
    """

    text: str = ""
    probes: list = field(default_factory=list)
    shell: str | None = None
    status: int = 200
    cut_off: bool = False
    refuses: bool = False
    error_code: str | None = None
    headers: dict = field(default_factory=lambda: {"retry-after-ms": "1"})
    has_usage: bool = True
    breaks: str | None = None
    raw: object = None
    midway: Callable = lambda: None


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def _messages(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def prompt(self):
        content = self._messages[0]["content"]
        return content if isinstance(content, str) else content[0]["text"]

    @property
    def tool_results(self):
        results = []
        for message in self._messages:
            if message.get("role") == "tool" or message.get("type", "").endswith("_call_output"):
                results.append(message.get("content") or message["output"])
            elif isinstance(message.get("content"), list):
                results += [part["content"] for part in message["content"] if part["type"] == "tool_result"]
        return [result if isinstance(result, str) else "".join(p["text"] for p in result) for result in results]

    @property
    def probe_results(self):
        return [json.loads(result) for result in self.tool_results]


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = lambda request: Say("I do not know.")
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path.partition("?")[0], {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.requests.append(request)
        say = self.server.script(request)
        if say.breaks == "before":
            self.close_connection = True
            return
        whole, as_events = _FORMS[request.path]
        if say.status != 200:
            reply = {"type": "error", "error": {"type": "error", "message": say.text, "code": say.error_code}}
        else:
            reply = whole(say, _calls(say, request), body["model"]) | ({} if say.has_usage else {"usage": None})
        streams = body.get("stream") and say.status == 200
        parts = [_event(event) for event in as_events(reply)] if streams else list(json.dumps(reply))
        first, rest = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        if say.raw is not None:
            first, rest = json.dumps(say.raw), []
        elif say.breaks == "quietly":
            rest = []
        elif say.breaks == "error":
            rest = [_event({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})]
        first, rest = "".join(first).encode(), "".join(rest).encode()
        self.send_response(say.status)
        self.send_header("content-type", "text/event-stream" if streams else "application/json")
        for name, value in {"content-length": len(first) + len(rest), **say.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(first)
        self.wfile.flush()
        say.midway()
        self.close_connection |= say.breaks == "midway"
        self.wfile.write(b"" if say.breaks == "midway" else rest)


def _calls(say, request):
    """Each call's id, tool and arguments. Codex offers some models its shell inside a JavaScript tool."""
    calls = [("probe", probe) for probe in say.probes]
    if say.shell and request.path == "/v1/messages":
        calls.append(("Bash", {"command": say.shell}))
    elif say.shell and '"name": "exec"' in json.dumps(request.body):
        calls.append(("exec", f"text(await tools.exec_command({json.dumps({'cmd': say.shell})}))"))
    elif say.shell:
        calls.append(("exec_command", {"cmd": say.shell}))
    return [(f"call_{len(request.tool_results)}_{n}", *call) for n, call in enumerate(calls)]


def _arguments(given):
    return given if isinstance(given, str) else json.dumps(given)


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


def _chat(say, calls, model):
    tools = [
        {"id": id, "type": "function", "function": {"name": name, "arguments": _arguments(given)}}
        for id, name, given in calls
    ]
    words = {"content": None, "refusal": say.text} if say.refuses else {"content": say.text or None}
    message = {"role": "assistant", **words} | ({"tool_calls": tools} if tools else {})
    reason = "length" if say.cut_off else "tool_calls" if tools else "stop"
    return {
        "id": "chat",
        "object": "chat.completion",
        "created": 1790000000,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 1100},
    }


def _chat_events(reply):
    [choice], chunk = reply["choices"], reply | {"object": "chat.completion.chunk", "usage": None}
    return [
        chunk | {"choices": [{"index": 0, "delta": choice["message"]}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
        chunk | {"choices": [], "usage": reply["usage"]},
        "[DONE]",
    ]


def _responses(say, calls, model):
    text = {"type": "output_text", "text": say.text, "annotations": []}
    content = [{"type": "refusal", "refusal": say.text} if say.refuses else text]
    output = [
        {"type": "custom_tool_call", "call_id": id, "name": name, "input": given}
        if name == "exec"
        else {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name, "arguments": _arguments(given)}
        for id, name, given in calls
    ] or [{"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": content}]
    return {
        "id": "resp",
        "object": "response",
        "created_at": 1790000000,
        "status": "incomplete" if say.cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if say.cut_off else None,
        "model": model,
        "output": output,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": 1100},
    }


def _responses_events(reply):
    return [
        {"type": "response.created", "response": reply | {"output": [], "usage": None, "incomplete_details": None}},
        *({"type": "response.output_item.done", "item": item} for item in reply["output"]),
        {"type": f"response.{reply['status']}", "response": reply},
    ]


def _anthropic(say, calls, model):
    content = [{"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in calls]
    usual = "tool_use" if content else "end_turn"
    return {
        "id": "msg",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content or [{"type": "text", "text": say.text}],
        "stop_reason": "max_tokens" if say.cut_off else "refusal" if say.refuses else usual,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _anthropic_events(message):
    opening = {"content": [], "stop_reason": None, "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 1}}
    events = [{"type": "message_start", "message": message | opening}]
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    usage = {"output_tokens": OUTPUT_TOKENS}
    ending = {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


_FORMS = {
    "/v1/chat/completions": (_chat, _chat_events),
    "/v1/responses": (_responses, _responses_events),
    "/v1/messages": (_anthropic, _anthropic_events),
}
