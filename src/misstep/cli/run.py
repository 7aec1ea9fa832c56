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
    machine,
    show_scores,
)


def run(
    suites: Annotated[
        list[str],
        typer.Argument(metavar="SUITE...", help="Suites' folders, or a subtraction kind for its standard suite."),
    ],
    predictors: Annotated[
        list[str],
        typer.Option(
            "-p",
            "--predictor",
            metavar="PREDICTOR",
            help="A baseline (such as bayes, ideal, habits, classmates, correct), anthropic:MODEL, openai:MODEL "
            "or py:MODULE:NAME. Repeat for more.",
        ),
    ],
    probes: Annotated[str, typer.Option(metavar="N[,N]", help="Probe budgets, for subtraction.")] = "0",
    history: HistoryChoice = "own",
    controls: Annotated[bool, typer.Option("--controls", help="Run all three histories, for personal gain.")] = False,
    codebert: CodeBert = False,
    codebert_model: CodeBertModel = None,
    repeats: Annotated[int, typer.Option(metavar="N", help="Replies to ask for, for each task.")] = 1,
    out: RunsOut = Path("runs"),
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Another server, such as a local one.")] = None,
    temperature: Annotated[float | None, typer.Option(metavar="T", help="[default: the server's]")] = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="[default: the server's]")] = None,
    concurrency: Annotated[int | None, typer.Option(metavar="N", help="Calls at once.  [default: 8; py: 1]")] = None,
    jobs: Jobs = None,
    sandbox: Sandbox = "landlock",
    no_cache: NoCache = False,
    cluster: Cluster = None,
) -> None:
    """Run predictors on suites, or resume."""
    try:
        budgets = [int(budget) for budget in probes.split(",")]
    except ValueError:
        raise misstep.BadInput(f'--probes takes whole numbers, such as 0,10, and not "{probes}".') from None
    show_scores(
        lambda: misstep.run(
            suites,
            predictors,
            out=out,
            probes=budgets,
            history=history,
            controls=controls,
            codebert=codebert_model or codebert,
            repeats=repeats,
            base_url=base_url,
            temperature=temperature,
            max_tokens=max_tokens,
            concurrency=concurrency,
            machine=machine(jobs, sandbox, no_cache, cluster),
        )
    )
