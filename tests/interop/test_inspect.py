"""The real `inspect eval`, against the same scripted model as `misstep run`."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import misstep as api

from support.agents import submission
from support.cli import read_lines
from support.server import Say

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("inspect_ai"), reason="needs `make test-tools`")]


def inspect_eval(server, task, **arguments):
    """The log. Inspect keeps its own files under the test's folder."""
    home = {name: str(Path.cwd()) for name in ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
    command = [Path(sys.executable).with_name("inspect"), "eval", task, "--model", "openai-api/local/model"]
    command += [f"-T{name}={value}" for name, value in arguments.items()]
    command += ["--display", "plain", "--log-format", "json", "--log-dir", "logs"]
    subprocess.run(command, env=os.environ | home | {"LOCAL_BASE_URL": server.url, "LOCAL_API_KEY": "x"}, check=True)
    [log] = Path("logs").glob("*.json")
    return json.loads(log.read_text())


def assert_same_as_ours(log, server, suite, **options):
    theirs = {score["name"]: score["metrics"]["mean"]["value"] for score in log["results"]["scores"]}
    prompts = sorted(request.prompt for request in server.requests)
    server.requests.clear()
    [ours] = api.run(suite, "openai:model", base_url=server.url, **options)
    known = {name: score.mean for name, score in ours.metrics.items() if score.mean is not None}
    assert 0 < ours.headline.mean < 1
    assert {name: theirs[name] for name in known} == pytest.approx(known)
    assert theirs["invalid"] == pytest.approx(ours.invalid / ours.tasks)
    assert prompts == sorted(request.prompt for request in server.requests)


def test_subtraction_with_probes(hard_suite, server):
    tasks, keys = read_lines(hard_suite / "tasks.jsonl"), read_lines(hard_suite / "keys.jsonl")

    first_questions = ["Q01: {a} - {b}\n".format(**task["test_questions"][0]) for task in tasks]

    def script(request):
        n = [question in request.prompt for question in first_questions].index(True)
        if n == 0 or len(request.tool_results) < n:  # The first never answers, and the last ones exceed their probes.
            return Say(probes=[{"a": 502, "b": 178}])
        return Say(submission(keys[n], wrong=5 * n))

    server.script = script
    log = inspect_eval(server, "misstep/subtraction", suite=hard_suite, probes=3)
    assert_same_as_ours(log, server, hard_suite, probes=3)
    assert "test_answers" not in json.dumps(log)


def test_programming(small_suite, server):
    server.script = lambda request: Say('```c\n#include <stdio.h>\nint main(void) { puts("0"); return 0; }\n```')
    log = inspect_eval(server, "misstep/programming", suite=small_suite, history="none")
    assert_same_as_ours(log, server, small_suite, history="none")
