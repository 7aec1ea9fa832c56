import json
import socket
import threading
from pathlib import Path

import pytest

from misstep import BadInput
from misstep.predictors.servers import find_server

from support.cli import means, misstep, read_lines, refusal, report, saved
from support.server import Say

KEY = "sk-dummy-0123456789abcdef"


def run(suite, server, *options, model="openai:local", **expectations):
    return misstep("run", suite, "-p", model, "--base-url", server.url, *options, **expectations)


def knows_the_keys(suite):
    """A script that replies perfectly, recognising each task by its first question."""
    replies = {}
    for task, key in zip(read_lines(suite / "tasks.jsonl"), read_lines(suite / "keys.jsonl"), strict=True):
        entries = [{"id": id, "answer": truth["answer"], "confidence": 1} for id, truth in key["test_answers"].items()]
        replies["Q01: {a} - {b}\n".format(**task["test_questions"][0])] = json.dumps({"predictions": entries})
    return lambda request: Say(next(f"So:\n```json\n{r}\n```" for q, r in replies.items() if q in request.prompt))


@pytest.mark.parametrize(
    ("model", "path", "limit", "dollars_a_call"),
    [
        ("openai:gpt-4o", "/v1/chat/completions", "max_tokens", 0.0035),
        ("openai-responses:gpt-4o", "/v1/responses", "max_output_tokens", 0.0035),
        ("anthropic:claude-haiku-4-5", "/v1/messages", "max_tokens", 0.0015),
    ],
)
def test_a_model_probes_answers_and_is_billed(hard_suite, server, model, path, limit, dollars_a_call):
    answer = knows_the_keys(hard_suite)
    probes = [{"a": 5, "b": 1}, *[{"a": 502, "b": 178}] * 3]
    server.script = lambda request: answer(request) if request.probe_results else Say(probes=probes)
    keys = {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY}
    run(hard_suite, server, "--probes", 2, "--temperature", 0.5, "--max-tokens", 900, model=model, env=keys)

    [scores] = report()
    assert (scores["predictor"], scores["privileged"], scores["probes"], scores["done"]) == (model, False, 2, 6)
    assert (means(scores)["error_accuracy"], means(scores)["probes_used"]) == (1, 2)
    assert scores["cost"] == pytest.approx(12 * dollars_a_call)
    assert scores["settings"].items() >= {"temperature": 0.5, "max_tokens": 900}.items()
    last = server.requests[-1]
    assert (last.path, last.body["temperature"], last.body[limit]) == (path, 0.5, 900)
    assert KEY in last.headers.get("authorization", last.headers.get("x-api-key"))
    assert [result.get("remaining", "refused") for result in last.probe_results] == ["refused", 1, 0, "refused"]
    assert {reply["prompt"] for reply in saved("replies")} == {request.prompt for request in server.requests}
    assert all(reply["reply"].startswith("So:\n```json") for reply in saved("replies"))


def test_defaults_offer_no_tool_and_invent_no_price(hard_suite, server):
    table = run(hard_suite, server).stdout
    assert not {"tools", "temperature", "max_tokens"} & server.requests[0].body.keys()
    [scores] = report()
    assert (scores["cost"], scores["invalid"], scores["done"], means(scores)["brier"]) == (None, 6, 6, 1)
    assert "unknown" in table
    misstep("export", "prompts", hard_suite, "--out", "prompts.jsonl")
    assert {line["prompt"] for line in read_lines("prompts.jsonl")} == {request.prompt for request in server.requests}


def test_anthropic_by_default_leaves_room_to_reason(hard_suite, server):
    server.script = knows_the_keys(hard_suite)
    run(hard_suite, server, model="anthropic:claude-haiku-4-5")
    assert server.requests[0].body["max_tokens"] >= 16_000
    assert means(report()[0])["error_accuracy"] == 1


def test_a_reasoning_model_gets_its_own_limit_and_no_temperature_is_pretended(hard_suite, server):
    stopped = run(hard_suite, server, "--temperature", 0, model="openai:o3", status=1)
    assert "takes no temperature" in stopped.stderr
    assert not server.requests
    run(hard_suite, server, "--max-tokens", 900, model="openai:o3")
    assert server.requests[0].body["max_completion_tokens"] == 900


def test_a_model_that_only_probes_is_stopped_and_scored(hard_suite, server):
    server.script = lambda request: Say(probes=["{not json", "[1]", {"self": 1}])
    run(hard_suite, server, "--probes", 1)
    assert len(server.requests) == 6 * 7
    assert server.requests[-1].body["tool_choice"] == "none"
    assert (report()[0]["invalid"], means(report()[0])["probes_used"]) == (6, 0)


def test_a_reply_that_is_cut_off_is_counted_as_such(hard_suite, server):
    server.script = lambda request: Say("" if len(server.requests) % 2 else "Let me \ud800think", cut_off=True)
    assert "6 cut off by the token limit" in run(hard_suite, server).stdout


def test_a_model_answers_programming_tasks(small_suite, server):
    server.script = lambda request: Say('Here:\n```c\n#include <stdio.h>\nint main(void) { puts("0"); return 0; }\n```')
    run(small_suite, server)
    assert means(report()[0])["error_accuracy"] == pytest.approx(2 / 6)


def test_concurrency_is_reached_and_not_passed(hard_suite, server):
    together, active, most = threading.Barrier(3, timeout=30), [], []

    def script(request):
        active.append(request)
        together.wait()
        most.append(len(active))
        together.wait()
        active.pop()
        return Say("no")

    server.script = script
    run(hard_suite, server, "--concurrency", 3)
    assert max(most) == 3


def test_a_failing_server_is_never_a_score_and_resuming_asks_only_for_the_rest(hard_suite, server):
    answer = knows_the_keys(hard_suite)
    server.script = lambda request: answer(request) if len(server.requests) <= 2 else Say("overloaded", status=503)
    stopped = run(hard_suite, server, "--concurrency", 1, status=1)
    assert "overloaded" in stopped.stderr
    assert "only 2 of 6 tasks are done" in stopped.stdout
    assert (report()[0]["done"], report()[0]["invalid"], means(report()[0])["error_accuracy"]) == (2, 0, 1)

    server.requests.clear()
    server.script = lambda request: Say("slow down", status=429) if len(server.requests) == 1 else answer(request)
    run(hard_suite, server, "--concurrency", 2)
    assert (len(server.requests), report()[0]["done"]) == (5, 6)


@pytest.mark.parametrize(("status", "advice"), [(401, "Check OPENAI_API_KEY"), (404, "has no model local")])
def test_a_wrong_key_or_model_stops_at_once_and_shows_no_key(hard_suite, server, status, advice):
    server.script = lambda request: Say(f"\x1b[2J no such {KEY}", status=status)
    stopped = run(hard_suite, server, "--concurrency", 1, env={"OPENAI_API_KEY": KEY + "\n"}, status=1)
    assert advice in stopped.stderr
    assert len(server.requests) == 1
    assert KEY not in stopped.stderr
    assert "\x1b" not in stopped.stderr
    assert report()[0]["metrics"]["error_accuracy"] == {"mean": None, "se": None, "low": None, "high": None}


def test_a_key_that_the_server_echoes_is_not_saved(hard_suite, server):
    server.script = lambda request: Say(probes=[{"a": KEY}]) if not request.probe_results else Say(f"It is {KEY}.")
    run(hard_suite, server, "--probes", 1, env={"MISSTEP_API_KEY": KEY})
    assert saved("replies")[0]["reply"] == "It is [key]."
    assert not any(KEY in path.read_text() for path in Path("runs").rglob("*.json*"))


def test_a_task_too_large_for_the_model_does_not_hold_up_the_rest(hard_suite, server):
    too_long = Say("maximum context length exceeded", status=400, error_code="context_length_exceeded")
    server.script = lambda request: too_long if len(server.requests) <= 11 else Say("no")
    stopped = run(hard_suite, server, "--repeats", 3, "--concurrency", 1, status=1)
    assert "does not fit" in stopped.stderr
    assert len(saved("replies")) == 7


def test_a_server_that_is_not_running_is_named(hard_suite):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        assert "cannot be reached" in misstep("run", hard_suite, "-p", "openai:m", "--base-url", url, status=1).stderr


def test_a_missing_key_stops_the_whole_grid_before_it_starts(hard_suite):
    assert "ANTHROPIC_API_KEY" in refusal("run", hard_suite, "-p", "correct", "-p", "anthropic:claude-haiku-4-5")
    assert not Path("runs").exists()


def test_which_key_each_server_would_get(monkeypatch):
    """Only addresses are read here; nothing is contacted."""
    monkeypatch.setenv("OPENAI_API_KEY", "vendor")
    elsewhere = "https://api.openai.com.example/v1"
    keys = [
        find_server("openai", url).key for url in (None, "http://localhost:1/v1", elsewhere, "http://api.openai.com")
    ]
    assert keys == ["vendor", "vendor", "", ""]
    monkeypatch.setenv("OPENAI_BASE_URL", elsewhere)
    assert (find_server("openai", None).url, find_server("openai", None).key) == (elsewhere, "vendor")
    monkeypatch.setenv("MISSTEP_API_KEY", "other")
    assert [find_server("openai", url).key for url in (elsewhere, "https://api.openai.com/v1")] == ["other", "vendor"]
    for url in "localhost:8080", "http://me:secret@localhost/v1", "http://localhost/v1?key=secret", "http://[":
        with pytest.raises(BadInput, match="--base-url") as refused:
            find_server("openai", url)
        assert "secret" not in str(refused.value)
