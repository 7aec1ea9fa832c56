import json
import re
import shutil
from pathlib import Path

import pytest

import misstep as api
from misstep.subtraction.classroom.population import drawable
from misstep.subtraction.method import EXAMPLE_RULE
from misstep.subtraction.populations import easy, hard, student_of
from misstep.subtraction.problems import seeded, tricky_problems
from misstep.subtraction.table import Students
from misstep.subtraction.wording import describe_rule

from support.cli import misstep, read_lines, refusal


def strings(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return [value] if isinstance(value, str) else [s for v in value for s in strings(v)] if type(value) is list else []


def all_text(runs, **options):
    """The page as written, and every string in its data with the escapes undone."""
    api.write_page(api.read_scores(runs), "page.html", **options)
    page = Path("page.html").read_text(encoding="utf-8")
    blocks = re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', page, re.S)
    return "\n".join([page, *strings([json.loads(block) for block in blocks])])


def assert_only_the_private_page_holds(secrets, runs):
    public, private = all_text(runs), all_text(runs, private=True)
    assert [secret for secret in secrets if secret in public] == []
    assert [secret for secret in secrets if secret not in private] == []
    return public


def test_the_public_page_holds_nothing_of_a_subtraction_student(study):
    tasks, replies = read_lines(study.suite / "tasks.jsonl"), read_lines(study.of["chat"] / "replies.jsonl")
    secrets = [
        *(describe_rule(key["rule"]) for key in study.keys),
        *(key["id"] for key in study.keys),
        *("{a} - {b}".format(**each) for task in tasks for each in task["observations"] + task["test_questions"]),
        *(reply["prompt"] for reply in replies),
        *("Private thoughts", '"predictions"', "98765 - 5", "no JSON object", study.url),
    ]
    public = assert_only_the_private_page_holds(secrets, study.runs)
    unseen = [study.seed, str(study.runs), *(key["slip_seed"] for key in study.keys)]
    unseen += [bug for key in study.keys for bug, _ in key["rule"]["components"]]
    assert [secret for secret in unseen if secret in public] == []
    for key in study.keys:
        long = {str(truth["answer"]) for truth in key["test_answers"].values() if truth["answer"] > 9999}
        assert not long & set(re.findall(r"(?<![\w.#])\d{5}(?!\w)", public))


def test_the_public_page_holds_nothing_of_a_programming_student(coding):
    targets = [coding.works[key["submission_id"]] for key in coding.keys]
    secrets = [*(work["source"] for work in targets), *(key["id"] for key in coding.keys), "window.hacked"]
    public = assert_only_the_private_page_holds(secrets, coding.runs)
    names = {*(work["student_id"] for work in targets), *coding.works, *(key["student"] for key in coding.keys)}
    assert [name for name in names if re.search(rf"\b{re.escape(name)}\b", public)] == []


def test_the_worked_example_is_no_student_that_a_suite_can_draw():
    problems = tricky_problems(seeded("example"), {4: 200})
    example = Students.of([student_of(EXAMPLE_RULE)]).solve(problems).answers
    for students in easy().drawable_students, hard().drawable_students, drawable().pupils:
        assert not (students.solve(problems).answers == example).all(axis=1).any()


def test_show_lists_the_worst_first_and_lays_a_task_open(study):
    listed = misstep("show", study.of["lab:most"]).stdout.splitlines()
    missed = study.keys[-1]
    assert {line.split()[0] for line in listed[3:5]} == {key["id"] for key in study.keys[-2:]}
    shown = misstep("show", study.of["lab:most"], missed["id"][:8]).stdout
    assert describe_rule(missed["rule"]) in shown
    assert (shown.count(" miss\n"), shown.count(" hit\n")) == (20, 0)
    assert "\x1b" not in shown
    assert "\\x1b[2J[bold]" in shown
    chat = api.show(study.of["chat"], missed["id"])
    assert all(words in chat for words in ("Rejected: no JSON", "98765 - 5", "[tool-call probe]", "== Prompt =="))
    with pytest.raises(api.BadInput, match="16 tasks start with"):
        api.show(study.of["chat"], "t")
    with pytest.raises(api.BadInput, match="no reply to a task"):
        api.show(study.of["chat"], "x")


def test_show_sets_the_programs_side_by_side_and_marks_what_the_grader_counted(coding):
    for key in coding.keys:
        errors = sum(each["verdict"] != "passed" for each in coding.works[key["submission_id"]]["outcomes"])
        right, wrong = api.show(coding.replay, key["id"]), api.show(coding.markup, key["id"])
        assert (right.count(" hit\n"), wrong.count(" hit\n"), wrong.count(" miss\n")) == (errors, 0, errors)
        assert re.search(r"Predicted +The student's", wrong)
        assert right.count("== Evidence: ") == 4
        assert "\x1b" not in wrong


@pytest.mark.parametrize(("kind", "baseline"), [("edge-case", "replay"), ("correct-code", "correct")])
def test_kinds_without_two_programs_are_shown_too(small_suite, small_course, kind, baseline):
    api.make_suite(kind, "suite", course=small_course, seed=1, tasks=2)
    [run] = api.run("suite", baseline)
    shown = api.show(run, next(iter(run.results.tasks)))
    assert ("The student's" in all_text("runs", private=True), shown.count(" hit\n")) == (kind == "edge-case",) * 2
    assert "#include" in shown
    assert bool(run.over_problems) == (kind == "edge-case")


def test_reports_outlive_their_suite_and_say_what_is_missing(study, hard_suite):
    before, task = all_text(study.runs), study.keys[0]
    shutil.copytree(study.runs, "runs")
    assert all_text("runs") == before
    run, rule = Path("runs", study.of["chat"].name), describe_rule(task["rule"])
    for text in api.show(run, task["id"]), all_text("runs", private=True):
        assert "The suite is no longer at" in text
        assert "Private thoughts" in text
        assert rule not in text
    shutil.copytree(hard_suite, "suite")
    assert "Another suite is now at" in api.show(run, task["id"])
    assert rule in misstep("show", run, task["id"], "--suite", study.suite).stdout
    with pytest.raises(api.BadInput, match="not the suite of any run"):
        api.show(run, task["id"], suite="suite")


def test_a_page_replaces_an_earlier_page_and_no_other_file(study):
    assert "do not publish" in misstep("report", study.runs, "--html", "new/page.html", "--private").stderr
    api.write_page(api.read_scores(study.runs), "new/page.html")
    assert 'id="private"' not in Path("new/page.html").read_text(encoding="utf-8")
    Path("leaderboard.html").write_text("<p>mine</p>")
    assert "holds something else" in refusal("report", study.runs, "--html", "leaderboard.html")
    with pytest.raises(api.BadInput, match="another --out"):
        api.demo(".")
    assert Path("leaderboard.html").read_text() == "<p>mine</p>"
    assert "Add --html" in refusal("report", study.runs, "--private")


def test_a_run_with_nothing_done_still_reports(study):
    shutil.copytree(study.of["chat"], "runs/new")
    Path("runs/new/grades.jsonl").unlink()
    assert "only 0 of 16 tasks" in all_text("runs", private=True)
    assert "not graded yet" in api.show("runs/new", study.keys[0]["id"])
    with pytest.raises(api.BadInput, match="no finished task"):
        api.compare("runs/new", study.of["ideal"])
