"""A real Dask scheduler and workers, on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import courses
from support.cli import means, misstep, read_lines, report, start, wait_until

pytestmark = pytest.mark.usefixtures("can_judge")


@pytest.fixture
def cluster(monkeypatch):
    distributed = pytest.importorskip("distributed", reason='needs the "cluster" extra')
    with ExitStack() as stack:

        def launch(name, *arguments):
            (home := Path(name).resolve()).mkdir()
            monkeypatch.setenv("TMPDIR", str(home))
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            process = subprocess.Popen(
                [*command, "--dashboard-address", "127.0.0.1:0"], cwd=home, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        launch("scheduler", "scheduler", "--port", "0", "--scheduler-file", "address.json")
        file = Path("scheduler/address.json")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        workers = [launch(name, "worker", address, "--nthreads", "1", "--no-nanny") for name in ("first", "second")]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        monkeypatch.setenv("TMPDIR", str(Path.cwd()))
        yield address, workers


@pytest.mark.slow
def test_a_worker_killed_midway_loses_nothing(cluster):
    address, (first, _) = cluster
    slow = courses.program('fopen("busy", "w"); usleep(300000);').replace("<stdio.h>", "<stdio.h>\n#include <unistd.h>")
    sleepers = [courses.submission("dan", n, 1, f"{slow}/* {n} */") for n in range(4)]
    work = courses.small_submissions()
    course = courses.write_small_course("course", work[:10] + sleepers + work[10:])
    misstep("judge", course, "--out", "here.jsonl", "--no-cache")

    # With no compiler on its PATH, the client can judge nothing itself.
    remote = {"PATH": "/nowhere"}
    running = start("judge", course, "--out", "there.jsonl", "--no-cache", "--cluster", address, env=remote)
    wait_until(lambda: list(Path("first").glob("misstep-*/work/busy")))
    first.kill()
    _, said = running.communicate(timeout=120)
    assert running.returncode == 0, said
    assert read_lines("there.jsonl") == read_lines("here.jsonl")

    misstep("suite", "student-mistake", "--course", course, "--out", "suite", "--cluster", address, env=remote)
    misstep("run", "suite", "-p", "replay", "--no-cache", "--cluster", address, env=remote)
    assert means(report()[0])["error_accuracy"] == 1


def test_a_scheduler_that_is_not_running_is_named(small_course, monkeypatch):
    pytest.importorskip("distributed", reason='needs the "cluster" extra')
    import misstep as api

    monkeypatch.setattr("misstep.judge.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        machine = api.Machine(cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(api.Unfinished, match="no Dask scheduler answers"):
            api.judge_course(small_course, "out.jsonl", machine=machine)
