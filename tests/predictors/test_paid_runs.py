"""Money is counted and limited, and a server's trouble is retried or named, but never scored."""

import math
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import misstep as api
from misstep.predictors import retries
from misstep.predictors.failures import CallFailed

from support.agents import KEY, everything_in
from support.cli import misstep, read_lines, refusal, report, saved
from support.server import Say

A_CALL = 0.0035
APIS = ["openai:gpt-4o", "openai-responses:gpt-4o", "anthropic:claude-haiku-4-5"]


@pytest.fixture
def run(hard_suite, server):
    return lambda predictors=APIS[0], **options: api.run(hard_suite, predictors, base_url=server.url, **options)


def test_a_dry_run_shows_the_prompt_calls_and_cost_and_needs_no_key(hard_suite):
    models = "-p", APIS[0], "-p", "openai:unheard-of", "-p", "codex:gpt-5.5", "-p", "correct"
    said = misstep("run", hard_suite, *models, "--probes", "0,3", "--dry-run", env={"MISSTEP_AGENTS": "none"}).stdout
    assert not Path("runs").exists()
    api.export_prompts(hard_suite, "prompts.jsonl")
    assert read_lines("prompts.jsonl")[0]["prompt"] in said
    assert "openai:gpt-4o on subtraction-hard: 6 tasks to do, 6 calls, about $0.2" in said
    assert "openai:gpt-4o on subtraction-hard, 3 probes: 6 tasks to do, 24 calls, about $" in said
    assert "6 calls, cost unknown (Give it in dollars a million tokens: --price unheard-of=IN,OUT)" in said
    assert "codex:gpt-5.5 on subtraction-hard: 6 tasks to do, 90 calls, about $" in said
    assert "correct on subtraction-hard: 6 tasks to do, 0 calls, free" in said
    assert said.endswith("and more that is unknown. Nothing was sent.\n")


@pytest.mark.slow
def test_the_limit_covers_the_grid_and_earlier_spending_and_can_be_raised(hard_suite, server):
    grid = "run", hard_suite, "-p", APIS[0], "-p", APIS[1], "-p", "correct", "--base-url", server.url
    for _ in range(2):
        assert "$0.0280 is spent, and --max-cost 0.03" in misstep(*grid, "--max-cost", 0.03, status=1).stderr
        assert len(server.requests) == 8
    assert {run["predictor"]: run["done"] for run in report()} == {APIS[0]: 6, APIS[1]: 2, "correct": 6}
    left = api.dry_run(hard_suite, APIS[:2], base_url=server.url)
    assert [(run.calls, run.cost) for run in left] == [(0, 0), (4, pytest.approx(4 * A_CALL))]
    misstep(*grid, "--max-cost", 12 * A_CALL)
    assert len(server.requests) == 12


@pytest.mark.parametrize("limit", [0, 0.001, 0.007, 0.05, 0.1])
def test_many_tasks_at_once_pass_the_limit_by_one_call_at_most(run, server, limit):
    server.script = lambda request: Say("no") if request.probe_results else Say(probes=[{"a": 502, "b": 178}])
    with pytest.raises(api.IncompleteRuns, match="--max-cost"):
        run(max_cost=limit, concurrency=64, repeats=20, probes=1)
    assert limit - 2 * A_CALL < len(server.requests) * A_CALL <= max(limit, A_CALL * bool(limit))


def test_an_unknown_price_cannot_be_limited_and_can_be_supplied_afterwards(hard_suite, server, run):
    command = "run", hard_suite, "-p", "openai:local", "--base-url", server.url
    assert "--price local=IN,OUT" in refusal(*command, "--max-cost", 1)
    assert run("openai:local")[0].cost is None
    misstep(*command, "--price", "local=2,10", "--max-cost", 1)
    assert (report()[0]["cost"], len(server.requests)) == (pytest.approx(6 * 0.003), 6)
    assert run("openai:local", price=(0, 0))[0].cost == 0


def test_a_server_that_reports_no_tokens_cannot_slip_past_the_limit(run, server):
    server.script = lambda request: Say("no", has_usage=False)
    with pytest.raises(api.IncompleteRuns, match="does not report its tokens"):
        run(max_cost=100)
    assert (len(server.requests), report()[0]["cost"]) == (1, None)


@pytest.mark.parametrize(
    ("predictors", "options", "advice"),
    [
        (APIS, {"price": (1, 2)}, "needs one model"),
        (APIS, {"price": {"gpt4o": (1, 2)}}, "not among the models"),
        (APIS[0], {"price": (1,)}, "IN,OUT"),
        (APIS[0], {"price": (1, -2)}, "IN,OUT"),
        (APIS[0], {"max_cost": math.nan}, "0 or more"),
        (APIS[0], {"effort": "huge"}, "--effort must be"),
        ("py:json:dumps", {"max_cost": 1}, "cannot see"),
    ],
)
def test_money_options_that_cannot_work_are_refused(run, predictors, options, advice):
    with pytest.raises(api.BadInput, match=advice):
        run(predictors, **options)


@pytest.mark.parametrize("model", APIS)
@pytest.mark.slow
def test_limits_overload_and_dropped_connections_are_retried_visibly(run, server, model, capsys):
    troubles = [Say(f"wait, {KEY}", status=429), Say(status=529), Say(breaks="before"), None, Say(breaks="midway")]
    server.script = lambda request: (troubles and troubles.pop(0)) or Say("no")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MISSTEP_API_KEY", KEY)
        [scores] = run(model, concurrency=1)
    assert (scores.done, len(server.requests)) == (6, 10)
    assert {reply["reply"] for reply in saved("replies")} == {"no"}
    assert "is busy (HTTP 429: wait, [key]); retry 1 of 8" in capsys.readouterr().err


@pytest.mark.parametrize("model", APIS)
def test_half_a_reply_or_one_of_the_wrong_shape_is_never_a_score(hard_suite, server, model, monkeypatch):
    monkeypatch.setattr(retries, "RETRIES", 0)
    for say in Say("half", breaks="quietly"), Say("half", breaks="error"), Say(raw={}), Say(raw=[1]), Say(status=302):
        server.script = lambda request, say=say: say
        with pytest.raises(api.IncompleteRuns, match="gave no reply"):
            api.run(hard_suite, model, base_url=server.url)
    assert saved("replies") == []


def test_a_call_waits_as_long_as_the_server_asks_but_not_for_ever(run, server):
    asked_at = []

    def script(request):
        asked_at.append(time.monotonic())
        return Say(status=429, headers={"retry-after": "1"}) if len(asked_at) == 1 else Say("no")

    server.script = script
    run(concurrency=1)
    assert asked_at[1] - asked_at[0] >= 1
    server.script = lambda request: Say("come back tomorrow", status=429, headers={"retry-after": "86400"})
    with pytest.raises(api.IncompleteRuns, match="a wait of 1,440 minutes"):
        run(concurrency=1, repeats=2)
    assert len(server.requests) == 8


@given(st.text(max_size=12) | st.integers(0, 10**14).map(str) | st.just("Mon, 99 Jan 99999 25:00:00 GMT"))
def test_any_retry_after_is_a_wait_or_is_ignored(value):
    wait = CallFailed.from_reply(429, None, {"retry-after": value}).retry_after
    assert wait is None or 0 <= wait < math.inf


def test_retry_after_can_be_a_date():
    in_an_hour = formatdate(time.time() + 3600, usegmt=True)
    assert 3000 < CallFailed.from_reply(503, "", {"retry-after": in_an_hour}).retry_after <= 3600


@pytest.mark.parametrize("model", APIS)
def test_refusals_and_cut_off_replies_are_counted_by_name(run, server, model):
    filtered = Say("flagged", status=400, error_code="content_filter")
    says = [Say("I will not.", refuses=True), filtered, *[Say("Let me", cut_off=True)] * 4]
    server.script = lambda request: says.pop()
    [scores] = run(model, concurrency=1)
    assert (scores.stop_reasons, scores.invalid) == ({"content_filter": 2, "length": 4}, 6)


@pytest.mark.parametrize(
    ("model", "field", "sent"),
    [
        ("openai:local", "reasoning_effort", "low"),
        ("openai-responses:gpt-5.5", "reasoning", {"effort": "low"}),
        ("anthropic:claude-sonnet-5", "output_config", {"effort": "low"}),
    ],
)
def test_effort_reaches_a_chat_model_and_makes_its_own_run(run, server, model, field, sent):
    assert run(model, effort="low")[0].settings["effort"] == "low"
    found = server.requests[0].body[field]
    assert found == sent or found.items() >= sent.items()
    assert "effort" not in run(model)[0].settings
    assert len(server.requests) == 12


def test_a_key_in_the_users_own_code_or_address_is_not_kept(hard_suite, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    replies = iter([KEY])
    with pytest.raises(api.IncompleteRuns, match=r"KeyError: '\[key\]'"):
        api.run(hard_suite, api.OwnPredictor("leaky", lambda brief: next(replies, None) or {}[KEY]))
    assert len(saved("replies")) == 1
    assert KEY not in everything_in("runs")
    with pytest.raises(api.BadInput, match="cannot hold a key"):
        api.run(hard_suite, APIS[0], base_url=f"{server.url}/{KEY}")
