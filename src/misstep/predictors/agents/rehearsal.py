"""Tries a harness on a scripted model, for nothing, before any task is paid for.

A harness whose shell tool is broken still exits with 0, and its model would be blamed for the empty answer.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import anyio
import httpx2

from misstep.core.errors import Unfinished
from misstep.core.machine import Machine
from misstep.core.predictor import Brief
from misstep.core.progress import Progress
from misstep.core.records import Identified, JsonObject
from misstep.core.spending import Budget, Meter
from misstep.predictors.agents.episode import Episode
from misstep.predictors.agents.harnesses import Harness, Launch
from misstep.predictors.gateway.relay import Upstream
from misstep.predictors.servers import Endpoint, Server
from misstep.sandbox.bubblewrap import World
from misstep.sandbox.cell import open_cell

_SECONDS = 120
_CALL = "call_rehearsal"
_COMMAND = "echo $((6 * 7)) > /workspace/answer.txt"
_SHELL_CALLS: dict[str, JsonObject] = {
    "exec": {"type": "custom_tool_call", "input": f"text(await tools.exec_command({json.dumps({'cmd': _COMMAND})}))"},
    "exec_command": {"type": "function_call", "arguments": json.dumps({"cmd": _COMMAND})},
    "shell_command": {"type": "function_call", "arguments": json.dumps({"command": _COMMAND})},
}


async def output_of(launch: Launch) -> str:
    """What a short command prints in a sandbox. Nothing of a vendor's is ever run outside one."""
    async with open_cell(World(launch.environment, mounts=launch.mounts), launch.command) as cell:
        with anyio.move_on_after(_SECONDS):
            if await cell.wait() == 0:
                return cell.stdout.text().strip()
        raise Unfinished(f"{Path(launch.command[0]).name} does not run ({cell.stderr.text().strip()[-300:]}).")


async def version_of(harness: Harness) -> str:
    said = await output_of(harness.launch(["--version"], {}))
    return version[0] if (version := re.search(r"\d+\.\d+[\w.+-]*", said)) else said[:40]


async def rehearse(harness: Harness, model: str, launch: Launch, private: Sequence[Path] = ()) -> None:
    nobody_pays = Meter(Budget(), Progress("", 0, Machine(progress=False)), lambda _: None)
    endpoint = Endpoint(harness.provider, model, Server("http://localhost", False, "", ""))
    upstream = Upstream(endpoint, nobody_pays, httpx2.MockTransport(_scripted_model))
    episode = Episode(Brief(Identified(id="rehearsal"), lambda: "Run one command."), _SECONDS, upstream)
    async with upstream.client:
        await episode.play(launch, private)
    if (episode.left.reply or "").strip() == "42" and not episode.status:
        return
    if episode.refusals and episode.relay and not episode.relay.answered:
        problem = f"made a call that the gateway refuses ({episode.refusals[0]}). Give the model's full name, or use"
    else:
        problem = f"cannot run shell commands in the sandbox ({episode.last_words}). Use"
    raise Unfinished(f"{harness.title} {problem} the tested version: {harness.install_command}")


def _scripted_model(request: httpx2.Request) -> httpx2.Response:
    sent = request.content.decode()
    script = _anthropic_events if "/messages" in request.url.path else _openai_events
    events = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in script(sent, _CALL in sent))
    return httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=events)


def _anthropic_events(sent: str, is_done: bool) -> Iterator[JsonObject]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg", "type": "message", "role": "assistant", "model": json.loads(sent)["model"], "content": []}
    block: JsonObject = {"type": "tool_use", "id": _CALL, "name": "Bash", "input": {}}
    delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": _COMMAND})}
    if is_done:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "end_turn" if is_done else "tool_use"}, "usage": usage}
    yield {"type": "message_stop"}


def _openai_events(sent: str, is_done: bool) -> Iterator[JsonObject]:
    # Codex offers each model the shell in the form that it was trained on.
    tool = next((name for name in _SHELL_CALLS if f'"name":"{name}"' in sent), None)
    item: JsonObject = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if tool and not is_done:
        item = {"call_id": _CALL, "name": tool, **_SHELL_CALLS[tool]}
    yield {"type": "response.created", "response": {"id": "resp"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "resp"}}
