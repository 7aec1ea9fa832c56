"""One sandbox in which one program at a time is compiled and run."""

import os
import re
import secrets
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from misstep.core.errors import Unfinished
from misstep.core.text import as_bytes, as_text
from misstep.courses.records import CourseRules, Test
from misstep.judge import startup
from misstep.judge.outcomes import Outcome, Verdict
from misstep.judge.toolchain import Toolchain
from misstep.sandbox.command import COULD_NOT_START, Access, Command, Ending, Limits
from misstep.sandbox.sandbox import Sandbox

_KB, _MB = 1 << 10, 1 << 20
_COMPILER_LIMITS = Limits(
    cpu_seconds=20,
    sleep_seconds=None,
    memory_bytes=2048 * _MB,
    stack_bytes=64 * _MB,
    output_bytes=4 * _MB,
    file_bytes=64 * _MB,
)
_HEADER_LIMITS = _COMPILER_LIMITS._replace(file_bytes=256 * _MB)
_SPARE_OUTPUT = 128 * _KB
_KEPT_OF_ENDLESS_OUTPUT = _KB
_DISTURBING_VARIABLES = {"MALLOC_PERTURB_": "165", "PADDING": "." * 5000}
_FEWER_PAGE_FAULTS = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608"
_FULL_DISK = 64 * _MB

_ERROR = re.compile(r"^(?:program\.\w+:(\d+)|[^\s:]+:\d+):(?:\d+:)? (?:fatal )?error: .*", re.M)
_RUNS_WHILE_LOADING = re.compile(r"ifunc|preinit|asm")
_LINK_ERROR = re.compile(r"^.*(?:undefined reference|multiple definition|cannot find|[Ee]rror).*", re.M)
_MACHINE_TROUBLE = re.compile(rb"Killed signal|terminated with signal 9|cannot execute|temporarily unavailable")


class Trial(NamedTuple):
    outcome: Outcome
    cpu_seconds: float


class CompileFailure(NamedTuple):
    """`error_lines` has each error's line in the program, or 0 for one in a header."""

    message: str
    error_lines: Sequence[int] = ()
    overran: bool = False


class Workbench:
    """Compilers may read `shared`, which holds precompiled headers and our start-up object."""

    def __init__(self, rules: CourseRules, toolchain: Toolchain, sandbox: Sandbox, shared: Path) -> None:
        self._rules = rules
        self._toolchain = toolchain
        self._sandbox = sandbox
        self._shared = shared
        self._makes_copies = False
        self._build, self._work = sandbox.scratch / "build", sandbox.scratch / "work"
        for folder in self._build, self._work, shared:
            folder.mkdir(exist_ok=True)
        self._compiler_access = Access(
            (*toolchain.compiler_needs, str(shared)), (str(self._build), os.devnull), may_fork=True
        )
        self._program_access = Access(
            (*toolchain.programs_need, str(self._build), "/dev/urandom"), (str(self._work), os.devnull)
        )

    def compile(self, program: str, extra_flags: Sequence[str] = ()) -> CompileFailure | None:
        """Replaces the bench's program."""
        source = f"program.{self._rules.language}"
        arguments = [*self._rules.compile_flags, *extra_flags, source, "-o", "program", *self._rules.link_flags]
        ending = self._call_compiler(source, program, arguments)
        if ending.overrun:
            return CompileFailure(f"the compiler passed its {ending.overrun} limit", overran=True)
        if ending.status or not (self._build / "program").exists():
            return _explain(ending.output)
        (self._build / "program").chmod(0o700)
        self._makes_copies = startup.LINK_FLAG in extra_flags and not _RUNS_WHILE_LOADING.search(program)
        return None

    def executable(self) -> bytes:
        return (self._build / "program").read_bytes()

    def assemble(self, program: str, extra_flags: Sequence[str] = ()) -> str | None:
        source = f"program.{self._rules.language}"
        ending = self._call_compiler(source, program, [*self._rules.compile_flags, *extra_flags, "-w", "-S", source])
        return None if ending.status or ending.overrun else as_text((self._build / "program.s").read_bytes())

    def make_object(self, c_source: str, flags: Sequence[str]) -> Path:
        ending = self._call_compiler("ours.c", c_source, [*flags, "-c", "-x", "c", "ours.c"])
        if ending.status:
            raise Unfinished(f"the compiler cannot build a trivial file here ({_explain(ending.output).message}).")
        return (self._build / "ours.o").rename(self._shared / f"{secrets.token_hex(8)}.o")

    def make_header(self, extra_flags: Sequence[str], text: str) -> Path | None:
        arguments = [*self._rules.compile_flags, *extra_flags, "-c", "-x", "c++-header", "opening.h"]
        ending = self._call_compiler("opening.h", text, arguments, _HEADER_LIMITS)
        # A warning here would never be seen again, and could be an error where the lines really stand.
        if ending.status or ending.output or not (self._build / "opening.h.gch").exists():
            return None
        header = (self._build / "opening.h").rename(self._shared / f"{secrets.token_hex(8)}.h")
        (self._build / "opening.h.gch").rename(f"{header}.gch")
        return header

    def run(
        self, test: Test, choice: int = 0, *, disturbed: bool = False, idle: bool = False, one_of_many: bool = False
    ) -> Trial:
        """A disturbed run has other addresses, a soiled stack and heap, and half as much time again.

        For `one_of_many` runs, the program may be loaded once and copied.
        """
        expected = as_bytes(test.expected_output)
        seconds = self._rules.cpu_seconds * (1.5 if disturbed else 1)
        output_bytes = 2 * len(expected) + _SPARE_OUTPUT
        as_a_copy = one_of_many and self._makes_copies
        environment = startup.environment(None if as_a_copy else choice, soiled=disturbed, idle=idle)
        environment |= _DISTURBING_VARIABLES if disturbed else {}
        if self._toolchain.own_libraries:
            environment["LD_LIBRARY_PATH"] = self._toolchain.own_libraries
        command = Command(
            # A relative path, since the scratch folder's random name would end up on the program's stack.
            ("../build/program",),
            str(self._work),
            environment,
            self._program_access,
            Limits(seconds, 2 * seconds, 512 * _MB, 64 * _MB, output_bytes, (output_bytes // _MB + 17) * _MB),
            as_bytes(test.stdin),
            other_layout=disturbed,
        )
        ending = self._run_in_empty_folder(command, choice if as_a_copy else None)
        if ending and _was_killed(ending) and not as_a_copy:
            ending = self._run_in_empty_folder(command, None)
        if ending is None or (_was_killed(ending) and as_a_copy):
            self._makes_copies = False
            return self.run(test, choice, disturbed=disturbed, idle=idle)
        output = ending.output[:_KEPT_OF_ENDLESS_OUTPUT] if ending.overrun else ending.output
        return Trial(Outcome(verdict=self._verdict(ending, expected), stdout=as_text(output)), ending.cpu_seconds)

    def _run_in_empty_folder(self, command: Command, copy: int | None) -> Ending | None:
        try:
            return self._sandbox.run(command) if copy is None else self._sandbox.run_copy(command, copy)
        finally:
            _empty(self._work)

    def _verdict(self, ending: Ending, expected: bytes) -> Verdict:
        if ending.overrun:
            return Verdict.TIMED_OUT if ending.overrun == "time" else Verdict.OUTPUT_LIMIT
        if ending.status:
            return Verdict.CRASHED
        same = self._rules.comparable(ending.output) == self._rules.comparable(expected)
        return Verdict.PASSED if same else Verdict.WRONG_OUTPUT

    def _call_compiler(
        self, name: str, text: str, arguments: Sequence[str], limits: Limits = _COMPILER_LIMITS
    ) -> Ending:
        _empty(self._build)
        (self._build / name).write_bytes(as_bytes(text))
        ending = self._run_compiler(arguments, limits)
        if not ending.status or ending.overrun:
            return ending
        # A compiler that the machine let down must not read as a program that does not compile.
        disk = os.statvfs(self._build)
        if disk.f_bavail * disk.f_frsize < _FULL_DISK:
            raise Unfinished(f"{self._sandbox.scratch.parent} is nearly full. Free some space, or set TMPDIR.")
        if ending.status not in (COULD_NOT_START, -signal.SIGKILL) and not _MACHINE_TROUBLE.search(ending.output):
            return ending
        # A program can make the compiler print anything, so those words alone prove nothing.
        if (empty := self._run_compiler(["-w", "-c", "-x", "c", os.devnull], limits)).status:
            raise Unfinished(f"the compiler does not run ({_explain(empty.output).message}). Is memory short?")
        return self._run_compiler(arguments, limits)

    def _run_compiler(self, arguments: Sequence[str], limits: Limits) -> Ending:
        environment = {"PATH": self._toolchain.search_path, "TMPDIR": ".", "LC_ALL": "C", "SOURCE_DATE_EPOCH": "0"}
        environment["GLIBC_TUNABLES"] = _FEWER_PAGE_FAULTS
        argv = (self._toolchain.compiler, *arguments)
        return self._sandbox.run(
            Command(argv, str(self._build), environment, self._compiler_access, limits, keep_stderr=True)
        )


def _was_killed(ending: Ending) -> bool:
    """Not by a limit of ours. The machine may have run out of memory."""
    return ending.status == -signal.SIGKILL and not ending.overrun


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        path.unlink()


def _explain(diagnostics: bytes) -> CompileFailure:
    text = diagnostics.decode(errors="replace")
    errors = list(_ERROR.finditer(text))
    first = errors[0] if errors else _LINK_ERROR.search(text)
    message = first[0] if first else text.strip() or "the compiler failed without a message"
    return CompileFailure(re.sub(r"\./cc\w{6}\.", "program.", message)[:300], [int(error[1] or 0) for error in errors])
