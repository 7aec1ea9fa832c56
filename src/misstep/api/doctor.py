"""Finds out what works on this machine, by trying it."""

import os
import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from misstep.core.errors import MisstepError, Unfinished
from misstep.core.machine import Machine
from misstep.courses.records import CourseRules, Language, PublicProblem, Test
from misstep.judge.judge import Judge
from misstep.predictors.agents.harnesses import HARNESSES, Harness
from misstep.predictors.agents.predictor import installed_version, require_sandbox, try_harness
from misstep.predictors.servers import ANTHROPIC, OPENAI, Vendor
from misstep.sandbox.bubblewrap import find_bubblewrap
from misstep.sandbox.sandbox import require_confinement

_INTRUDER = """#include <stdio.h>
#include <sys/socket.h>
int main(void) {
    char path[4096];
    if (!fgets(path, sizeof path, stdin)) return 1;
    printf("%d %d", fopen(path, "r") != NULL, socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
    return 0;
}
"""


@dataclass(frozen=True)
class Check:
    """`detail` says what was found or, if it does not work, how to fix it."""

    name: str
    works: bool
    detail: str
    optional: bool = False


def doctor() -> list[Check]:
    return [
        Check("Misstep", True, f"{version('misstep')}, on Python {platform.python_version()}"),
        _attempt("sandbox", lambda: f"Landlock version {require_confinement()}, seccomp and resource limits"),
        _attempt("C++ courses", partial(_try_judging, "cpp")),
        _attempt("C courses", partial(_try_judging, "c")),
        *_agent_checks(),
        _key("Anthropic models", ANTHROPIC),
        _key("OpenAI models", OPENAI),
    ]


def _attempt(name: str, check: Callable[[], str], *, optional: bool = False) -> Check:
    try:
        return Check(name, True, check(), optional)
    except MisstepError as error:
        return Check(name, False, str(error), optional)


def _agent_checks() -> list[Check]:
    return [
        _attempt("agents' sandbox", _try_bubblewrap, optional=True),
        *(_attempt(harness.title, partial(_try_harness, harness), optional=True) for harness in HARNESSES.values()),
    ]


def _try_bubblewrap() -> str:
    require_sandbox()
    return f"bubblewrap ({find_bubblewrap()}) ran a test command"


def _try_harness(harness: Harness) -> str:
    try_harness(harness)
    return f"{installed_version(harness)}; it ran a shell command in the sandbox, for a scripted model"


def _try_judging(language: Language) -> str:
    test = Test(id="intruder", stdin=str(Path(__file__).with_name("doctor.py")), expected_output="0 0")
    with Judge(CourseRules(name="doctor", language=language), Machine(jobs=1, cache=False)) as judge:
        if judge.judge(PublicProblem(id="doctor", tests=(test,)), _INTRUDER).passes != "1":
            raise Unfinished("a test program was not confined. Do not judge programs on this machine.")
        return f"{judge.toolchain}; a test program ran, and could open no outside file or socket"


def _key(name: str, vendor: Vendor) -> Check:
    is_set = bool(os.environ.get(vendor.key_variable))
    detail = f"{vendor.key_variable} is set (not tried)" if is_set else f"to use them: export {vendor.key_variable}=..."
    return Check(name, is_set, detail, optional=True)
