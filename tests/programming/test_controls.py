"""Whether a score is about the student: the practice course, the null control, and what baselines may see."""

from pathlib import Path

import pytest

import misstep as api
from misstep.courses.course import Course
from misstep.courses.practice import write_practice_course

from support import courses
from support.cli import means, misstep, read_lines, report, saved, write_lines
from support.courses import problem, submission, write_course

pytestmark = pytest.mark.usefixtures("can_judge")


def failing(wrong):
    return lambda n: courses.program(f'if ({wrong}) return puts("\\"?") < 0;\n    printf("%d\\n", n + {n});')


# Each fails the same test, so that a student of like ability need not have the same habit.
WAYS = (failing("n == 3"), courses.wrong_on_three, failing('n == 3 && printf("!")'))


def class_of(way_of):
    """Each student signs their code, so that no two histories are the same."""
    return [
        submission(f"s{student}", n, n, way_of(student, n)(n) + f"/* {student} */" * (n == 3))
        for student in range(18)
        for n in range(1, 5)
    ]


def gain(work, name="course"):
    api.make_suite(
        "student-mistake", f"{name}-suite", course=write_course(name, [problem(n) for n in range(1, 5)], work), seed=1
    )
    runs = api.run(f"{name}-suite", "habits", controls=True, out=f"{name}-runs")
    return next(run for run in runs if run.history == "own")


def test_steady_students_give_a_personal_gain_with_a_clustered_interval():
    own = gain(class_of(lambda student, _: WAYS[student % 3]))
    runs = {run["history"]: run for run in report("course-runs")}
    assert sorted(runs) == ["none", "own", "swapped"]
    assert own.metrics["error_accuracy"].mean == 1 > means(runs["none"])["error_accuracy"]
    assert means(runs["own"])["personal_gain"] == pytest.approx(1 - means(runs["swapped"])["error_accuracy"])
    assert own.metrics["personal_gain"].low > 0
    assert "personal gain is +" in misstep("report", "course-runs").stdout


def test_replies_made_elsewhere_are_paired_by_name(small_suite):
    sources = {work["id"]: work["source"] for work in read_lines(small_suite / "private/submissions.jsonl")}
    keys = read_lines(small_suite / "keys.jsonl")
    for history, answered in ("own", keys), ("swapped", keys[:2]):
        write_lines(history, [{"task": key["id"], "reply": sources[key["submission_id"]]} for key in answered])
        misstep("grade", small_suite, history, "--name", "mine", "--history", history)
    assert means(report()[0])["personal_gain"] == pytest.approx(4 / 6)


def test_no_baseline_sees_the_students_own_work_beyond_the_history():
    replies = []
    for name, last in ("one", courses.no_newline), ("two", courses.crashes_on_one):
        work = class_of(lambda student, n, last=last: last if (student, n) == (0, 4) else WAYS[student % 3])
        gain(work, name)
        api.run(f"{name}-suite", "classmates", out=f"{name}-runs")
        [task] = (key["id"] for key in read_lines(f"{name}-suite/keys.jsonl") if key["submission_id"] == "s0-4-p4")
        folders = sorted(Path(f"{name}-runs").iterdir(), key=lambda folder: folder.name[:-12])
        replies.append([r["reply"] for f in folders for r in read_lines(f / "replies.jsonl") if r["task"] == task])
    assert len(replies[0]) == 4
    assert replies[0] == replies[1]


def test_habits_splices_in_a_likelier_failure():
    ways = [failing("n == 1"), failing("n == 2"), courses.crashes_on_one]
    gain(class_of(lambda student, _: ways[student % 2] if student else ways[2]))
    [blind] = (run for run in report("course-runs") if run["history"] == "none")
    assert means(blind)["error_accuracy"] == pytest.approx(17 / 18)
    assert means(blind)["pass_rate"] == pytest.approx(1 / 3)


def test_the_practice_course_is_labelled_seeded_and_solvable():
    assert "simulated students" in misstep("import", "practice", "--students", 2, "--out", "course").stdout
    api.import_practice(out="more", students=3)
    course, more = Course.open(Path("course")), Course.open(Path("more"))
    assert list(course.submissions()) == [work for work in more.submissions() if work.student_id < "simulated-003"]
    assert len(course.problems) >= 20
    assert all(
        len(p.tests) == 10 and "\n\n" in p.statement and not p.statement.isascii() for p in course.problems.values()
    )
    misstep("suite", "correct-code", "--course", "course", "--out", "suite")
    assert "simulated students" in misstep("run", "suite", "-p", "correct").stdout
    assert means(report()[0])["solved"] == 1
    solutions = {problem.solution for problem in course.problems.values()}
    assert {reply["reply"][4:-4] for reply in saved("replies")} == solutions


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("null", [False, True])
def test_habits_gains_on_the_practice_course_and_not_on_the_null_control(null):
    write_practice_course(Path("course"), students=24, null=null, problems=7)
    misstep("suite", "student-mistake", "--course", "course", "--out", "suite", timeout=800)
    misstep("run", "suite", "-p", "habits", "--controls", timeout=800)
    [found] = (run["metrics"]["personal_gain"] for run in report() if run["history"] == "own")
    assert found["low"] <= 0 <= found["high"] if null else found["low"] > 0
