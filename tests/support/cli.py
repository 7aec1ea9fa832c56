"""Runs the real command line."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def start(*arguments, env=None, **options):
    command = [sys.executable, "-m", "misstep", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | (env or {}), encoding="utf-8", **pipes, **options)


def misstep(*arguments, status=0, env=None, timeout=240):
    process = start(*arguments, env=env)
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    finally:
        process.kill()
    assert process.returncode == status, stderr
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(arguments, status, stdout, stderr)


def refusal(*arguments, **options):
    """The message of a command that must end as bad input."""
    return misstep(*arguments, status=2, **options).stderr


def report(folder="runs"):
    return json.loads(misstep("report", folder, "--json").stdout)


def means(run):
    return {name: score["mean"] for name, score in run["metrics"].items()}


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def saved(name, folder="runs"):
    """The records in one file of the only run."""
    [path] = Path(folder).glob(f"*/{name}.jsonl")
    return read_lines(path)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
