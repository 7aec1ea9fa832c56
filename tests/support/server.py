"""A scripted model on loopback, which speaks OpenAI's two APIs and Anthropic's."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100


@dataclass
class Say:
    """Text, or calls of `probe`, or with `status` an error."""

    text: str = ""
    probes: list = field(default_factory=list)
    status: int = 200
    cut_off: bool = False
    error_code: str | None = None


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
    def probe_results(self):
        results = []
        for message in self._messages:
            if message.get("role") == "tool" or message.get("type") == "function_call_output":
                results.append(message.get("content") or message["output"])
            elif isinstance(message.get("content"), list):
                results += [part["content"] for part in message["content"] if part["type"] == "tool_result"]
        return [json.loads(result if isinstance(result, str) else result[0]["text"]) for result in results]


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
        calls = {f"call_{len(request.probe_results)}_{n}": probe for n, probe in enumerate(say.probes)}
        if say.status != 200:
            reply = {"type": "error", "error": {"type": "error", "message": say.text, "code": say.error_code}}
        else:
            reply = _FORMS[request.path](say, calls, body["model"])
        streams = body.get("stream") and say.status == 200
        data = (_anthropic_events(reply) if streams else json.dumps(reply)).encode()
        self.send_response(say.status)
        self.send_header("content-type", "text/event-stream" if streams else "application/json")
        self.send_header("content-length", str(len(data)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data)


def _arguments(probe):
    return probe if isinstance(probe, str) else json.dumps(probe)


def _chat(say, calls, model):
    tools = [
        {"id": id, "type": "function", "function": {"name": "probe", "arguments": _arguments(probe)}}
        for id, probe in calls.items()
    ]
    message = {"role": "assistant", "content": say.text or None} | ({"tool_calls": tools} if tools else {})
    reason = "length" if say.cut_off else "tool_calls" if tools else "stop"
    return {
        "id": "chat",
        "object": "chat.completion",
        "created": 1790000000,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 1100},
    }


def _responses(say, calls, model):
    text = {"type": "output_text", "text": say.text, "annotations": []}
    output = [
        {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": "probe", "arguments": _arguments(probe)}
        for id, probe in calls.items()
    ] or [{"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": [text]}]
    return {
        "id": "resp",
        "object": "response",
        "created_at": 1790000000,
        "status": "completed",
        "model": model,
        "output": output,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": 1100},
    }


def _anthropic(say, calls, model):
    content = [{"type": "tool_use", "id": id, "name": "probe", "input": probe} for id, probe in calls.items()]
    return {
        "id": "msg",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content or [{"type": "text", "text": say.text}],
        "stop_reason": "max_tokens" if say.cut_off else "tool_use" if content else "end_turn",
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _anthropic_events(message):
    events = [{"type": "message_start", "message": message | {"content": [], "stop_reason": None}}]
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
    ending = {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    events += [ending, {"type": "message_stop"}]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


_FORMS = {"/v1/chat/completions": _chat, "/v1/responses": _responses, "/v1/messages": _anthropic}
