"""The real Claude Code and Codex, at their pinned versions, against a scripted model."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from misstep.predictors.agents.harnesses import HARNESSES

from support.agents import KEY, built, everything_in, perfect_submission
from support.cli import means, misstep, report, saved
from support.server import Say

BOTH = ["claude-code:claude-sonnet-5", "codex:gpt-6.3-astra"]


@pytest.fixture
def run(can_isolate, server):
    def run(suite, predictor, *options, env=None, **expectations):
        env = {"MISSTEP_AGENTS": str(built("agents")), "MISSTEP_API_KEY": KEY} | (env or {})
        return misstep("run", suite, "-p", predictor, "--base-url", server.url, *options, env=env, **expectations)

    return run


def commands(*lines):
    """A model that runs these commands in turn, and then stops."""
    return lambda request: Say(shell=lines[n]) if (n := len(request.tool_results)) < len(lines) else Say("Done.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("predictor", "options", "effort", "cost"),
    [
        (BOTH[0], [], "high", 0.009),
        (BOTH[1], [], "high", 0.036),
        ("codex:local", ["--effort", "low", "--price", "1,10"], "low", 0.006),
    ],
)
def test_a_harness_probes_and_submits_through_the_gateway(run, one_task, server, predictor, options, effort, cost):
    work = commands("env; probe 502 178", f"echo {shlex.quote(perfect_submission(one_task))} > submission.json")
    server.script = lambda request: Say("slow down", status=429) if len(server.requests) == 2 else work(request)
    run(one_task, predictor, "--probes", 2, *options)

    [scores], [reply] = report(), saved("replies")
    assert (means(scores)["error_accuracy"], means(scores)["probes_used"]) == (1, 1)
    assert scores["cost"] == pytest.approx(cost)
    pinned = HARNESSES[predictor.partition(":")[0]].package.rpartition("@")[2]
    assert scores["settings"].items() >= {"harness_version": pinned, "effort": effort}.items()
    assert (reply["agent"]["efforts_sent"], reply["agent"]["refused_requests"]) == ([effort], [])
    seen = server.requests[-1].tool_results[0]
    assert re.search(rf"student_answer\W+{reply['probes'][0]['student_answer']}\b", seen)
    assert "probe 502 178" in json.dumps(reply["transcript"])
    assert "What the student wrote" in json.dumps(server.requests[0].body)
    assert KEY in json.dumps(server.requests[0].headers)
    assert KEY not in seen + everything_in("runs")


@pytest.mark.slow
@pytest.mark.parametrize("predictor", BOTH)
def test_a_harness_answers_programming_tasks(run, small_suite, server, predictor):
    program = '#include <stdio.h>\nint main(void) { puts("0"); return 0; }\n'
    server.script = commands(f"printf %s {shlex.quote(program)} > answer.c")
    run(small_suite, predictor)
    assert means(report()[0])["error_accuracy"] == pytest.approx(2 / 6)


@pytest.mark.slow
@pytest.mark.parametrize("predictor", BOTH)
def test_a_wrong_key_is_no_score_and_a_refusal_is_one(run, one_task, server, predictor):
    server.script = lambda request: Say("invalid key", status=401)
    assert "refused the key" in run(one_task, predictor, status=1).stderr
    assert (len(server.requests), saved("replies")) == (1, [])
    server.script = lambda request: Say("I will not.", refuses=True)
    run(one_task, predictor)
    assert (report()[0]["stop_reasons"], report()[0]["invalid"]) == ({"content_filter": 1}, 1)


@pytest.mark.slow
def test_a_harness_whose_shell_tool_is_broken_is_found_out_before_any_call(run, one_task, server):
    [package] = built("agents").glob("node_modules/@openai/codex-linux-*/vendor/*")
    copy = Path("agents", package.relative_to(built("agents")))
    (copy / "bin").mkdir(parents=True)
    shutil.copy(package / "codex-package.json", copy)
    shutil.copy(package / "bin/codex", copy / "bin")  # Without the helper program that runs its tools.
    stopped = run(one_task, BOTH[1], env={"MISSTEP_AGENTS": "agents"}, status=1)
    shutil.rmtree("agents")
    assert "Codex cannot run shell commands" in stopped.stderr
    assert (server.requests, saved("replies")) == ([], [])


@pytest.mark.slow
def test_doctor_finds_both_programs_from_their_launchers_on_the_path(can_isolate):
    path = f"{built('agents') / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}"
    said = misstep("doctor", env={"PATH": path, "HOME": str(Path.cwd()), "MISSTEP_AGENTS": ""}).stdout
    assert re.search(r"ok +agents' sandbox.*\nok +Claude Code.*shell command.*\nok +Codex.*shell command", said)


def test_a_missing_harness_comes_with_the_command_that_installs_it(can_isolate, one_task, server):
    options = "-p", "correct", "-p", BOTH[1], "--base-url", server.url
    stopped = misstep("run", one_task, *options, env={"MISSTEP_AGENTS": "nowhere"}, status=1)
    assert "npm install --prefix nowhere --ignore-scripts @openai/codex@" in stopped.stderr
    assert not Path("runs").exists()
