from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.core.text import counted, printable

CourseOut = Annotated[Path, typer.Option(metavar="COURSE", help="A new folder for the course.")]


def codeinsight(
    out: CourseOut,
    source: Annotated[
        str | None, typer.Argument(metavar="[SOURCE]", help="A folder.  [default: download the public sample]")
    ] = None,
) -> None:
    """CodeInsight's scenario files or full log, as a course."""
    _report(misstep.import_codeinsight(source, out=out), out)


def c_pack_ipas(
    out: CourseOut,
    source: Annotated[
        str | None, typer.Argument(metavar="[CLONE]", help="A folder or archive.  [default: download it]")
    ] = None,
) -> None:
    """C-Pack-IPAs, real students' openly licensed C, as a course."""
    _report(misstep.import_c_pack(source, out=out), out)


def practice(
    out: CourseOut,
    students: Annotated[int, typer.Option(metavar="N")] = 30,
    seed: Annotated[str, typer.Option(metavar="S")] = "practice",
    null: Annotated[bool, typer.Option("--null", help="Let no mistake depend on who makes it.")] = False,
) -> None:
    """The bundled C++ course, with simulated students."""
    _report(misstep.import_practice(out=out, students=students, seed=seed, null=null), out)


def _report(kept: "misstep.Imported", out: Path) -> None:
    size = f"{counted(kept.submissions, 'submission')} by {counted(kept.students, 'student')}"
    print(printable(f"{out}: kept {size}, at {counted(kept.problems, 'problem')} ({kept.name})"))
    for heading, counts in ("Dropped:", +kept.dropped), ("Of those kept:", +kept.remarks):
        if counts:
            print(heading, *(f"{count:9,}  {cause}" for cause, count in counts.most_common()), sep="\n")
