from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.cli.options import Jobs, NoCache, Sandbox, machine, note, show_scores
from misstep.core.text import printable


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to keep its files.")] = Path("misstep-demo"),
    jobs: Jobs = None,
    sandbox: Sandbox = "landlock",
    no_cache: NoCache = False,
) -> None:
    """Try both tracks, with no key and no download."""
    from misstep.api.demo import PAGE

    show_scores(lambda: misstep.demo(out, machine=machine(jobs, sandbox, no_cache)))
    note(f"\nThe course, suite and runs are in {printable(str(out))}. To add a model, and then run this again:")
    note(f"  misstep run subtraction-hard -p anthropic:MODEL --probes 0,3 --out {printable(str(out / 'runs'))}")
    note(f"\nOpen the leaderboard: {(out / PAGE).resolve().as_uri()}")
