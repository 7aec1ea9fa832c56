from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.cli.options import Cluster, CodeBert, CodeBertModel, Jobs, NoCache, RunsOut, Sandbox, machine, show_scores


def helm(
    run: Annotated[Path, typer.Argument(metavar="RUN_FOLDER", help="The folder that holds scenario_state.json.")],
    out: RunsOut = Path("runs"),
    course: Annotated[
        Path | None, typer.Option("--course", metavar="COURSE", help="CodeInsight, for the tests that HELM left out.")
    ] = None,
    codebert: CodeBert = False,
    codebert_model: CodeBertModel = None,
    jobs: Jobs = None,
    sandbox: Sandbox = "landlock",
    no_cache: NoCache = False,
    cluster: Cluster = None,
) -> None:
    """Grade a finished HELM run's replies, HELM's way and ours."""
    on = machine(jobs, sandbox, no_cache, cluster)
    show_scores(
        lambda: [misstep.import_helm(run, out=out, course=course, codebert=codebert_model or codebert, machine=on)]
    )
