"""Every other step, through the command line and through Python, at the usual size and far above it."""

import json
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import measure

import misstep
from misstep.subtraction import populations
from misstep.subtraction.problems import random_problems, seeded

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import reference
from support.server import ModelServer, Say

QUIET = misstep.Machine(progress=False)
LATENCY, CONCURRENCY = 0.2, 64


def answer_table() -> None:
    hard, problems = populations.hard(), random_problems(seeded("benchmark"), {3: 1000, 4: 1000, 5: 1000})
    students, sample = hard.students, problems[:100].tolist()
    plain = measure.seconds(lambda: [reference.work(rule, a, b) for rule in hard.rules for a, b in sample])
    ours = measure.seconds(lambda: students.solve(problems))
    measure.row(
        f"2,304 students x {len(problems):,} problems", ours, "one at a time, scaled", plain * len(problems) / 100
    )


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


def chat(suite: str) -> None:
    tasks = json.loads(Path(suite, "suite.json").read_text())["size"]
    with ModelServer() as server:
        server.script = lambda request: (time.sleep(LATENCY), Say("no"))[1]
        options = ["-p", "openai:model", "--base-url", server.url, "--concurrency", CONCURRENCY]
        ours = measure.misstep("run", suite, *options, "--out", "chat-runs").seconds
    print()
    measure.row(
        f"{tasks:,} chat tasks, with start-up", ours, "the server's latency alone", -(-tasks // CONCURRENCY) * LATENCY
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        start_up = min(measure.command("-c", "import numpy, pydantic.main, typer").seconds for _ in range(5))
        help = min(measure.misstep("--help").seconds for _ in range(5))
        measure.row("misstep --help", help, "start-up: NumPy, pydantic, Typer", start_up)
        answer_table()
        for tasks in 100, 1000, 10_000:
            steps(tasks, start_up)
        chat("cli-1000")


if __name__ == "__main__":
    main()
