from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.cli.options import Cluster, Jobs, NoCache, Sandbox, machine
from misstep.core.text import printable


def judge(
    course: Annotated[Path, typer.Argument(metavar="COURSE", help="The course's folder.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A JSON Lines file, with one line a submission.")],
    stability: Annotated[bool, typer.Option("--stability", help="Also find which outcomes are stable.")] = False,
    jobs: Jobs = None,
    sandbox: Sandbox = "landlock",
    no_cache: NoCache = False,
    cluster: Cluster = None,
) -> None:
    """Compile and test every submission of a course."""
    found = misstep.judge_course(course, out, stability=stability, machine=machine(jobs, sandbox, no_cache, cluster))
    print(
        printable(f"{out}: {found.passed:,} passed, {found.failed:,} failed, {found.did_not_compile:,} did not compile")
    )
    if found.recorded:
        share = found.agreed / found.recorded
        print(f"{found.agreed:,} of {found.recorded:,} ({share:.1%}) agree with the course's record of passes.")
