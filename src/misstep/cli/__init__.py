"""The `misstep` command: one file a command, with no logic of its own."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from misstep.cli import (
    compare,
    demo,
    diagnose,
    doctor,
    export,
    grade,
    importing,
    judge,
    report,
    run,
    show,
    suite,
    worksheet,
)
from misstep.core.errors import WRONG_PLACE, MisstepError
from misstep.core.text import printable

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    suite.suite,
    run.run,
    grade.grade,
    report.report,
    compare.compare,
    show.show,
    judge.judge,
    doctor.doctor,
    diagnose.diagnose,
    worksheet.worksheet,
):
    app.command()(command)
app.add_typer(importing.app, name="import")
app.add_typer(export.app, name="export")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"misstep {version('misstep')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _misstep(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Measure whether a model can predict how one particular student gets things wrong."""


def main() -> None:
    # Our arrays are small, and a pool of BLAS threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The model clients load a great many lasting objects, which Python would scan often, and once more at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="misstep")
    except MisstepError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(printable(f"error: {where}{error.strerror or error}."), file=sys.stderr)
        sys.exit(2 if isinstance(error, WRONG_PLACE) else 1)
