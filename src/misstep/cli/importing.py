"""`misstep import`."""

import typer

from misstep.cli import import_behavior_probe, import_courses, import_helm

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Bring in another tool's files.")
for command in (
    import_courses.codeinsight,
    import_courses.c_pack_ipas,
    import_courses.table,
    import_courses.practice,
    import_helm.helm,
    import_behavior_probe.behavior_probe,
):
    app.command()(command)
