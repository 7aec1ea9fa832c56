"""Every command and its Python call, at the usual size and at ten times that, beside a bare start-up.

The judge's cache is warm, so the programming rows show what Misstep adds to compiling. judge.py times that.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir
from itertools import dropwhile
from pathlib import Path
from string import Template

import measure

# What is timed, the command, and the call. Each side writes in a folder of its own, and reads its inputs from `..`.
STEPS = [
    ("suite subtraction-easy", "suite subtraction-easy --tasks $tasks --seed 1 --out easy",
     'make_suite("subtraction-easy", "easy", tasks=$tasks, seed=1)'),
    ("suite subtraction-hard", "suite subtraction-hard --tasks $tasks --seed 1 --out hard",
     'make_suite("subtraction-hard", "hard", tasks=$tasks, seed=1)'),
    ("suite subtraction-classroom", "suite subtraction-classroom --tasks $tasks --seed 1 --out classroom",
     'make_suite("subtraction-classroom", "classroom", tasks=$tasks, seed=1)'),
    ("run bayes, hard, 3 probes", "run hard -p bayes --probes 3", 'run("hard", "bayes", probes=3)'),
    ("run ideal, hard, 3 probes", "run hard -p ideal --probes 3", 'run("hard", "ideal", probes=3)'),
    ("run bayes, classroom, 3 probes", "run classroom -p bayes --probes 3 --out other",
     'run("classroom", "bayes", probes=3, out="other")'),
    ("run, with nothing left to do", "run hard -p bayes --probes 3", 'run("hard", "bayes", probes=3)'),
    ("run --dry-run", "run hard -p openai:gpt-4o --dry-run", 'dry_run("hard", "openai:gpt-4o")'),
    ("grade", "grade hard $bayes/replies.jsonl --out other", 'grade("hard", "$bayes/replies.jsonl", out="other")'),
    ("report", "report", "as_tables(read_scores())"),
    ("report --html", "report --html page.html", 'write_page(read_scores(), "page.html")'),
    ("report --html --private", "report --html page.html --private",
     'write_page(read_scores(), "page.html", private=True)'),
    ("compare", "compare $bayes $ideal", 'compare("$bayes", "$ideal")'),
    ("show RUN", "show $bayes", 'show("$bayes")'),
    ("show RUN TASK", "show $bayes $task", 'show("$bayes", "$task")'),
    ("export prompts", "export prompts hard --out prompts", 'export_prompts("hard", "prompts")'),
    ("export harbor", "export harbor hard --probes 3 --out harbor", 'export_harbor("hard", "harbor", probes=3)'),
    ("import behavior-probe", "import behavior-probe ../behavior-probe --out theirs",
     'import_behavior_probe("../behavior-probe", "theirs")'),
    ("diagnose", "diagnose ../class.csv", 'diagnose("../class.csv")'),
    ("worksheet", "worksheet --problems $problems", "worksheet($problems)"),
    ("import practice", "import practice --students $students --out practice",
     'import_practice(students=$students, out="practice")'),
    ("import c-pack-ipas", "import c-pack-ipas ../c-pack --out c-pack", 'import_c_pack("../c-pack", out="c-pack")'),
    ("import codeinsight", "import codeinsight ../codeinsight --out codeinsight",
     'import_codeinsight("../codeinsight", out="codeinsight")'),
    ("import table", "import table --problems ../problems.csv --submissions ../submissions.csv --language c "
     "--compare exact --out course",
     'import_table("../problems.csv", "../submissions.csv", language="c", compare="exact", out="course")'),
    ("import helm", "import helm ../helm --out other", 'import_helm("../helm", out="other")'),
    ("judge", "judge course --out judged", 'judge_course("course", "judged")'),
    *(
        (f"suite {kind}", f"suite {kind} --course course --seed 1 --out {kind}",
         f'make_suite("{kind}", "{kind}", course="course", seed=1)')
        for kind in ("student-mistake", "student-coding", "edge-case", "code-efficiency", "correct-code")
    ),
    ("run classmates, student-mistake", "run student-mistake -p classmates --out code",
     'run("student-mistake", "classmates", out="code")'),
    ("run habits, student-mistake", "run student-mistake -p habits --out code",
     'run("student-mistake", "habits", out="code")'),
    ("report --html --private, on those", "report code --html page.html --private",
     'write_page(read_scores("code"), "page.html", private=True)'),
]  # fmt: skip

TIME_A_CALL = "import time; from misstep import *; start = time.perf_counter(); {}; print(time.perf_counter() - start)"


def fill(text: str, scale: int) -> str:
    sizes = {"tasks": 100 * scale, "students": 150 * scale, "problems": 10 * scale}
    runs = {path.name.split("_")[1]: path for path in Path("runs").glob("*")}
    keys = Path("hard/keys.jsonl")
    task = json.loads(keys.read_text().partition("\n")[0])["id"] if keys.exists() else ""
    return Template(text).substitute(sizes | runs, task=task)


def time_steps(scale: int, steps: list[tuple[str, str, str]]) -> list[tuple[measure.Cost, float]]:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        measure.command(Path(__file__).with_name("inputs.py"), scale)
        for side in "command", "python":
            Path(side).mkdir()
        os.sync()  # Or writing the inputs out would slow the first steps.
        found = []
        for what, command, call in steps:
            with chdir("command"):
                cost = measure.misstep(*shlex.split(fill(command, scale)))
            with chdir("python"):
                script = TIME_A_CALL.format(fill(call, scale))
                done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
            found.append((cost, float(done.stdout)))
            print(f"{what} at {scale}x: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB", file=sys.stderr)
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=int, nargs=2, default=[1, 10], help="the two multiples of the usual size")
    small, large = parser.parse_args().scales
    with tempfile.TemporaryDirectory() as cache:
        os.environ["MISSTEP_CACHE_DIR"] = cache
        start_up = min(measure.command("-c", "import numpy, pydantic.main, typer").seconds for _ in range(5))
        for command in ["--help"], ["doctor"], ["demo", "--out", f"{cache}/demo"]:
            cost = measure.misstep(*command)
            measure.row(f"misstep {command[0]}", cost.seconds, "start-up: NumPy, pydantic, Typer", start_up)
        time_steps(1, list(dropwhile(lambda step: step[0] != "import table", STEPS)))  # Warms the cache.
        usual, tenfold = time_steps(small, STEPS), time_steps(large, STEPS)
    print(f"\n| step | command at {small}x, {large}x | in start-ups | Python | its growth | peak MB |")
    print("| --- " * 6 + "|")
    for (what, _, _), (one, one_call), (ten, ten_call) in zip(STEPS, usual, tenfold, strict=True):
        print(
            f"| {what} | {one.seconds:.2f}, {ten.seconds:.2f} s "
            f"| {one.seconds / start_up:.0f}, {ten.seconds / start_up:.0f} "
            f"| {one_call:.2f}, {ten_call:.2f} s | {ten_call / one_call:.1f}x "
            f"| {one.megabytes:.0f}, {ten.megabytes:.0f} |"
        )


if __name__ == "__main__":
    main()
