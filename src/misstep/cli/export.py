from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.cli.durations import seconds
from misstep.cli.options import HistoryChoice, SuiteName, note
from misstep.core.text import counted, printable

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Write a suite out for other tools.")


@app.command()
def prompts(
    suite: SuiteName,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A JSON Lines file, with one line a task.")],
    probes: Annotated[int, typer.Option(metavar="N", help="The probe budget that the prompts offer.")] = 0,
    history: HistoryChoice = "own",
) -> None:
    """Write each task's prompt, to be answered elsewhere."""
    header = misstep.export_prompts(suite, out, probes=probes, history=history).header
    print(printable(f"{out}: {counted(header.size, 'prompt')}"))
    if not header.shareable:
        note(
            "One task's answer can show in another's history, so replies to these prompts will be marked "
            "privileged. A suite built with --shareable avoids that."
        )


@app.command()
def harbor(
    suite: SuiteName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, with one folder a task.")],
    probes: Annotated[int, typer.Option(metavar="N", help="The probe budget of each task's oracle.")] = 0,
    time_limit: Annotated[str, typer.Option(metavar="TIME", help="An agent's time a task: 90s, 10m or 1h.")] = "30m",
) -> None:
    """Write a subtraction suite as Harbor tasks."""
    header = misstep.export_harbor(suite, out, probes=probes, time_limit=seconds(time_limit)).header
    print(printable(f"{out}: {counted(header.size, 'Harbor task')}"))
    note("The folder holds the keys, for the verifier: keep it as private as the suite.")
