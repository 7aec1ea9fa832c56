"""Options and output that several commands share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import misstep
from misstep.core.machine import Machine, SandboxChoice, usable_cores

if TYPE_CHECKING:
    from misstep.report.scores import RunScores

SuiteName = Annotated[
    str,
    typer.Argument(metavar="SUITE", help="A suite's folder, or a subtraction kind for its standard suite."),
]
RunsOut = Annotated[Path, typer.Option("--out", metavar="RUNS", help="The folder that holds one folder a run.")]
HistoryChoice = Annotated[
    Literal["own", "swapped", "none"], typer.Option(help="Whose earlier work a programming task shows.")
]
CodeBert = Annotated[bool, typer.Option("--codebert", help="Add codebert_similarity. Needs the codebert extra.")]
CodeBertModel = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="The same, with another encoder: a name on Hugging Face or a folder."),
]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Programs judged at once.  [default: one a core]")]
Sandbox = Annotated[SandboxChoice, typer.Option(help="With none, programs run unconfined: only for code you trust.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor keep cached outcomes.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Judge on this Dask scheduler's workers.")]


def machine(jobs: int | None, sandbox: SandboxChoice, no_cache: bool, cluster: str | None = None) -> Machine:
    return Machine(usable_cores() if jobs is None else jobs, sandbox, cache=not no_cache, cluster=cluster)


def show_scores(work: "Callable[[], list[RunScores]]") -> None:
    """Prints the table, also of runs that stopped part of the way."""
    try:
        scores = work()
    except misstep.IncompleteRuns as stopped:
        if stopped.scores:
            print(misstep.as_tables(stopped.scores), flush=True)
        raise
    except KeyboardInterrupt:
        note("Stopped. Finished tasks are saved: run the same command again to resume.")
        raise typer.Exit(1) from None
    print(misstep.as_tables(scores), flush=True)


def note(text: str) -> None:
    print(text, file=sys.stderr)
