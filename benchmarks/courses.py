"""A log in CodeInsight's format at two sizes: importing it, and building a small suite from it."""

import argparse
import csv
import os
import random
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing
from datetime import datetime, timedelta
from pathlib import Path

import measure

import misstep

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.codeinsight import row, write_csv

PROBLEMS, ROWS_A_STUDENT = 400, 1000
PADDING = "".join(f"int helper{n}(int x) {{\n    return x * {n} + 1;\n}}\n" for n in range(8))


def attempts(student: int):
    """Nine wrong attempts and a right one, at each problem of one of four courses."""
    chance, time = random.Random(student), datetime(2023, 9, 1)
    for problem in range(student % 4, PROBLEMS, 4):
        for attempt in range(10):
            time += timedelta(hours=2)
            failed = chance.randrange(10) if attempt < 9 else -1
            source = (
                f"{PADDING}int f(int n) {{ // {chance.random()}\n    return n == {failed} ? -1 : n + {problem};\n}}"
            )
            passes = "".join(str(int(test != failed)) for test in range(10))
            yield student, problem, f"{time.day}/{time.month}/{time:%y, %H:%M:%S}", source, float(passes)


def write_log(folder: Path, rows: int) -> None:
    write_csv(folder / "question_infos.csv", [row(0, n, "", "", "") | {"question_id": n} for n in range(PROBLEMS)])
    with (folder / "main_data.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["student_id", "question_unittest_id", "timestamp", "response", "pass"])
        writer.writerows(each for student in range(rows // ROWS_A_STUDENT) for each in attempts(student))


def read_plainly(path: Path) -> None:
    with path.open(newline="") as file:
        sum(1 for _ in csv.DictReader(file))


def main(sizes: list[int], tasks: int) -> None:
    for rows in sizes:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            write_log(Path("log"), rows)
            plain = measure.seconds(lambda: read_plainly(Path("log/main_data.csv")))
            cost = measure.misstep("import", "codeinsight", "log", "--out", "course")
            measure.row(
                f"import {rows:,} rows ({cost.megabytes:.0f} MB), command", cost.seconds, "only reading them", plain
            )
            if rows < max(sizes):
                in_python = measure.seconds(lambda: misstep.import_codeinsight("log", out="again"))
                measure.row(f"import {rows:,} rows, Python", in_python, "only reading them", plain)
                continue
            os.environ["MISSTEP_CACHE_DIR"] = scratch
            cost = measure.misstep("suite", "student-mistake", "--course", "course", "--tasks", tasks, "--out", "suite")
            with closing(sqlite3.connect("outcomes.sqlite")) as cache:
                [judged] = cache.execute("SELECT count(*) FROM outcomes").fetchone()
            print(
                f"suite --tasks {tasks}: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB, {judged:,} submissions judged"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[300_000, 3_000_000])
    parser.add_argument("--tasks", type=int, default=200)
    options = parser.parse_args()
    main(options.rows, options.tasks)
