from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.cli.options import note
from misstep.core.text import counted, printable


def diagnose(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="CSV or xlsx with the columns pupil, problem (as 502 - 178) and answer; "
            "or the grid of `misstep worksheet --csv`, filled in.",
        ),
    ],
    json: Annotated[bool, typer.Option("--json", help="A list with one object a pupil.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a printable page for the class.")] = None,
) -> None:
    """Find the bugs in pupils' subtraction. Not validated on real children."""
    from misstep.subtraction.diagnosis import display

    pupils = misstep.diagnose(file, html=html)
    if json:
        print(display.as_json(pupils))
    elif html:
        print(printable(f"{html}: {counted(len(pupils), 'pupil')}"))
    else:
        print(display.diagnoses_as_text(pupils))
    if json or html:
        note(display.NOT_VALIDATED)
