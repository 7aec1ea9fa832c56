import json
import shutil
import signal
import threading
import time
from pathlib import Path

import pytest

from support.cli import means, misstep, refusal, report, saved, start, wait_until
from support.server import Say


def model(server):
    return ["-p", "openai:gpt-4o", "--base-url", server.url, "--concurrency", 1]


@pytest.fixture
def stalls_on_the_fourth(server):
    release = threading.Event()
    server.script = lambda request: (len(server.requests) == 4 and release.wait(60), Say("no"))[1]
    yield server
    release.set()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_keeps_each_finished_task_and_resumes(hard_suite, stalls_on_the_fourth, stop):
    server = stalls_on_the_fourth
    running = start("run", hard_suite, *model(server), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: len(server.requests) == 4)
    assert len(saved("replies")) == 3
    assert "another process" in misstep("run", hard_suite, *model(server), status=1).stderr
    running.send_signal(stop)
    _, said = running.communicate(timeout=20)
    assert running.returncode == (1 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in said
    for _ in range(2):
        misstep("run", hard_suite, *model(server))
        assert len(server.requests) == 7
    assert len({reply["task"] for reply in saved("replies")}) == report()[0]["done"] == 6


def test_a_torn_line_is_done_again_and_lost_grades_cost_no_call(hard_suite, server):
    misstep("run", hard_suite, *model(server))
    before = report()
    [folder] = Path("runs").iterdir()
    (folder / "replies.jsonl").write_bytes((folder / "replies.jsonl").read_bytes()[:-40])
    (folder / "grades.jsonl").write_bytes((folder / "grades.jsonl").read_bytes()[:30])
    assert report()[0]["done"] == 0
    misstep("run", hard_suite, *model(server))
    assert len(server.requests) == 7
    assert report() == before


def test_a_new_grader_grades_saved_replies_again(hard_suite):
    misstep("run", hard_suite, "-p", "correct")
    [folder] = Path("runs").iterdir()
    replies = (folder / "replies.jsonl").read_bytes()
    for name, old, new in ("run.json", '"grader_version": ', '"grader_version": -'), ("grades.jsonl", "0.5", "0.9"):
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    assert means(report()[0])["accuracy"] == pytest.approx(0.9)
    misstep("run", hard_suite, "-p", "correct")
    assert means(report()[0])["accuracy"] == 0.5
    assert (folder / "replies.jsonl").read_bytes() == replies


def test_each_setting_that_can_change_a_reply_is_its_own_run(hard_suite, server):
    import misstep as api

    shutil.copytree(hard_suite, "copy")
    api.make_suite("subtraction-hard", "other", tasks=6, seed=2)
    usual = {"suites": hard_suite, "predictors": "openai:a/b", "base_url": server.url}
    changes = [{}, {"temperature": 0}, {"max_tokens": 9}, {"probes": 1}, {"repeats": 2}, {"suites": "other"}]
    changes += [{"predictors": "openai:a-b"}, {"base_url": server.url.replace("127.0.0.1", "localhost")}]
    folders = [api.run(**usual | change)[0].folder for change in changes]
    assert len(set(folders)) == len(changes)
    asked = len(server.requests)
    for no_change in {"suites": "copy"}, {"concurrency": 2}, {"base_url": server.url + "/"}, {"temperature": 0.0}:
        assert api.run(**usual | no_change)[0].folder in folders[:2]
    assert len(server.requests) == asked == 6 * (len(changes) + 1)


def test_progress_shows_time_left_and_money_on_stderr(hard_suite, server):
    server.script = lambda request: (time.sleep(0.6 * (len(server.requests) > 1)), Say("no"))[1]
    done = misstep("run", hard_suite, *model(server))
    assert "6/6, took 0:00:0" in done.stderr
    assert "$0.0210 spent" in done.stderr
    assert "spent" not in done.stdout


def test_a_suite_is_never_overwritten_and_an_edited_one_is_refused(hard_suite):
    shutil.copytree(hard_suite, "suite")
    assert "already exists" in refusal("suite", "subtraction-easy", "--out", "suite")
    assert "holds something else" in refusal("export", "prompts", "suite", "--out", "suite/tasks.jsonl")
    tasks = Path("suite/tasks.jsonl")
    tasks.write_bytes(tasks.read_bytes().replace(b"\n", b"\r\n"))
    misstep("run", "suite", "-p", "correct")
    tasks.write_bytes(tasks.read_bytes().replace(b'"a": ', b'"a": 1', 1))
    assert "was changed" in refusal("run", "suite", "-p", "correct")


def test_a_newer_format_is_refused_and_unknown_fields_are_not(hard_suite):
    shutil.copytree(hard_suite, "suite")
    misstep("run", "suite", "-p", "correct")
    for path, command in (
        (Path("suite/suite.json"), ("run", "suite", "-pcorrect")),
        (*Path().glob("runs/*/run.json"), ("report",)),
    ):
        header = json.loads(path.read_text())
        path.write_text(json.dumps(header | {"from_the_future": 1}))
        misstep(*command)
        path.write_text(json.dumps(header | {"format": 2}))
        assert "Upgrade Misstep" in refusal(*command)
