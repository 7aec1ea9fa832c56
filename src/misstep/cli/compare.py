from json import dumps
from pathlib import Path
from typing import Annotated

import typer

import misstep


def compare(
    first: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    second: Annotated[Path, typer.Argument(metavar="OTHER", help="Another, on the same suite.")],
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="[default: the suite's headline]")] = None,
    json: Annotated[bool, typer.Option("--json", help="One object, for scripts.")] = False,
) -> None:
    """Say whether the gap between two runs is real."""
    found = misstep.compare(first, second, metric=metric)
    print(dumps(found.model_dump(mode="json"), indent=2) if json else found)
