"""The ways a program is built: as the course says, quickly, or disturbed."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

from misstep.core.errors import BadInput, Unfinished
from misstep.courses.records import CourseRules, Test
from misstep.judge import combining
from misstep.judge.headers import Headers
from misstep.judge.outcomes import Verdict
from misstep.judge.workbench import Workbench

_HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n'
_LINKER_CHOICES = ("-fuse-ld", "-Wl,", "-Xlinker", "-static", "-flto", "-T")

# Whatever a program reads by accident is changed: locals, the space around arrays, the stack, addresses.
_DISTURBING_FLAGS = ("-w", "-no-pie", "-fstack-protector-all", "-mstack-protector-guard=global")
_PATTERN_FLAG = "-ftrivial-auto-var-init=pattern"
_DISTURBER = """
unsigned long __stack_chk_guard = 0x5b6d7f193b4d5f71UL;
__attribute__((constructor)) static void soil_the_stack(void) {
    volatile char stack[1 << 17];
    for (unsigned place = 0; place < sizeof stack; place++) stack[place] = 0x5a;
}
"""


@dataclass(frozen=True)
class Recipe:
    """Additions to the course's flags. A plain recipe takes no shortcut."""

    compile_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    plain: bool = False
    headers: Headers = field(default_factory=Headers)


class Recipes:
    """Each is tried out on first use, so that a machine that cannot judge never gives a verdict."""

    def __init__(self, rules: CourseRules, *, plain: bool) -> None:
        self._rules = rules
        self._plain = plain
        self._lock = threading.Lock()
        self._usual: Recipe | None = None
        self._disturbed: Recipe | None = None
        self._chooser: Path | None = None

    def usual(self, bench: Workbench) -> Recipe:
        with self._lock:
            if not self._usual:
                flags = self._rules.compile_flags + self._rules.link_flags
                keep_linker = self._plain or any(flag.startswith(_LINKER_CHOICES) for flag in flags)
                quick = [] if keep_linker else [Recipe(link_flags=("-fuse-ld=gold",))]
                self._usual = _first_that_works(bench, [*quick, Recipe(plain=self._plain)])
            return self._usual

    def disturbed(self, bench: Workbench) -> Recipe:
        """Keeps the course's own linker, so that an outcome that depends on ours shows as unstable."""
        with self._lock:
            if not self._disturbed:
                disturber = (str(bench.make_object(_DISTURBER)),)
                choices = [(*_DISTURBING_FLAGS, _PATTERN_FLAG), _DISTURBING_FLAGS, ("-w",)]  # Older compilers.
                self._disturbed = _first_that_works(bench, [Recipe(c, disturber, self._plain) for c in choices])
            return self._disturbed

    def chooser_flags(self, bench: Workbench) -> tuple[str, ...]:
        with self._lock:
            self._chooser = self._chooser or bench.make_object(combining.CHOOSER)
            return *combining.CHOOSER_FLAGS, str(self._chooser)


def _first_that_works(bench: Workbench, recipes: list[Recipe]) -> Recipe:
    for recipe in recipes:
        failure = bench.compile(_HELLO, (*recipe.compile_flags, *recipe.link_flags, "-w"))
        if not failure and bench.run(Test(id="", expected_output="hello\n")).outcome.verdict is Verdict.PASSED:
            return recipe
    if not failure:
        raise Unfinished(
            "a trivial program does not run in the sandbox. If the temporary folder is mounted noexec, "
            "set TMPDIR to another; sanitizers in the course's flags do not work."
        )
    if "unrecognized" in failure.message or "cannot find -l" in failure.message:
        raise BadInput(f"the course's flags do not work here ({failure.message}). Correct them in course.toml.")
    raise Unfinished(f"the compiler cannot build a trivial program here ({failure.message}). Install it again.")
