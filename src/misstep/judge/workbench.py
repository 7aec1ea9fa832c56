"""One sandbox in which one program at a time is compiled and run."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from misstep.core.errors import Unfinished
from misstep.core.text import as_bytes, as_text
from misstep.courses.records import CourseRules, Test
from misstep.judge.outcomes import Outcome, Verdict
from misstep.judge.toolchain import Toolchain
from misstep.sandbox.command import Access, Command, Ending, Limits
from misstep.sandbox.sandbox import Sandbox

_KB, _MB = 1 << 10, 1 << 20
_COMPILER_LIMITS = Limits(
    cpu_seconds=20,
    sleep_seconds=None,
    memory_bytes=2048 * _MB,
    stack_bytes=64 * _MB,
    output_bytes=16 * _MB,
    file_bytes=64 * _MB,
)
_SPARE_OUTPUT = 128 * _KB
_KEPT_OF_ENDLESS_OUTPUT = _KB
_FULL_DISK = 256 * _MB


class Trial(NamedTuple):
    outcome: Outcome
    cpu_seconds: float


class Workbench:
    def __init__(self, rules: CourseRules, toolchain: Toolchain, *, confined: bool) -> None:
        self._rules = rules
        self._toolchain = toolchain
        self._sandbox = Sandbox(confined=confined)
        self._build, self._work = self._sandbox.scratch / "build", self._sandbox.scratch / "work"
        self._build.mkdir()
        self._work.mkdir()
        self._compiler_access = Access(toolchain.compiler_needs, (str(self._build), os.devnull), may_fork=True)
        self._program_access = Access(
            (*toolchain.programs_need, str(self._build), "/dev/urandom"), (str(self._work), os.devnull)
        )

    def close(self) -> None:
        self._sandbox.close()

    def compile(self, program: str, extra_flags: Sequence[str] = ()) -> str | None:
        """Replaces the bench's program. Gives None, or the compiler's first complaint."""
        _empty(self._build)
        source = f"program.{self._rules.language}"
        (self._build / source).write_bytes(as_bytes(program))
        flags = [*self._rules.compile_flags, *extra_flags]
        ending = self._sandbox.run(
            Command(
                (self._toolchain.compiler, *flags, source, "-o", "program", *self._rules.link_flags),
                str(self._build),
                {"PATH": self._toolchain.search_path, "TMPDIR": ".", "LC_ALL": "C", "SOURCE_DATE_EPOCH": "0"},
                self._compiler_access,
                _COMPILER_LIMITS,
                keep_stderr=True,
            )
        )
        if ending.status == 0 and not ending.overrun and (self._build / "program").exists():
            (self._build / "program").chmod(0o700)
            return None
        self._require_disk_space()
        return f"the compiler passed its {ending.overrun} limit" if ending.overrun else _first_error(ending.output)

    def run(self, test: Test, *, disturbed: bool = False) -> Trial:
        """A disturbed run has other addresses, dirty heap memory, and half as much time again."""
        _empty(self._work)
        expected = as_bytes(test.expected_output)
        seconds = self._rules.cpu_seconds * (1.5 if disturbed else 1)
        output_bytes = 2 * len(expected) + _SPARE_OUTPUT
        limits = Limits(seconds, 2 * seconds, 512 * _MB, 64 * _MB, output_bytes, output_bytes + 16 * _MB)
        environment = {"MALLOC_PERTURB_": "165", "PADDING": "." * 5000} if disturbed else {}
        if self._toolchain.own_libraries:
            environment["LD_LIBRARY_PATH"] = self._toolchain.own_libraries
        ending = self._sandbox.run(
            # A relative path, since the scratch folder's random name would end up on the program's stack.
            Command(
                ("../build/program",),
                str(self._work),
                environment,
                self._program_access,
                limits,
                as_bytes(test.stdin),
                other_layout=disturbed,
            )
        )
        verdict = self._verdict(ending, expected)
        output = ending.output[:_KEPT_OF_ENDLESS_OUTPUT] if ending.overrun else ending.output
        return Trial(Outcome(verdict=verdict, stdout=as_text(output)), ending.cpu_seconds)

    def _verdict(self, ending: Ending, expected: bytes) -> Verdict:
        if ending.overrun:
            return Verdict.TIMED_OUT if ending.overrun == "time" else Verdict.OUTPUT_LIMIT
        if ending.status:
            return Verdict.CRASHED
        same = self._rules.comparable(ending.output) == self._rules.comparable(expected)
        return Verdict.PASSED if same else Verdict.WRONG_OUTPUT

    def _require_disk_space(self) -> None:
        disk = os.statvfs(self._build)
        if disk.f_bavail * disk.f_frsize < _FULL_DISK:
            raise Unfinished(f"{self._sandbox.scratch.parent} is nearly full. Free some space, or set TMPDIR.")


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        path.unlink()


def _first_error(diagnostics: bytes) -> str:
    text = diagnostics[: 64 * _KB].decode(errors="replace")
    line = re.search(r"^.*(?:error|undefined reference|multiple definition).*$", text, re.M)
    return (line[0] if line else text.strip() or "the compiler failed without a message")[:300]
