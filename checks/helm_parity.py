"""Holds `--like-helm` and `import helm` against the real crfm-helm package, on simulated students.

Run it with `make check-helm`. It ends with the measured effect of HELM's faults.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path
from statistics import fmean

import misstep
from misstep.interop.helm.metrics import RATIO

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.cli import read_lines, write_lines
from support.codeinsight import practice_rows, write_sample

# The scenario, num_testcases, and how many of its instances HELM grades.
CASES = [
    ("student-mistake", 1, 99),
    ("student-mistake", -1, 11),
    ("student-coding", 1, 11),
    ("correct-code", 2, 11),
    ("edge-case", -1, 99),
    ("code-efficiency", 1, 5),
]
HELM_PYTHON, HELM_SIDE = Path(sys.argv[1]).absolute(), Path(__file__).absolute().with_name("helm_side.py")


def run_helm(case):
    kind, tests, most = case
    folder = Path(f"helm-{kind}{tests}")
    command = [HELM_PYTHON, HELM_SIDE, "sample", kind, str(tests), str(most), folder]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return folder


def require_same_instances(keys, theirs):
    assert keys.keys() == {instance["id"] for instance in theirs}
    for instance in theirs:
        key, extra = keys[instance["id"]], instance["extra_data"]
        tests = [{"input": t["code"], "std_in": t["stdin"], "output": t["expected_output"]} for t in key["tests"]]
        assert (tests, key["template"]) == (extra["test_cases"], extra["question_template"])
        assert list(map(int, key["passes"])) == extra.get("student_correctness_pattern", [])
        assert all(key["reference"] == reference["output"]["text"] for reference in instance["references"])


def gaps(run, keys, values):
    """Two timings never agree, so efficiency is held to HELM's formula, and to its zeros."""
    grades = {grade["task"]: grade["metrics"] for grade in read_lines(run.folder / "grades.jsonl")}
    for instance, saved in values.items():
        theirs = dict(saved)
        ours = {name[5:]: value for name, value in grades[keys[instance]["id"]].items() if name.startswith("helm/")}
        if RATIO in theirs:
            for side in ours, theirs:
                ratio = side.pop(RATIO, float("inf"))
                assert side.pop("efficiency_alignment_score") == (ratio if ratio <= 1 else 1 / ratio)
                side["has_a_ratio"] = float(0 < ratio < float("inf"))
        assert ours.keys() == theirs.keys(), (instance, ours, theirs)
        for name in theirs:
            gap = abs(ours[name] - theirs[name])
            assert gap <= (0.01 if name == "asm_distance" else 1e-9), (instance, name, ours[name], theirs[name])
            yield gap


def show_effects():
    suite = Path("student-mistake1")
    keys, works = read_lines(suite / "keys.jsonl"), read_lines(suite / "private/submissions.jsonl")
    sources = {work["id"]: work["source"] for work in works}
    solutions = {problem["id"]: problem["solution"] for problem in read_lines(suite / "private/problems.jsonl")}
    replies = {
        "own": lambda key: f"```c++\n{sources[key['submission_id']]}\n```",
        "own, cpp": lambda key: f"```cpp\n{sources[key['submission_id']]}\n```",
        "solution": lambda key: f"```c++\n{solutions[key['problem_id']]}\n```",
        "nothing": lambda key: "",
    }
    for name in "student-mistake1", "student-mistake-1":
        runs = [
            misstep.grade(
                name, write_lines("four.jsonl", [{"task": k["id"], "reply": reply(k)} for k in keys]), name=who
            )
            for who, reply in replies.items()
        ]
        print(f"\n{misstep.as_tables(runs, all_metrics=True)}")
    theirs = read_lines(suite / "private/helm.jsonl")
    print(f"\nPatterns that lost leading failures: {fmean(len(key['passes']) < 10 for key in theirs):.0%}")
    when = {(w["student_id"], w["source"]): w["submitted_at"] for w in read_lines("course/submissions.jsonl")}
    for name in "student-mistake1", "student-coding1":
        works = {work["id"]: work for work in read_lines(f"{name}/private/submissions.jsonl")}
        time = {id: when[work["student_id"], work["source"]] for id, work in works.items()}
        problems = {id: work["problem_id"] for id, work in works.items()}
        leaks = [
            any(time[id] > time[key["submission_id"]] or problems[id] == key["problem_id"] for id in key["history_ids"])
            for key in read_lines(f"{name}/keys.jsonl")
        ]
        print(f"{name[:-1]} histories with later work, or work at the target's problem: {fmean(leaks):.0%}")


def main():
    write_sample("sample", practice_rows(students=48, problems_each=7))
    misstep.import_codeinsight("sample", out="course")
    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(run_helm, CASES))
    counts = Counter()
    for (kind, tests, _), folder in zip(CASES, folders, strict=True):
        suite = misstep.make_suite(
            kind, f"{kind}{tests}", course="course", like_helm=True, tests=None if tests == 1 else tests
        )
        keys = {key["instance"]: key for key in read_lines(suite.folder / "private/helm.jsonl")}
        require_same_instances(keys, json.loads((folder / "instances.json").read_text()))
        values, state = (json.loads((folder / name).read_text()) for name in ("values.json", "scenario_state.json"))
        replies = [
            {"task": keys[each["instance"]["id"]]["id"], "reply": each["result"]["completions"][0]["text"]}
            for each in state["request_states"]
        ]
        runs = misstep.grade(suite, write_lines("replies.jsonl", replies)), misstep.import_helm(folder)
        largest = max(gap for run in runs for gap in gaps(run, keys, values))
        counts.update(instances=len(keys), replies=len(values))
        print(f"{kind}, num_testcases={tests}: {len(keys)} instances, {len(values)} replies, largest gap {largest:.4f}")
    assert counts["replies"] >= 40
    print(f"The same {counts['instances']} instances, and the same values for {counts['replies']} replies.", flush=True)
    show_effects()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main()
