"""A report on 20 runs of 1,000 tasks, against a Python process that only parses the same files' JSON."""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import measure

import misstep

RUNS, TASKS = 20, 1000
QUIET = misstep.Machine(progress=False)
PARSE = "import glob, json\nfor f in glob.glob('runs/*/*.jsonl'):\n for line in open(f, 'rb'): json.loads(line)"


def make_runs() -> None:
    """Copies of two baselines' runs, made to count as rivals so that every pair is tested."""
    misstep.make_suite("subtraction-hard", "suite", tasks=TASKS, seed="benchmark", machine=QUIET)
    originals = misstep.run("suite", ["bayes", "ideal"], probes=1, out="originals", machine=QUIET)
    for number in range(RUNS):
        header = Path(shutil.copytree(originals[number % 2].folder, f"runs/{number}"), "run.json")
        changes = {"predictor": f"copy-{number}", "privileged": False}
        header.write_text(json.dumps(json.loads(header.read_text()) | changes))


def time_reports() -> None:
    parsing = min(measure.command("-c", PARSE).seconds for _ in range(3))
    for options, times in ([], 3), (["--html", "public.html"], 3), (["--html", "private.html", "--private"], 1):
        cost = min(measure.misstep("report", "runs", *options) for _ in range(times))
        measure.row(" ".join(["report", *options]), cost.seconds, "parsing the runs' JSON", parsing)
        size = f", page {Path(options[1]).stat().st_size / 1e6:.1f} MB" if options else ""
        print(f"  peak {cost.megabytes:.0f} MB{size}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        make_runs()
        time_reports()
