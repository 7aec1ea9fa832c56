"""The baseline judge: a pool of threads that compiles each submission once, unconfined."""

import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from jinja2 import Template

from misstep.core.machine import usable_cores
from misstep.courses.course import Course
from misstep.courses.records import Submission
from misstep.judge.toolchain import COMPILERS

SEPARATOR = b"#<ab@17943918#@>#\n"
_parse = cache(lambda template: Template(template, trim_blocks=True))


def judge_all(course: Course) -> list[str]:
    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(lambda submission: _judge(course, submission), course.submissions()))


def _judge(course: Course, submission: Submission) -> str:
    """As CodeRunner does, a template's tests all run in one process."""
    rules, problem = course.rules, course.problems[submission.problem_id]
    program = submission.source
    if problem.template:
        cases = [{"testcode": test.code} for test in problem.tests]
        program = _parse(problem.template).render(STUDENT_ANSWER=program, TESTCASES=cases)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"program.{rules.language}")
        source.write_bytes(program.encode())
        build = [COMPILERS[rules.language], *rules.compile_flags, source, "-o", "program", *rules.link_flags]
        if subprocess.run(build, cwd=folder, capture_output=True).returncode:
            outputs = []
        elif problem.template:
            outputs = (_run(folder, "", rules.cpu_seconds) or b"").split(SEPARATOR)
        else:
            outputs = [_run(folder, test.stdin, rules.cpu_seconds) for test in problem.tests]
    return "".join(
        str(int(output is not None and rules.comparable(output) == rules.comparable(test.expected_output.encode())))
        for test, output in zip(problem.tests, outputs + [None] * len(problem.tests), strict=False)
    )


def _run(folder: str, stdin: str, seconds: float) -> bytes | None:
    """None if it crashes, is too slow, or prints more than Misstep too would allow."""
    Path(folder, "input").write_text(stdin)
    with (
        Path(folder, "input").open() as given,
        subprocess.Popen(
            ["timeout", str(seconds), "./program"],
            cwd=folder,
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process,
    ):
        output = process.stdout.read(128 << 10)
    return None if process.returncode else output
