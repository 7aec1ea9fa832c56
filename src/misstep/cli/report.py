from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.cli.options import note
from misstep.core.text import printable


def report(
    runs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUNS]...", help="Runs, or folders of them.  [default: runs]"),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="A list with one object a run.")] = False,
    csv: Annotated[bool, typer.Option("--csv", help="One row a run.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the leaderboard, as one page.")] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Add keys, replies and students' code to the page. Not for publishing.")
    ] = False,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's heading.")] = None,
    suite: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="For --private, a suite that has moved. Repeat for more.")
    ] = None,
    all_metrics: Annotated[bool, typer.Option("--all", help="Show every metric in the table.")] = False,
) -> None:
    """Show the scores of runs, or write their leaderboard."""
    if json + csv + (html is not None) > 1:
        raise misstep.BadInput("choose one of --json, --csv and --html.")
    if html is None and (private or title is not None):
        raise misstep.BadInput("--private and --title are for the page. Add --html FILE.")
    if suite and not private:
        raise misstep.BadInput("only a private page reads suites. Add --private, or leave out --suite.")
    scores = misstep.read_scores(runs or "runs")
    if html is not None:
        misstep.write_page(scores, html, private=private, title=title, suites=suite or ())
        note(f"Wrote {printable(str(html))}." + " It holds keys and students' work: do not publish it." * private)
    elif json or csv:
        print(misstep.as_json(scores) if json else misstep.as_csv(scores))
    else:
        print(misstep.as_tables(scores, all_metrics=all_metrics))
