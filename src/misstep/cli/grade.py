from pathlib import Path
from typing import Annotated

import typer

import misstep
from misstep.cli.options import (
    Cluster,
    CodeBert,
    CodeBertModel,
    HistoryChoice,
    Jobs,
    NoCache,
    RunsOut,
    Sandbox,
    SuiteName,
    machine,
    show_scores,
)


def grade(
    suite: SuiteName,
    replies: Annotated[
        Path,
        typer.Argument(metavar="REPLIES", help="JSON or a table of task and reply, or a folder with one file a task."),
    ],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="[default: the file's]")] = None,
    history: HistoryChoice = "own",
    codebert: CodeBert = False,
    codebert_model: CodeBertModel = None,
    out: RunsOut = Path("runs"),
    jobs: Jobs = None,
    sandbox: Sandbox = "landlock",
    no_cache: NoCache = False,
    cluster: Cluster = None,
) -> None:
    """Grade replies that were made elsewhere."""
    show_scores(
        lambda: [
            misstep.grade(
                suite,
                replies,
                name=name,
                history=history,
                codebert=codebert_model or codebert,
                out=out,
                machine=machine(jobs, sandbox, no_cache, cluster),
            )
        ]
    )
