"""Calls the compiler in a sandbox, and tells a program's faults from the machine's."""

import os
import re
import secrets
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from misstep.core.errors import Unfinished
from misstep.core.text import as_bytes, as_text
from misstep.courses.records import CourseRules
from misstep.judge.toolchain import Toolchain
from misstep.sandbox.command import COULD_NOT_START, Access, Command, Ending, Limits
from misstep.sandbox.sandbox import Sandbox, empty

_MB = 1 << 20
_LIMITS = Limits(
    cpu_seconds=20,
    sleep_seconds=None,
    memory_bytes=2048 * _MB,
    stack_bytes=64 * _MB,
    output_bytes=4 * _MB,
    file_bytes=64 * _MB,
)
_HEADER_LIMITS = _LIMITS._replace(file_bytes=256 * _MB)
_FEWER_PAGE_FAULTS = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608"
_FULL_DISK = 64 * _MB

_ERROR = re.compile(r"^(?:program\.\w+:(\d+)|[^\s:]+:\d+):(?:\d+:)? (?:fatal )?error: .*", re.M)
_LINK_ERROR = re.compile(r"^.*(?:undefined reference|multiple definition|cannot find|[Ee]rror).*", re.M)
_MACHINE_TROUBLE = re.compile(rb"Killed signal|terminated with signal 9|cannot execute|temporarily unavailable")


class CompileFailure(NamedTuple):
    """`error_lines` has each error's line in the program, or 0 for one in a header."""

    message: str
    error_lines: Sequence[int] = ()
    overran: bool = False


class Compiler:
    """It works in `folder`, and may read `shared`, which holds precompiled headers and our start-up object."""

    def __init__(self, rules: CourseRules, toolchain: Toolchain, sandbox: Sandbox, shared: Path) -> None:
        self._rules = rules
        self._toolchain = toolchain
        self._sandbox = sandbox
        self._shared = shared
        self.folder = sandbox.scratch / "build"
        for folder in self.folder, shared:
            folder.mkdir(exist_ok=True)
        self._access = Access((*toolchain.compiler_needs, str(shared)), (str(self.folder), os.devnull), may_fork=True)

    def compile(self, program: str, extra_flags: Sequence[str] = ()) -> CompileFailure | None:
        """Replaces the folder's `program`."""
        source = f"program.{self._rules.language}"
        arguments = [*self._rules.compile_flags, *extra_flags, source, "-o", "program", *self._rules.link_flags]
        ending = self._call(source, program, arguments)
        if ending.overrun:
            return CompileFailure(f"the compiler passed its {ending.overrun} limit", overran=True)
        if ending.status or not (self.folder / "program").exists():
            return _explain(ending.output)
        (self.folder / "program").chmod(0o700)
        return None

    def executable(self) -> bytes:
        return (self.folder / "program").read_bytes()

    def assemble(self, program: str, extra_flags: Sequence[str] = ()) -> str | None:
        source = f"program.{self._rules.language}"
        ending = self._call(source, program, [*self._rules.compile_flags, *extra_flags, "-w", "-S", source])
        return None if ending.status or ending.overrun else as_text((self.folder / "program.s").read_bytes())

    def make_object(self, c_source: str, flags: Sequence[str]) -> Path:
        ending = self._call("ours.c", c_source, [*flags, "-c", "-x", "c", "ours.c"])
        if ending.status:
            raise Unfinished(f"the compiler cannot build a trivial file here ({_explain(ending.output).message}).")
        return (self.folder / "ours.o").rename(self._shared / f"{secrets.token_hex(8)}.o")

    def make_header(self, extra_flags: Sequence[str], text: str) -> Path | None:
        arguments = [*self._rules.compile_flags, *extra_flags, "-c", "-x", "c++-header", "opening.h"]
        ending = self._call("opening.h", text, arguments, _HEADER_LIMITS)
        # A warning here would never be seen again, and could be an error where the lines really stand.
        if ending.status or ending.output or not (self.folder / "opening.h.gch").exists():
            return None
        header = (self.folder / "opening.h").rename(self._shared / f"{secrets.token_hex(8)}.h")
        (self.folder / "opening.h.gch").rename(f"{header}.gch")
        return header

    def _call(self, name: str, text: str, arguments: Sequence[str], limits: Limits = _LIMITS) -> Ending:
        empty(self.folder)
        (self.folder / name).write_bytes(as_bytes(text))
        ending = self._run(arguments, limits)
        if not ending.status or ending.overrun:
            return ending
        # A compiler that the machine let down must not read as a program that does not compile.
        disk = os.statvfs(self.folder)
        if disk.f_bavail * disk.f_frsize < _FULL_DISK:
            raise Unfinished(f"{self._sandbox.scratch.parent} is nearly full. Free some space, or set TMPDIR.")
        if ending.status not in (COULD_NOT_START, -signal.SIGKILL) and not _MACHINE_TROUBLE.search(ending.output):
            return ending
        # A program can make the compiler print anything, so those words alone prove nothing.
        if (trivial := self._run(["-w", "-c", "-x", "c", os.devnull], limits)).status:
            raise Unfinished(f"the compiler does not run ({_explain(trivial.output).message}). Is memory short?")
        return self._run(arguments, limits)

    def _run(self, arguments: Sequence[str], limits: Limits) -> Ending:
        environment = {"PATH": self._toolchain.search_path, "TMPDIR": ".", "LC_ALL": "C", "SOURCE_DATE_EPOCH": "0"}
        environment["GLIBC_TUNABLES"] = _FEWER_PAGE_FAULTS
        argv = (self._toolchain.compiler, *arguments)
        return self._sandbox.run(Command(argv, str(self.folder), environment, self._access, limits, keep_stderr=True))


def _explain(diagnostics: bytes) -> CompileFailure:
    text = diagnostics.decode(errors="replace")
    errors = list(_ERROR.finditer(text))
    first = errors[0] if errors else _LINK_ERROR.search(text)
    message = first[0] if first else text.strip() or "the compiler failed without a message"
    return CompileFailure(re.sub(r"\./cc\w{6}\.", "program.", message)[:300], [int(error[1] or 0) for error in errors])
