"""Precompiles the `#include` lines that many programs begin with, and nothing else."""

import re
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path

_OPENING_LINE = re.compile(
    r"[ \t]*(?:(#[ \t]*include[ \t]*<[\w+]+(?:/[\w+]+)?(?:\.h)?>|using +namespace +std *;)[ \t]*)?"
    r"(?://[^\\\n\r?]*)?\r?\n"
)
_MOST_LINES = 64
_MOST_HEADERS = 12
_MOST_COUNTED = 10_000
# A header takes about two compiles to make. One that only lengthens another saves less, so it must wait.
_USES_FOR_A_FIRST = 3
_USES_FOR_A_LONGER = 25

Opening = tuple[str, ...]


class Headers:
    """The precompiled headers for one set of flags. Thread-safe."""

    def __init__(self) -> None:
        self._ready: dict[Opening, Path] = {}
        self._attempted: set[Opening] = set()
        self._uses: Counter[Opening] = Counter()
        self._lock = threading.Lock()

    def apply(self, program: str, precompile: Callable[[str], Path | None]) -> tuple[str, Path | None]:
        """The program with its opening blanked, line for line, and the header that stands for it."""
        lines, ends = _opening(program)
        if new := self._worth_making(lines):
            header = precompile("\n".join(new) + "\n")
            self._ready.update({new: header} if header else {})
        length = self._longest_ready(lines)
        if not length:
            return program, None
        end = ends[length - 1]
        return "\n" * program.count("\n", 0, end) + program[end:], self._ready[lines[:length]]

    def _longest_ready(self, lines: Opening) -> int:
        return next((length for length in range(len(lines), 0, -1) if lines[:length] in self._ready), 0)

    def _worth_making(self, lines: Opening) -> Opening | None:
        with self._lock:
            if len(self._attempted) >= _MOST_HEADERS:
                return None
            if len(self._uses) > _MOST_COUNTED:
                self._uses.clear()
            covered = self._longest_ready(lines)
            longer = [lines[:length] for length in range(len(lines), covered, -1)]
            if any(opening in self._attempted for opening in longer):
                return None
            self._uses.update(longer)
            needed = _USES_FOR_A_LONGER if covered else _USES_FOR_A_FIRST
            chosen = next((opening for opening in longer if self._uses[opening] >= needed), None)
            if chosen:
                self._attempted.add(chosen)
                for opening in longer:  # These uses are spent, and must not also earn a shorter header.
                    del self._uses[opening]
            return chosen


def _opening(program: str) -> tuple[Opening, list[int]]:
    lines: list[str] = []
    ends, position = [], 0
    while len(lines) < _MOST_LINES and (line := _OPENING_LINE.match(program, position)):
        position = line.end()
        if line[1]:
            lines.append(line[1])
            ends.append(position)
    return tuple(lines), ends
