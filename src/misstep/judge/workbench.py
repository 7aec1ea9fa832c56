"""One sandbox in which one program at a time is compiled and run."""

import os
import re
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from misstep.core.text import as_bytes, as_text
from misstep.courses.records import CourseRules, Test
from misstep.judge import startup
from misstep.judge.compiler import CompileFailure, Compiler
from misstep.judge.outcomes import Outcome, Verdict
from misstep.judge.toolchain import Toolchain
from misstep.sandbox.command import Access, Command, Ending, Limits
from misstep.sandbox.sandbox import Sandbox, empty

_KB, _MB = 1 << 10, 1 << 20
_SPARE_OUTPUT = 128 * _KB
_KEPT_OF_ENDLESS_OUTPUT = _KB
_TRIES_IF_KILLED = 2
_DISTURBING_VARIABLES = {"MALLOC_PERTURB_": "165", "PADDING": "." * 5000}
_RUNS_WHILE_LOADING = re.compile(r"ifunc|preinit|asm")


class Trial(NamedTuple):
    outcome: Outcome
    cpu_seconds: float


class Workbench:
    def __init__(self, rules: CourseRules, toolchain: Toolchain, sandbox: Sandbox, shared: Path) -> None:
        self.compiler = Compiler(rules, toolchain, sandbox, shared)
        self._rules = rules
        self._toolchain = toolchain
        self._sandbox = sandbox
        self._makes_copies = False
        self._work = sandbox.scratch / "work"
        self._work.mkdir(exist_ok=True)
        readable = *toolchain.programs_need, str(self.compiler.folder), "/dev/urandom"
        self._access = Access(readable, (str(self._work), os.devnull))

    def compile(self, program: str, extra_flags: Sequence[str] = ()) -> CompileFailure | None:
        """Replaces the bench's program."""
        self._makes_copies = startup.LINK_FLAG in extra_flags and not _RUNS_WHILE_LOADING.search(program)
        return self.compiler.compile(program, extra_flags)

    def run(
        self, test: Test, choice: int = 0, *, disturbed: bool = False, idle: bool = False, one_of_many: bool = False
    ) -> Trial:
        """A disturbed run has other addresses, a soiled stack and heap, and half as much time again.

        For `one_of_many` runs, the program may be loaded once and copied.
        """
        ending = None
        if one_of_many and self._makes_copies:
            ending = self._run_a_copy(self._command(test, None, disturbed, idle), choice)
        ending = ending or self._run_afresh(self._command(test, choice, disturbed, idle))
        output = ending.output[:_KEPT_OF_ENDLESS_OUTPUT] if ending.overrun else ending.output
        return Trial(Outcome(verdict=self._verdict(ending, test), stdout=as_text(output)), ending.cpu_seconds)

    def _command(self, test: Test, choice: int | None, disturbed: bool, idle: bool) -> Command:
        seconds = self._rules.cpu_seconds * (1.5 if disturbed else 1)
        output_bytes = 2 * len(as_bytes(test.expected_output)) + _SPARE_OUTPUT
        environment = startup.environment(choice, soiled=disturbed, idle=idle)
        environment |= _DISTURBING_VARIABLES if disturbed else {}
        if self._toolchain.own_libraries:
            environment["LD_LIBRARY_PATH"] = self._toolchain.own_libraries
        return Command(
            # A relative path, since the scratch folder's random name would end up on the program's stack.
            (f"../{self.compiler.folder.name}/program",),
            str(self._work),
            environment,
            self._access,
            Limits(seconds, 2 * seconds, 512 * _MB, 64 * _MB, output_bytes, (output_bytes // _MB + 17) * _MB),
            as_bytes(test.stdin),
            other_layout=disturbed,
        )

    def _run_a_copy(self, command: Command, choice: int) -> Ending | None:
        """None if that fails, after which this program is no longer copied."""
        with self._left_empty():
            ending = self._sandbox.run_copy(command, choice)
        self._makes_copies = ending is not None and not _was_killed(ending)
        return ending if self._makes_copies else None

    def _run_afresh(self, command: Command) -> Ending:
        for _ in range(_TRIES_IF_KILLED):
            with self._left_empty():
                ending = self._sandbox.run(command)
            if not _was_killed(ending):
                break
        return ending

    @contextmanager
    def _left_empty(self) -> Iterator[None]:
        try:
            yield
        finally:
            empty(self._work)

    def _verdict(self, ending: Ending, test: Test) -> Verdict:
        if ending.overrun:
            return Verdict.TIMED_OUT if ending.overrun == "time" else Verdict.OUTPUT_LIMIT
        if ending.status:
            return Verdict.CRASHED
        same = self._rules.comparable(ending.output) == self._rules.comparable(as_bytes(test.expected_output))
        return Verdict.PASSED if same else Verdict.WRONG_OUTPUT


def _was_killed(ending: Ending) -> bool:
    """Not by a limit of ours. The machine may have run out of memory."""
    return ending.status == -signal.SIGKILL and not ending.overrun
