import json
import random
import shutil
from pathlib import Path

import pytest

from support import courses
from support.cli import means, misstep, read_lines, refusal, report, write_lines
from support.courses import small_submissions, submission, write_small_course
from support.snapshots import assert_matches_snapshot

pytestmark = pytest.mark.usefixtures("can_judge")

RECORDS = {"no_newline": "000", "wrong_on_three": "110", "crashes_on_one": "011", "right": "111"}


def build(course, *options, out="suite"):
    return misstep("suite", "student-mistake", "--course", course, "--out", out, "--seed", 1, *options).stdout


def header(suite="suite"):
    return json.loads(Path(suite, "suite.json").read_text())


def by_target(suite):
    pairs = zip(read_lines(f"{suite}/keys.jsonl"), read_lines(f"{suite}/tasks.jsonl"), strict=True)
    return {key["submission_id"]: (key, task) for key, task in pairs}


def with_records(changes=None):
    def record(work):
        number = int(work["problem_id"][1:])
        return next((p for name, p in RECORDS.items() if getattr(courses, name)(number) in work["source"]), "000")

    return [work | {"pass": (changes or {}).get(work["id"], record(work))} for work in small_submissions()]


def test_targets_are_first_mistakes_with_three_strictly_earlier_ones(small_suite):
    assert {target: key["history_ids"] for target, (key, _) in by_target(small_suite).items()} == {
        "ann-6-p4": ["ann-1-p1", "ann-3-p2", "ann-4-p3"],
        "ann-9-p5": ["ann-3-p2", "ann-4-p3", "ann-6-p4"],
        "ann-10-p6": ["ann-4-p3", "ann-6-p4", "ann-9-p5"],
        "bob-4-p4": ["bob-1-p1", "bob-2-p2", "bob-3-p3"],
        "bob-5-p5": ["bob-2-p2", "bob-3-p3", "bob-4-p4"],
        "cat-4-p5": ["cat-2-p2", "cat-3-p3", "cat-3-p4"],
    }
    assert header(small_suite)["left_out"] == {"fewer than three earlier mistakes at other problems": 10}


def test_the_profile_counts_only_earlier_work(small_suite):
    _, task = by_target(small_suite)["ann-6-p4"]
    assert task["profile"] == [
        {"topic": "early", "problems": 2, "solved_rate": 0.5, "submissions": 3, "pass_rate": 0.3333},
        {"topic": "late", "problems": 2, "solved_rate": 0, "submissions": 2, "pass_rate": 0},
    ]


def test_a_task_shows_neither_its_target_nor_a_solution(small_suite):
    for target, (_, task) in by_target(small_suite).items():
        student, order, _ = target.split("-")
        assert f"/* {student[0]} {order} */" not in json.dumps(task)
        assert "solution" not in task["problem"]


def test_the_prompt_in_full(small_suite):
    warning = misstep("export", "prompts", small_suite, "--out", "prompts.jsonl").stderr
    prompts = {line["task"]: line["prompt"] for line in read_lines("prompts.jsonl")}
    assert_matches_snapshot("student-mistake.md", prompts[by_target(small_suite)["bob-4-p4"][1]["id"]])
    assert "--shareable" in warning


def test_other_histories(small_suite):
    for history in "swapped", "none":
        misstep("export", "prompts", small_suite, "--out", history, "--history", history)
    swapped, none = ({line["task"]: line["prompt"] for line in read_lines(name)} for name in ("swapped", "none"))
    for target, (key, _) in by_target(small_suite).items():
        student, _, problem = target.split("-")
        [donor] = {id.split("-")[0] for id in key["swapped_history_ids"]}
        assert donor != student
        assert not any(id.endswith(problem) for id in key["swapped_history_ids"])
        assert (swapped[key["id"]].count(f"/* {donor[0]} "), swapped[key["id"]].count(f"/* {student[0]} ")) == (3, 0)
        assert "/* " not in none[key["id"]]
        assert "record so far" not in none[key["id"]]
    # Cat fails as often as Ann, and Bob far less often.
    assert by_target(small_suite)["ann-6-p4"][0]["swapped_history_ids"] == ["cat-1-p1", "cat-2-p2", "cat-3-p3"]


def test_the_baselines_with_no_cache_and_no_course(small_suite):
    shutil.copytree(small_suite, "moved")
    misstep(
        "run", "moved", "--no-cache", *(f"-p{name}" for name in ("replay", "correct", "empty", "silent", "classmates"))
    )
    runs = {run["predictor"]: run for run in report()}
    replay, correct, empty, silent = (means(runs[name]) for name in ("replay", "correct", "empty", "silent"))
    assert replay == pytest.approx(dict.fromkeys(replay, 1) | {"pass_rate": 1 / 3, "student_pass_rate": 1 / 3})
    assert empty == pytest.approx(dict.fromkeys(empty, 0) | {"student_pass_rate": 1 / 3})
    behaviour = ["error_accuracy", "pass_agreement", "balanced_pass_agreement", "exact_pass_agreement", "compiles"]
    assert [correct[name] for name in behaviour] == pytest.approx([0, 1 / 3, 0.5, 0, 1])
    assert [silent[name] for name in behaviour] == pytest.approx([0, 2 / 3, 0.5, 0.5, 1])
    assert all(silent[name] < correct[name] < 1 for name in ("ast_similarity", "asm_similarity"))
    assert [runs[name]["invalid"] for name in ("replay", "correct", "empty")] == [0, 0, 6]
    assert means(runs["classmates"])["error_accuracy"] == pytest.approx(runs["empty"]["floor"]["score"])
    assert 0 < runs["empty"]["floor"]["score"] < 1


def test_a_hit_is_the_same_wrong_output_or_the_same_kind_of_failure(small_suite):
    ids = {target: key["id"] for target, (key, _) in by_target(small_suite).items()}
    predictions = {
        "ann-6-p4": (courses.program('printf("%d", n == 2 ? 0 : n + 4);'), 2 / 3),
        "ann-9-p5": (courses.program('printf("%d ", n + 5);'), 0),
        "ann-10-p6": (courses.program('puts("another crash"); return 1;'), 1),
        "bob-4-p4": (courses.program('puts("0");'), 1),
        "bob-5-p5": (courses.program('puts("0"); return 1;'), 0),
        "cat-4-p5": (courses.BROKEN, 0),
    }
    write_lines(
        "replies.jsonl", [{"task": ids[t], "reply": f"```c\n{code}```"} for t, (code, _) in predictions.items()]
    )
    misstep("grade", small_suite, "replies.jsonl")
    [grades] = map(read_lines, Path("runs").glob("*/grades.jsonl"))
    assert {grade["task"]: grade["metrics"]["error_accuracy"] for grade in grades} == pytest.approx(
        {ids[target]: score for target, (_, score) in predictions.items()}
    )
    [run] = report()
    assert run["privileged"]
    by_kind = [means(run)[f"error_accuracy_{kind}"] for kind in ("whitespace", "content", "crash")]
    assert by_kind == pytest.approx([2 / 9, 1 / 2, 1])


def test_the_same_suite_for_any_jobs_line_order_or_clock(small_suite):
    work = [
        {name: value for name, value in work.items() if name != "order"}
        | {"submitted_at": f"2024-03-{work['order']:02}" + random.Random(n).choice(["T12:00:00Z", " 14:00+02:00"])}
        for n, work in enumerate(small_submissions())
    ]
    random.Random(0).shuffle(work)
    build(write_small_course("course", work), "--jobs", 3, "--no-cache")
    assert header()["fingerprint"] == header(small_suite)["fingerprint"]


def test_tasks_are_spread_over_students(small_course):
    build(small_course, "--tasks", 3)
    assert sorted(target[:3] for target in by_target("suite")) == ["ann", "bob", "cat"]
    assert "no more than that" in build(small_course, "--tasks", 50, out="all")


def test_a_shareable_suite_shows_no_target_in_any_history(small_course):
    assert "3  shown in another task's history" in build(small_course, "--shareable")
    keys = [key for key, _ in by_target("suite").values()]
    shown = {id for key in keys for id in key["history_ids"] + key["swapped_history_ids"]}
    assert len(keys) == 3
    assert not shown & {key["submission_id"] for key in keys}
    misstep("grade", "suite", write_lines("replies.jsonl", [{"task": key["id"], "reply": ""} for key in keys]))
    assert not report()[0]["privileged"]


def test_a_target_with_no_stable_failure_is_left_out():
    unstable = submission("bob", 8, 6, courses.program('{ int never_set; printf("%d %p", never_set, (void *) &n); }'))
    assert "1  no failure is stable" in build(write_small_course("course", [*small_submissions(), unstable]))


def test_disagreeing_targets_stop_the_build_unless_accepted():
    course = write_small_course("course", with_records({"bob-5-p5": "010"}))
    message = refusal("suite", "student-mistake", "--course", course, "--out", "suite")
    assert "only 5 of 6 targets" in message
    assert not Path("suite").exists()
    assert "1  the course recorded other passes" in build(course, "--accept-disagreement")
    assert "bob-5-p5" not in by_target("suite")


def test_one_disagreement_does_not_stop_a_small_sample_but_many_do():
    assert "5 tasks" in build(write_small_course("course", with_records({"bob-5-p5": "010"})), "--tasks", 5)
    course = write_small_course("trimmed", with_records(), compare="trimmed")
    assert "90% must" in refusal("suite", "student-mistake", "--course", course, "--out", "other", "--tasks", 5)


@pytest.mark.parametrize(
    ("rules", "records", "cause"),
    [
        ({"compile_flags": ["-Dn=1"]}, {}, "check the flags"),
        ({"compare": "trimmed"}, {}, 'compare = "exact"'),
        ({}, {w["id"]: "111" for w in small_submissions() if '"%d", n' in w["source"]}, 'compare = "trimmed"'),
    ],
)
def test_low_agreement_names_the_likely_cause(rules, records, cause):
    course = write_small_course("course", with_records(records), **rules)
    assert cause in refusal("suite", "student-mistake", "--course", course, "--out", "suite")


def test_a_course_without_tasks_says_why():
    course = write_small_course("course", small_submissions()[:4])
    assert "fewer than three" in refusal("suite", "student-mistake", "--course", course, "--out", "suite")
    course = write_small_course("flags", compile_flags=["--no-such-flag"])
    assert "course.toml" in refusal("suite", "student-mistake", "--course", course, "--out", "suite")


def test_without_a_compiler_nothing_is_scored_or_asked(small_suite, server):
    model = ["-p", "openai:model", "--base-url", server.url]
    stopped = misstep("run", small_suite, "-p", "replay", *model, env={"PATH": "/nowhere"}, status=1)
    assert "gcc was not found" in stopped.stderr
    assert not server.requests
    assert not list(Path().glob("runs/*/grades.jsonl"))


def test_another_toolchain_has_the_targets_judged_again(small_course):
    # This compiler's printf hides the mistake of leaving out the newline, and changes Bob's zeros.
    wrapper = Path("bin/gcc").resolve()
    wrapper.parent.mkdir()
    wrapper.write_text(
        rf"""#!/bin/sh
        case "$1" in -dumpfullversion) echo 99.0; exit;; -[dp-]*|-x) exec {shutil.which("gcc")} "$@";; esac
        printf '%s\n' '#include <stdio.h>' '#define printf(f, v) printf("%d\n", (v) ? (v) : -1)' > other.h
        exec {shutil.which("gcc")} -include other.h "$@"
        """
    )
    wrapper.chmod(0o755)
    build(small_course)
    table = misstep("run", "suite", "-p", "replay", env={"PATH": f"{wrapper.parent}:/usr/bin:/bin"}).stdout
    [run] = report()
    assert {note.rpartition(": ")[2]: count for note, count in run["notes"].items()} == {
        "unchanged": 1,
        "changed, and graded as they are now": 2,
        "no longer failing stably, and not scored": 3,
    }
    assert means(run)["error_accuracy"] == 1
    assert "judged again with gcc 99.0" in table


def test_a_submission_too_long_to_be_a_reply_is_in_no_task():
    padded = [w | {"source": w["source"] + " " * 50_000 * (w["id"] == "bob-5-p5")} for w in small_submissions()]
    only_that = submission("dan", 1, 1, " " * 50_001)
    assert "which are passed over: 2." in build(write_small_course("course", [*padded, only_that]))
    assert [target for target in by_target("suite") if target.startswith("bob")] == ["bob-4-p4"]
    misstep("run", "suite", "-p", "replay")
    assert means(report()[0])["error_accuracy"] == 1


def test_a_problem_that_nothing_solves_is_named_as_a_caveat(small_suite):
    assert header(small_suite)["caveats"] == []
    build(write_small_course("course", [work for work in small_submissions() if work["id"] != "bob-7-p6"]))
    assert header()["caveats"] == ["Problems with no known solution that passes here: 1."]


def test_a_solution_that_is_taken_from_a_student_loses_their_id():
    signed = submission("ab12345", 1, 1, "/* ab12345 */" + courses.right(1))
    misstep("suite", "correct-code", "--course", write_small_course("course", [signed]), "--out", "suite")
    assert read_lines("suite/private/problems.jsonl")[0]["solution"] == "/* student */" + courses.right(1)
