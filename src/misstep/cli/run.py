from pathlib import Path
from typing import Annotated, Literal

import typer

import misstep
from misstep.cli.durations import seconds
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
            help="A baseline (such as bayes, ideal, habits, classmates, correct), anthropic:MODEL, openai:MODEL, "
            "claude-code:MODEL, codex:MODEL, cmd:COMMAND or py:MODULE:NAME. Repeat for more.",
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
    effort: Annotated[
        Literal["low", "medium", "high", "xhigh", "max"] | None,
        typer.Option(help="Reasoning effort.  [default: high for Claude Code and Codex; else the server's]"),
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(metavar="N", help="Tasks at once.  [default: 8; agents: 4; py: 1]")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show a prompt, the calls and their likely cost, and send nothing.")
    ] = False,
    max_cost: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="Stop when these runs have cost this much, all told.")
    ] = None,
    price: Annotated[
        list[str] | None, typer.Option(metavar="[MODEL=]IN,OUT", help="Dollars a million tokens. Repeat for more.")
    ] = None,
    time_limit: Annotated[
        str | None, typer.Option(metavar="TIME", help="An agent's time a task: 90s, 10m or 1h.  [default: 30m]")
    ] = None,
    mount: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="An agent's own files, read-only. Repeat for more.")
    ] = None,
    agent_model: Annotated[
        str | None, typer.Option(metavar="PROVIDER:MODEL", help="The model that a cmd: agent may call.")
    ] = None,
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
    options: misstep.RunOptions = {
        "out": out,
        "probes": budgets,
        "history": history,
        "controls": controls,
        "codebert": codebert_model or codebert,
        "repeats": repeats,
        "base_url": base_url,
        "temperature": temperature,
        "max_tokens": max_tokens,
        "effort": effort,
        "concurrency": concurrency,
        "price": dict(map(_price, price or [])),
        "time_limit": None if time_limit is None else seconds(time_limit),
        "mounts": mount or [],
        "agent_model": agent_model,
        "machine": machine(jobs, sandbox, no_cache, cluster),
    }
    if dry_run:
        print(misstep.as_dry_run(misstep.dry_run(suites, predictors, max_cost=max_cost, **options)))
    else:
        show_scores(lambda: misstep.run(suites, predictors, max_cost=max_cost, **options))


def _price(text: str) -> tuple[str, list[float]]:
    model, _, rates = text.rpartition("=")
    try:
        return model, [float(rate) for rate in rates.split(",")]
    except ValueError:
        raise misstep.BadInput(f'--price takes dollars a million tokens, such as 3,15, and not "{text}".') from None
