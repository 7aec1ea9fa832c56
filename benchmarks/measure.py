"""Times a command or a call, and prints a row."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def command(*arguments: object) -> Cost:
    """`megabytes` is the peak of its largest single process."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(said.decode())
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def misstep(*arguments: object) -> Cost:
    return command("-m", "misstep", *arguments)


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def row(what: str, ours: float, baseline: str, theirs: float) -> None:
    print(f"{what:44} {ours:8.3f} s   {baseline:30} {theirs:8.3f} s   speed {theirs / ours:6.2f}x", flush=True)
