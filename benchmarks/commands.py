"""Every other step, through the command line and through Python, at the usual size and far above it."""

import tempfile
from contextlib import chdir
from pathlib import Path

import measure

import misstep

QUIET = misstep.Machine(progress=False)


def steps(tasks: int, start_up: float) -> None:
    print(f"\n{tasks:,} hard tasks{'':17} command   x start-up   peak     Python")
    cli, py = f"cli-{tasks}", f"py-{tasks}"

    def show(what: str, arguments: list[object], call: object) -> None:
        cost, in_python = measure.misstep(*arguments), measure.seconds(call)
        ratio = cost.seconds / start_up
        print(f"{what:30} {cost.seconds:7.2f} s {ratio:9.1f} {cost.megabytes:6.0f} MB {in_python:7.2f} s")

    show(
        "suite",
        ["suite", "subtraction-hard", "--tasks", tasks, "--seed", "benchmark", "--out", cli],
        lambda: misstep.make_suite("subtraction-hard", py, tasks=tasks, seed="benchmark", machine=QUIET),
    )
    for what in "run ideal, 10 probes", "run again, nothing left":
        show(
            what,
            ["run", cli, "-p", "ideal", "--probes", 10, "--out", f"{cli}-runs"],
            lambda: misstep.run(py, "ideal", probes=10, out=f"{py}-runs", machine=QUIET),
        )
    show("report", ["report", f"{cli}-runs"], lambda: misstep.as_tables(misstep.read_scores(f"{py}-runs")))
    show(
        "export prompts", ["export", "prompts", cli, "--out", "prompts"], lambda: misstep.export_prompts(py, "prompts")
    )
    [replies] = Path(f"{cli}-runs").glob("*/replies.jsonl")
    show(
        "grade",
        ["grade", cli, replies, "--out", f"{cli}-runs"],
        lambda: misstep.grade(py, replies, out=f"{py}-runs", machine=QUIET),
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        start_up = min(measure.command("-c", "import numpy, pydantic.main, typer").seconds for _ in range(5))
        help = min(measure.misstep("--help").seconds for _ in range(5))
        measure.row("misstep --help", help, "start-up: NumPy, pydantic, Typer", start_up)
        for tasks in 100, 1000, 10_000:
            steps(tasks, start_up)


if __name__ == "__main__":
    main()
