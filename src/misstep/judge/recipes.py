"""The ways a program is built: quickly, disturbed, or just as the course says."""

import threading
from dataclasses import dataclass, replace

from misstep.core.errors import BadInput, Unfinished
from misstep.courses.records import CourseRules, Test
from misstep.judge import startup
from misstep.judge.headers import Headers
from misstep.judge.outcomes import Verdict
from misstep.judge.workbench import Workbench

_HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n'
_QUICK_LINKING = ("-fuse-ld=gold", "-fno-use-linker-plugin", "-Wl,--build-id=none")
_LINKER_CHOICES = ("-fuse-ld", "-Wl,", "-Xlinker", "-static", "-flto", "-T")

# These change what a program reads by accident: addresses, the space around arrays, and unset variables.
_DISTURBING_FLAGS = ("-w", "-no-pie", "-fstack-protector-all", "-mstack-protector-guard=global")
_PATTERN_FLAG = "-ftrivial-auto-var-init=pattern"


@dataclass(frozen=True)
class Recipe:
    """Additions to the course's flags. A plain recipe links nothing of ours, and takes no shortcut."""

    compile_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    headers: Headers | None = None

    @property
    def plain(self) -> bool:
        return not self.link_flags


class Recipes:
    """Each is tried out on first use, so that a machine that cannot judge never gives a verdict."""

    def __init__(self, rules: CourseRules, *, plain: bool) -> None:
        self._keep_linker = any(flag.startswith(_LINKER_CHOICES) for flag in rules.compile_flags + rules.link_flags)
        self._plain = plain
        self._lock = threading.Lock()
        self._startup: tuple[str, ...] = ()
        self._chosen: dict[bool, Recipe] = {}
        self.with_line_numbers = Recipe(("-g1",), headers=Headers())

    def get(self, bench: Workbench, *, disturbed: bool) -> Recipe:
        with self._lock:
            if disturbed not in self._chosen:
                recipe = _first_that_works(bench, self._candidates(bench, disturbed))
                self._chosen[disturbed] = recipe if recipe.plain else replace(recipe, headers=Headers())
            return self._chosen[disturbed]

    def _candidates(self, bench: Workbench, disturbed: bool) -> list[Recipe]:
        if not (self._plain or self._startup):
            self._startup = startup.LINK_FLAG, str(bench.compiler.make_object(startup.SOURCE, startup.COMPILE_FLAGS))
        if disturbed:
            # The course's own linker, so that an outcome that depends on ours shows as unstable.
            choices = (*_DISTURBING_FLAGS, _PATTERN_FLAG), _DISTURBING_FLAGS  # The pattern needs GCC 12.
            return [*(Recipe(flags, self._startup) for flags in choices), Recipe(("-w",))]
        quick = [] if self._plain or self._keep_linker else [Recipe((), (*self._startup, *_QUICK_LINKING))]
        return [*quick, Recipe((), self._startup), Recipe()]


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
