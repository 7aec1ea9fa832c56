"""An agent's calls to its model, from a real sandbox to a scripted server."""

import json
import threading
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import misstep as api
from misstep.predictors.gateway import policy
from misstep.predictors.gateway.tally import Tally
from misstep.predictors.servers import Endpoint, Server

from support.agents import KEY, everything_in, perfect_submission, python_agent
from support.cli import read_lines, report, saved
from support.server import Say

CHAT, RESPONSES, MESSAGES = "/v1/chat/completions", "/v1/responses", "/v1/messages"
GPT, CLAUDE = "openai:gpt-4o", "anthropic:claude-haiku-4-5"
A_GPT_CALL = 0.0035


@pytest.fixture
def play(can_isolate, one_task, server, monkeypatch):
    """Runs an agent that has first left a perfect answer, and gives its saved reply."""
    monkeypatch.setenv("MISSTEP_API_KEY", KEY)

    def play(source, model=GPT, **options):
        _, predictor, _, mount = python_agent(f"submit({perfect_submission(one_task)!r})\n{source}")
        [scores] = api.run(one_task, predictor, mounts=[mount], agent_model=model, base_url=server.url, **options)
        return read_lines(scores.folder / "replies.jsonl")[0]

    return play


@pytest.mark.parametrize(
    ("model", "path", "dollars"), [(GPT, CHAT, A_GPT_CALL), (GPT, RESPONSES, A_GPT_CALL), (CLAUDE, MESSAGES, 0.0015)]
)
def test_calls_get_the_real_key_and_are_metered_and_the_agent_never_sees_it(play, server, model, path, dollars):
    server.script = lambda request: Say(f"Your key is {KEY}.", status=400 if len(server.requests) == 1 else 200)
    headers = {"authorization": "Bearer mine", "x-forward-to": "elsewhere"}
    source = f"tell(said=[ask({path!r}, headers={headers}, stream=s) for s in (False, False, True)], **os.environ)"
    reply = play(source, model)
    assert [(status, "[key]" in text) for status, text in reply["transcript"][0]["said"]] == [
        (400, True),
        (200, True),
        (200, True),
    ]
    assert KEY not in everything_in("runs")
    for request in server.requests:
        assert request.headers.get("x-api-key") == KEY or request.headers["authorization"] == f"Bearer {KEY}"
        assert not any(value in ("Bearer mine", "elsewhere") for value in request.headers.values())
    assert (reply["input_tokens"], reply["output_tokens"], reply["cost"]) == (2000, 200, pytest.approx(2 * dollars))


def test_only_the_expected_api_model_and_tools_are_forwarded(play, server):
    link = [{"role": "user", "content": [{"type": "input_image", "image_url": server.url}]}]
    attempts = [
        {"model": "gpt-5.5"},
        {"path": "/v1/files"},
        {"path": MESSAGES},
        {"path": "/v1/responses/../files"},
        {"path": server.url + "/responses"},
        {"method": "GET"},
        {"tools": [{"type": "web_search"}]},
        {"tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]},
        {"path": RESPONSES, "input": [{"type": "additional_tools", "tools": [{"type": "code_interpreter"}]}]},
        {"path": RESPONSES, "input": link},
        {"path": RESPONSES, "previous_response_id": "another-task"},
        {"web_search_options": {}},
        {"Model": "gpt-5.5"},
    ]
    reply = play(f"tell(statuses=[ask(**fields)[0] for fields in {attempts}], usual=ask()[0])")
    assert reply["transcript"] == [{"statuses": [400] * len(attempts), "usual": 200}]
    assert (len(server.requests), len(reply["agent"]["refused_requests"])) == (1, len(attempts))


def test_nonsense_on_the_port_harms_nothing(play):
    reply = play("""
import socket
for junk in b"\\0" * 99, b"POST", b"HEAD / HTTP/1.1\\r\\nhost: x\\r\\n\\r\\n", b"GET /\\xff HTTP/1.1\\r\\n" * 9999:
    with socket.create_connection(("127.0.0.1", 7480)) as port:
        port.send(junk)
try:
    huge = ask(padding="x" * 40_000_000)[0]
except OSError:
    huge = 413
tell(huge=huge, usual=ask()[0])
""")
    assert reply["transcript"] == [{"huge": 413, "usual": 200}]


@pytest.mark.slow
def test_a_reply_streams_and_a_call_cut_off_by_the_time_limit_has_a_cost(play, server):
    over = threading.Event()
    server.script = lambda request: Say("x" * 3000, midway=lambda: len(server.requests) > 1 and over.wait(60))
    reply = play(
        f"ask({MESSAGES!r}); r = send({MESSAGES!r}, stream=True); tell(first=r.readline().decode()); r.read()",
        CLAUDE,
        time_limit=3,
    )
    over.set()
    assert reply["transcript"] == [{"first": "event: message_start\n"}]
    assert (reply["stop_reason"], reply["agent"]["estimated_calls"]) == ("time_limit", 1)
    assert reply["cost"] == pytest.approx(0.0015 + 0.001 + 1000 * 5e-6)
    assert report()[0]["metrics"]["error_accuracy"]["mean"] == 1


@pytest.mark.slow
def test_passing_trouble_is_retried_unseen_and_takes_none_of_the_agents_time(play, server, capsys):
    troubles = [Say("slow down", status=429, headers={"retry-after": "3"}), Say(status=529), Say(breaks="before")]
    asked_at = []
    server.script = lambda request: (asked_at.append(time.monotonic()), troubles.pop(0) if troubles else Say("Hi"))[1]
    reply = play("tell(status=ask(stream=True)[0])", time_limit=2.9)
    assert (reply["transcript"], reply["stop_reason"]) == ([{"status": 200}], "stop")
    assert (len(asked_at), reply["cost"]) == (4, pytest.approx(A_GPT_CALL))
    assert asked_at[1] - asked_at[0] >= 3
    assert "is busy (HTTP 429: slow down); retry 1 of 8 in 3.0 s" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("say", "cause", "calls"),
    [
        (Say(f"bad key {KEY}", status=401), "Check MISSTEP_API_KEY", 1),
        (Say("none such", status=400, error_code="model_not_found"), "has no model gpt-4o", 1),
        (Say("pay up", status=429, error_code="insufficient_quota"), "credit", 1),
        (Say("overloaded", status=529), "overloaded", 9),
        (Say("Hi", breaks="midway"), "gave no reply", 1),
        (Say("Hi", breaks="quietly"), "cut short", 1),
        (Say("no such setting", status=400), "no such setting", 1),
    ],
)
def test_a_failing_server_is_never_a_score_even_with_an_answer_left(play, server, say, cause, calls):
    server.script = lambda request: say
    with pytest.raises(api.IncompleteRuns, match=cause) as stopped:
        play("ask(stream=True)")
    assert (len(server.requests), saved("replies")) == (calls, [])
    assert KEY not in str(stopped.value)


@pytest.mark.parametrize(("answers", "cause"), [(0, "answered no call"), (1, "kept the agent waiting")])
@pytest.mark.slow
def test_a_server_that_falls_silent_is_not_the_agents_fault(play, server, answers, cause):
    over = threading.Event()
    server.script = lambda request: (len(server.requests) > answers and over.wait(60), Say())[1]
    with pytest.raises(api.IncompleteRuns, match=cause):
        play("ask(); ask(stream=True)", time_limit=4)
    over.set()


def test_the_limit_on_cost_stops_an_agent_and_remembers_what_it_spent(play, server):
    for limit, calls in (0.01, 3), (0.01, 3), (0.02, 6):
        with pytest.raises(api.IncompleteRuns, match="Raise it to go on"):
            play("for _ in range(4): ask(stream=True)", max_cost=limit)
        assert (len(server.requests), saved("replies")) == (calls, [])
    assert play("for _ in range(4): ask(stream=True)", max_cost=1)["cost"] == pytest.approx(4 * A_GPT_CALL)
    assert len(read_lines(*Path("runs").glob("*/charges.jsonl"))) == 10


def test_an_agent_with_no_model_is_told_so_and_not_scored(play, server):
    with pytest.raises(api.IncompleteRuns, match="--agent-model"):
        play("os.remove('submission.json'); ask()", model=None)
    assert not server.requests


NAMES = st.sampled_from(["type", "tools", "usage", "message", "response", "choices", "delta", "error", "input_tokens"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3) | st.sampled_from(["message_stop", "function", "web_search"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)
ENDPOINT = Endpoint("openai", "gpt-4o", Server("http://localhost", False, "", ""))


@given(JSON, st.lists(st.sampled_from(["input", "content", 0]), max_size=4))
def test_a_vendor_side_tool_is_refused_wherever_it_hides(beside, way_down):
    part = {"beside": beside, "tools": [{"type": "function"}, {"type": "web_fetch_20250910"}]}
    for step in way_down:
        part = {step: part} if step else [beside, part]
    with pytest.raises(policy.Refused):
        policy.admit(ENDPOINT, "POST", RESPONSES, json.dumps({"model": "gpt-4o", "input": part}).encode())


@given(st.sampled_from([CHAT, RESPONSES, MESSAGES]), st.lists(JSON, max_size=4))
def test_whatever_a_server_streams_a_call_is_never_a_credit(path, events):
    tally = Tally(path, 300)
    tally.read_lines("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())
    assert (tally.bill(ENDPOINT.tariff).cost or 0) >= 0
