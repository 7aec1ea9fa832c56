"""All of C-Pack-IPAs: the judge against the course's record, the suite, and the baselines' figures.

Run it with `make check-c-pack COURSE=FOLDER`. It takes about a quarter of an hour on two cores.
"""

import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import misstep
from misstep.stats.means import paired_difference


def show_held_out(runs, keys):
    """`habits` was designed on the students with even numbers."""
    tasks = [key["id"] for key in keys if int(key["submission_id"].split("stu_")[1][:3]) % 2]
    found = {(run.predictor, run.history): run.results for run in runs}
    students, ours = found["habits", "own"].students(tasks), found["habits", "own"].values("error_accuracy", tasks)
    print(f"\nOn the {len(tasks)} tasks of odd-numbered students, habits scores {sum(ours) / len(ours):.1%}.")
    for other in ("classmates", "own"), ("habits", "swapped"):
        gap = paired_difference(ours, found[other].values("error_accuracy", tasks), students)
        print(f"Against {' '.join(other)}: {gap.mean:+.1%} ({gap.low:+.1%} to {gap.high:+.1%})")


def main(course):
    suite = misstep.make_suite("student-mistake", "suite", course=course, seed=1)
    assert 450 <= suite.header.size <= 550
    runs = misstep.run(suite, ["replay", "correct", "empty"], machine=misstep.Machine(cache=False))
    assert {run.predictor: run.headline.mean for run in runs} == {"replay": 1, "correct": 0, "empty": 0}
    misstep.run(suite, ["classmates", "silent"])
    misstep.run(suite, "habits", controls=True)
    print(misstep.as_tables(misstep.read_scores(), all_metrics=True))
    show_held_out(misstep.read_scores(), list(map(json.loads, suite.lines["keys.jsonl"])))

    judged = misstep.judge_course(course, "judged.jsonl")
    print(f"\n{judged.agreed:,} of {judged.recorded:,} pass patterns equal the course's record.")
    assert judged.agreed >= 0.99 * judged.recorded


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(folder)
