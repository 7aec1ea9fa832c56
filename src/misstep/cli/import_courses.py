from pathlib import Path
from typing import Annotated, Literal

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


def table(
    problems: Annotated[Path, typer.Option(metavar="FILE", help="One row a test: CSV, xlsx or Parquet.")],
    submissions: Annotated[Path, typer.Option(metavar="FILE", help="One row a submission.")],
    out: CourseOut,
    column: Annotated[
        list[str] | None, typer.Option(metavar="OURS=THEIRS", help="Your name for a column. Repeat for more.")
    ] = None,
    language: Annotated[str, typer.Option(metavar="cpp|c")] = "cpp",
    compile_flags: Annotated[str, typer.Option(metavar="FLAGS", help='Such as "-std=c++17 -Wall".')] = "",
    link_flags: Annotated[str, typer.Option(metavar="FLAGS")] = "-lm",
    compare: Annotated[Literal["exact", "trimmed"], typer.Option(help="Whether outer white space counts.")] = "trimmed",
    cpu_seconds: Annotated[float, typer.Option(metavar="S", help="The limit for one test.")] = 2,
    dates: Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="How to read 6/10/23.")] = None,
) -> None:
    """Your own tables of problems and submissions, as a course."""
    if unpaired := [pair for pair in column or [] if "=" not in pair]:
        raise misstep.BadInput(f'--column takes OURS=THEIRS, such as source=Code, and not "{unpaired[0]}".')
    kept = misstep.import_table(
        problems,
        submissions,
        out=out,
        columns=[pair.partition("=")[::2] for pair in column or []],
        language=language,
        compile_flags=compile_flags,
        link_flags=link_flags,
        compare=compare,
        cpu_seconds=cpu_seconds,
        dates=dates,
    )
    _report(kept, out)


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
            print(heading, *(f"{count:9,}  {printable(cause)}" for cause, count in counts.most_common()), sep="\n")
