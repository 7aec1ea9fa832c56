"""Commands that are killed, or run out of room, lose nothing and leave nothing half made."""

import json
import random
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

import misstep as api

from support.cli import means, misstep, read_lines, report, saved, start, wait_until
from support.server import Say

MAKERS = {
    "subtraction suite": ["suite", "subtraction-hard", "--tasks", 200, "--seed", 1],
    "programming suite": ["suite", "student-mistake", "--course", "course", "--seed", 1, "--no-cache"],
    "import": ["import", "practice", "--students", 400],
}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def stop_at_random(arguments, chance, earliest, latest):
    Path("scratch").mkdir(exist_ok=True)
    running = start(
        *arguments,
        env={"TMPDIR": str(Path("scratch").resolve())},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with suppress(subprocess.TimeoutExpired):
        running.wait(chance.uniform(earliest, latest))
    running.send_signal(chance.choice([signal.SIGKILL, signal.SIGINT]))
    running.communicate(timeout=30)  # Any process that is left would hold stderr open.


def with_room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.slow
@pytest.mark.parametrize("name", MAKERS)
def test_a_stopped_build_leaves_the_whole_folder_or_none(can_judge, small_course, name):
    shutil.copytree(small_course, "course")
    started, chance = time.monotonic(), random.Random(name)
    misstep(*MAKERS[name], "--out", "whole")
    seconds = time.monotonic() - started
    for _ in range(12):
        stop_at_random([*MAKERS[name], "--out", "out"], chance, 0.2 * seconds, 1.1 * seconds)
        if Path("out").exists():
            assert contents("out") == contents("whole")
            shutil.rmtree("out")
    misstep(*MAKERS[name], "--out", "out")
    assert contents("out") == contents("whole")


@pytest.mark.slow
def test_a_run_that_is_stopped_again_and_again_pays_once_for_each_reply(server):
    misstep("suite", "subtraction-hard", "--tasks", 150, "--out", "suite")
    answers = [{"id": f"Q{n:02}", "answer": n, "confidence": 0.5} for n in range(1, 41)]
    server.script = lambda request: (time.sleep(0.03), Say(json.dumps({"predictions": answers})))[1]
    command = ["run", "suite", "-p", "openai:gpt-4o", "--base-url", server.url, "--concurrency", 1]
    chance, stops = random.Random(1), 14
    for _ in range(stops):
        asked = len(server.requests)
        running = start(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        wait_until(lambda asked=asked: len(server.requests) > asked)
        time.sleep(chance.uniform(0, 0.2))
        running.send_signal(chance.choice([signal.SIGKILL, signal.SIGINT]))
        assert "Traceback" not in running.communicate(timeout=30)[1]
        assert report()[0]["done"] < 150
    misstep(*command)
    assert len(server.requests) <= 150 + stops  # Only the call under way at each stop.
    assert len(saved("replies")) == len({reply["task"] for reply in saved("replies")}) == 150
    misstep(*command[:-1], 30, "--out", "undisturbed")
    assert report()[0]["metrics"] == report("undisturbed")[0]["metrics"]


@pytest.mark.parametrize("model", ["openai:gpt-4o", "openai-responses:gpt-4o", "anthropic:claude-sonnet-5"])
def test_a_task_that_is_killed_between_probes_goes_on_from_its_last_call(server, model):
    def script(request):
        if len(server.requests) == 3:
            killed.wait(60)
        asked = len(request.tool_results)
        return Say(probes=[{"a": 502 + asked, "b": 178}]) if asked < 3 else Say(str(request.probe_results))

    killed, server.script = threading.Event(), script
    api.make_suite("subtraction-classroom", "suite", tasks=1)
    command = ["run", "suite", "-p", model, "--base-url", server.url, "--probes", 3]
    running = start(*command)
    wait_until(lambda: len(server.requests) == 3)
    running.kill()
    running.communicate()
    killed.set()
    misstep(*command)
    assert [len(request.tool_results) for request in server.requests] == [0, 1, 2, 2, 3]
    assert server.requests[2].body == server.requests[3].body
    assert not list(Path("runs").glob("*/turns.jsonl"))
    misstep(*command, "--out", "undisturbed")
    [resumed], [undisturbed] = saved("replies"), saved("replies", "undisturbed")
    assert all(resumed[name] == undisturbed[name] for name in ("reply", "probes", "cost", "input_tokens"))


def test_a_conversation_that_the_server_rejects_is_not_sent_again(server):
    api.make_suite("subtraction-easy", "suite", tasks=1)
    says = [Say(probes=[{"a": 502, "b": 178}]), Say("no such item", status=400), Say("Done.")]
    server.script = lambda request: says.pop(0)
    for status in 1, 0:
        misstep("run", "suite", "-p", "openai:model", "--base-url", server.url, "--probes", 1, status=status)
    assert [len(request.tool_results) for request in server.requests] == [0, 1, 0]


def test_a_disk_that_fills_costs_no_call_twice(can_isolate, server):
    api.make_suite("subtraction-easy", "suite", tasks=30)
    server.script = lambda request: Say("x" * 200_000)
    Path("disk").mkdir()
    run = f"{shlex.quote(sys.executable)} -m misstep run suite -p openai:gpt-4o --base-url {server.url} --out disk"
    script = f"head -c 12M /dev/zero > disk/other; {run} 2> said; rm disk/other; {run} && cp -r disk runs"
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(32 << 20), "--tmpfs", Path("disk").resolve()]
    subprocess.run([*small_disk, "sh", "-c", script], check=True)
    assert "is full. Free some space" in Path("said").read_text()
    assert len(server.requests) == len(saved("replies")) == report()[0]["done"] == 30


def test_with_no_room_a_build_says_so_and_leaves_nothing():
    running = start("import", "practice", "--out", "out", preexec_fn=with_room_for(20_000))
    said = running.communicate()[1]
    assert (running.returncode, said.count("\n"), list(Path().iterdir())) == (1, 1, [])


def test_with_no_room_a_run_keeps_its_replies_and_resumes(hard_suite):
    running = start("run", hard_suite, "-p", "ideal", preexec_fn=with_room_for(7000))
    assert "run the same command again" in running.communicate()[1]
    [replies] = Path("runs").glob("*/replies.jsonl")
    kept = replies.read_bytes().rpartition(b"\n")[0]
    assert 0 < report()[0]["done"] < 6
    misstep("run", hard_suite, "-p", "ideal")
    misstep("run", hard_suite, "-p", "ideal", "--out", "undisturbed")
    assert replies.read_bytes().startswith(kept)
    assert len(read_lines(replies)) == 6
    assert means(report()[0]) == means(report("undisturbed")[0])


def test_two_builds_at_once_leave_one_whole_suite():
    twins = [start("suite", "subtraction-easy", "--out", "suite") for _ in range(2)]
    said = "".join(twin.communicate()[1] for twin in twins)
    assert sorted(twin.returncode for twin in twins) == [0, 2], said
    assert "already exists" in said
    misstep("run", "suite", "-p", "correct")
