from pathlib import Path
from typing import Annotated

import typer

import misstep


def report(
    runs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUNS]...", help="Runs, or folders of them.  [default: runs]"),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="A list with one object a run.")] = False,
    csv: Annotated[bool, typer.Option("--csv", help="One row a run.")] = False,
) -> None:
    """Show the scores of runs."""
    if json and csv:
        raise misstep.BadInput("choose one of --json and --csv.")
    write = misstep.as_json if json else misstep.as_csv if csv else misstep.as_tables
    print(write(misstep.read_scores(runs or "runs")))
