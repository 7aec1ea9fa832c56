"""The judge beside HELM and a plain pool: sandbox on, outcome cache off unless a row says otherwise."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path

import measure
import plain_pool

import misstep
from misstep.core.writing import encode, write_lines
from misstep.courses.course import SUBMISSIONS, Course
from misstep.courses.practice import write_practice_course
from misstep.courses.records import Submission

HELM_SAMPLE = 12


def with_submissions(original: Path, name: str, submissions: Iterable[Submission]) -> Path:
    folder = Path(shutil.copytree(original, original.with_name(name)))
    write_lines(folder / SUBMISSIONS, map(encode, submissions))
    return folder


def passes(path: Path) -> list[str]:
    return [json.loads(line)["pass"] for line in path.read_bytes().splitlines()]


def against_the_pool(what: str, folder: Path, out: Path) -> float:
    theirs = []
    pool = measure.seconds(lambda: theirs.extend(plain_pool.judge_all(Course.open(folder))))
    ours = measure.misstep("judge", folder, "--out", out, "--no-cache").seconds
    measure.row(f"{what}, command", ours, "plain pool", pool)
    print(f"  same passes in {sum(map(str.__eq__, theirs, passes(out)))} of {len(theirs)}")
    if len(theirs) < 1000:
        machine = misstep.Machine(cache=False, progress=False)
        in_python = measure.seconds(lambda: misstep.judge_course(folder, out, machine=machine))
        measure.row(f"{what}, Python", in_python, "plain pool", pool)
    return ours


def against_helm(python: str, folder: Path, out: Path, ours: float) -> None:
    course = Course.open(folder)
    work = list(course.submissions())
    step = len(work) // HELM_SAMPLE | 1
    jobs = [
        {
            "template": (problem := course.problems[submission.problem_id]).template,
            "tests": [{"input": f"{t.code};", "std_in": t.stdin, "output": t.expected_output} for t in problem.tests],
            "answer": submission.source,
        }
        for submission in work[::step]
    ]
    script = Path(__file__).with_name("helm_sample.py")
    helm = json.loads(subprocess.check_output([python, script], input=json.dumps(jobs), text=True))
    scaled = helm["seconds"] * len(work) / len(jobs)
    measure.row(f"{len(work)} C++ submissions, command", ours, f"HELM, scaled from {len(jobs)}", scaled)
    print(f"  same passes in {sum(map(str.__eq__, helm['passes'], passes(out)[::step]))} of {len(jobs)}")


def with_the_cache(folder: Path, out: Path) -> None:
    first, second = (measure.misstep("judge", folder, "--out", out).seconds for _ in range(2))
    measure.row("second pass, cache on", second, "first pass", first)
    work = list(Course.open(folder).submissions())
    for size in 5_000, 500_000:
        copies = (each.model_copy(update={"id": str(n)}) for n, each in enumerate(islice(cycle(work), size)))
        cost = measure.misstep("judge", with_submissions(folder, f"copies-{size}", copies), "--out", out)
        print(f"{size:,} submissions (cached copies): {cost.megabytes:.0f} MB, {cost.seconds:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--helm-python", help="a Python that has crfm-helm")
    parser.add_argument("--course", type=Path, help="also time all of this course; the plain pool runs it UNCONFINED")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MISSTEP_CACHE_DIR"] = scratch
        practice, out = Path(scratch, "practice"), Path(scratch, "out.jsonl")
        write_practice_course(practice, students=8, seed="benchmark")
        different = list({each.source: each for each in Course.open(practice).submissions()}.values())
        folder = with_submissions(practice, "different", different)
        ours = against_the_pool(f"{len(different)} C++ submissions", folder, out)
        if options.helm_python:
            against_helm(options.helm_python, folder, out, ours)
        against_the_pool("one cold submission", with_submissions(practice, "one", different[:1]), out)
        with_the_cache(folder, out)
        if options.course:
            against_the_pool(f"all of {options.course.name}", options.course, out)


if __name__ == "__main__":
    main()
