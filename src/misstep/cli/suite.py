from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.cli.options import Cluster, Jobs, NoCache, Sandbox, machine
from misstep.core.text import counted, printable
from misstep.tracks import KINDS


def suite(
    kind: Annotated[str, typer.Argument(metavar="KIND", help=", ".join(KINDS))],
    out: Annotated[Path, typer.Option(metavar="SUITE", help="A new folder for the suite.")],
    tasks: Annotated[int | None, typer.Option(metavar="N", help="[default: 100, or all that a course gives]")] = None,
    seed: Annotated[str | None, typer.Option(metavar="S", help="[default: a fresh, secret one]")] = None,
    course: Annotated[Path | None, typer.Option("--course", metavar="COURSE", help="The course's folder.")] = None,
    students: Annotated[Path | None, typer.Option(metavar="FILE", help="Ask only about these, one id a line.")] = None,
    tests: Annotated[int | None, typer.Option(metavar="N", help="Use each problem's first N tests; -1 is all.")] = None,
    like_helm: Annotated[bool, typer.Option("--like-helm", help="Take HELM's instances, and add its metrics.")] = False,
    shareable: Annotated[bool, typer.Option("--shareable", help="Let no task show another's answer.")] = False,
    accept_disagreement: Annotated[
        bool,
        typer.Option("--accept-disagreement", help="Go on though under 90% agree with the course's record."),
    ] = False,
    jobs: Jobs = None,
    sandbox: Sandbox = "landlock",
    no_cache: NoCache = False,
    cluster: Cluster = None,
) -> None:
    """Make a suite of tasks, with their keys."""
    header = misstep.make_suite(
        kind,
        out,
        tasks=tasks,
        seed=seed,
        course=course,
        students=students,
        tests=tests,
        like_helm=like_helm,
        shareable=shareable,
        accept_disagreement=accept_disagreement,
        machine=machine(jobs, sandbox, no_cache, cluster),
    ).header
    size = counted(header.size, "task") + (f" from {counted(header.students, 'student')}" if header.students else "")
    print(printable(f"{out}: {size} ({header.about}), fingerprint {header.fingerprint}"))
    if tasks and header.size < tasks:
        print(f"The course gives no more than that, though {tasks:,} were asked for.")
    for caveat in header.caveats:
        print(printable(caveat))
    if header.left_out:
        print(f"Left out {counted(sum(header.left_out.values()), 'target')}:")
    for reason, count in header.left_out.items():
        print(f"{count:7,}  {reason}")
    if record := header.agreement:
        share = record.agreed / record.checked
        print(
            f"{record.agreed:,} of {record.checked:,} targets ({share:.1%}) agree with the course's record of passes."
        )
