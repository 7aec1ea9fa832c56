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
    all_metrics: Annotated[bool, typer.Option("--all", help="Show every metric in the table.")] = False,
) -> None:
    """Show the scores of runs."""
    if json and csv:
        raise misstep.BadInput("choose one of --json and --csv.")
    scores = misstep.read_scores(runs or "runs")
    if json or csv:
        print(misstep.as_json(scores) if json else misstep.as_csv(scores))
    else:
        print(misstep.as_tables(scores, all_metrics=all_metrics))
