from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.core.text import counted, printable


def worksheet(
    problems: Annotated[int, typer.Option(metavar="N", help="How many problems.")] = 20,
    digits: Annotated[int, typer.Option(metavar="N", help="The most digits in a number, from 2 to 5.")] = 4,
    csv: Annotated[bool, typer.Option("--csv", help="A grid to type the answers into, one row a pupil.")] = False,
    json: Annotated[bool, typer.Option("--json", help='A list of {"a", "b"}.')] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page to hand out.")] = None,
) -> None:
    """Print the subtraction problems that best tell bugs apart."""
    from misstep.subtraction.diagnosis import display

    if json and csv:
        raise misstep.BadInput("choose one of --json and --csv.")
    chosen = misstep.worksheet(problems, digits=digits, html=html)
    if json or csv:
        print(display.as_json(chosen) if json else display.worksheet_as_csv(chosen))
    elif html:
        print(printable(f"{html}: {counted(len(chosen), 'problem')}"))
    else:
        print(*chosen, sep="\n")
