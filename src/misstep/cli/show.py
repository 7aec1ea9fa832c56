from pathlib import Path
from typing import Annotated

import typer

import misstep


def show(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    task: Annotated[
        str | None, typer.Argument(metavar="[TASK]", help="A task's id, or its start. Without it, list the tasks.")
    ] = None,
    suite: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's suite, if it has moved.")] = None,
) -> None:
    """Show why a run missed: a task's evidence, key and reply."""
    print(misstep.show(run, task, suite=suite))
