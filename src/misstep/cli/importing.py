"""`misstep import`. Each format's command is a file of its own."""

import typer

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Bring in another tool's files.")
