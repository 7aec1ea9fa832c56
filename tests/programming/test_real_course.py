"""C-Pack-IPAs: real students' C programs, with the verdicts that their course recorded."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from support.cli import means, misstep, read_lines, report, write_lines

pytestmark = pytest.mark.usefixtures("can_judge")


def submissions(course):
    return [json.loads(line) for line in gzip.open(course / "submissions.jsonl.gz")]


def build_and_check(course):
    misstep("suite", "student-mistake", "--course", course, "--out", "suite")
    misstep("run", "suite", "-p", "replay", "-p", "correct", "-p", "empty", "--no-cache")
    assert {run["predictor"]: means(run)["error_accuracy"] for run in report()} == {
        "replay": 1,
        "correct": 0,
        "empty": 0,
    }
    return read_lines("suite/keys.jsonl")


@pytest.mark.slow
def test_a_few_real_students(data):
    Path("course").mkdir()
    for name in "course.toml", "problems.jsonl":
        shutil.copyfile(data / "c-pack-ipas" / name, f"course/{name}")
    work = [s for s in submissions(data / "c-pack-ipas") if s["student_id"] < "stu_011"]
    write_lines("course/submissions.jsonl", [s for s in work if "time_limit" not in s["recorded"].get("verdicts", [])])
    keys, by_id = build_and_check("course"), {s["id"]: s for s in work}
    assert len(keys) >= 20
    for key in keys:
        target, history = by_id[key["submission_id"]], [by_id[id] for id in key["history_ids"]]
        assert all(past["student_id"] == target["student_id"] and past["order"] < target["order"] for past in history)
        assert len({attempt["problem_id"] for attempt in [target, *history]}) == 4
