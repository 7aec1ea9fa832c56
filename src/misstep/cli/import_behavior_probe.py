from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.core.text import counted, printable


def behavior_probe(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="The folder that holds public/ and private/.")],
    out: Annotated[Path, typer.Option(metavar="SUITE", help="A new folder for the suite.")],
) -> None:
    """Make a suite of Behavior-Probe's own tasks and keys."""
    header = misstep.import_behavior_probe(source, out).header
    print(printable(f"{out}: {counted(header.size, 'task')} of {header.kind}, fingerprint {header.fingerprint}"))
    print(printable(f"To grade submissions, name each file after its task and run: misstep grade {out} FOLDER"))
