"""Progress on stderr: a live bar on a terminal, a line now and then in a log, nothing for quick work."""

import math
import sys
import threading
import time
from datetime import timedelta
from typing import Self

from misstep.core.machine import Machine
from misstep.core.text import dollars, printable

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 10.0


class Progress:
    def __init__(self, title: str, total: int, machine: Machine, done: int = 0) -> None:
        self._title = printable(title)
        self._total = total
        self._done = self._done_before = done
        self._spent: float | None = None
        self._unpriced = False
        self._started = time.monotonic()
        self._last_notice: dict[str, float] = {}
        self._ended = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True) if machine.progress else None

    def __enter__(self) -> Self:
        if self._painter:
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._painter:
            self._painter.join()

    def advance(self, steps: int = 1) -> None:
        self._done += steps

    def spend(self, cost: float | None) -> None:
        if cost is None:
            self._unpriced = True
        else:
            self._spent = (self._spent or 0.0) + cost

    def notice(self, text: str, topic: str) -> None:
        """Many tasks meet the same trouble at once, so a topic gets a line only now and then."""
        now = time.monotonic()
        if self._painter and now - self._last_notice.get(topic, -math.inf) >= _SECONDS_BETWEEN_LOG_LINES:
            self._last_notice[topic] = now
            print(f"{self._title}: {printable(text)}", file=sys.stderr, flush=True)

    def _status(self) -> str:
        parts = [f"{self._done:,}/{self._total:,}"]
        elapsed = time.monotonic() - self._started
        if self._ended.is_set():
            parts.append(f"took {timedelta(seconds=round(elapsed))}")
        elif new := self._done - self._done_before:
            parts.append(f"{timedelta(seconds=round(elapsed / new * (self._total - self._done)))} left")
        if self._spent is not None:
            parts.append(f"{'over ' if self._unpriced else ''}{dollars(self._spent)} spent")
        elif self._unpriced:
            parts.append("cost unknown")
        return ", ".join(parts)

    def _paint(self) -> None:
        if self._ended.wait(_QUIET_SECONDS):
            return
        if sys.stderr.isatty():
            self._paint_bar()
        while True:
            last = self._ended.is_set()
            print(f"{self._title}: {self._status()}", file=sys.stderr, flush=True)
            if last:
                return
            self._ended.wait(_SECONDS_BETWEEN_LOG_LINES)

    def _paint_bar(self) -> None:
        from rich import progress as rich_progress
        from rich.console import Console

        with rich_progress.Progress(
            rich_progress.TextColumn("{task.description}", markup=False),
            rich_progress.BarColumn(bar_width=20),
            rich_progress.TextColumn("{task.fields[status]}", markup=False),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        ) as bar:
            row = bar.add_task(self._title, total=self._total, status=self._status())
            while not self._ended.wait(0.2):
                bar.update(row, completed=self._done, status=self._status(), refresh=True)
