"""Files in CodeInsight's formats, damaged as the real ones are, made from the simulated practice course."""

import csv
import json
import random
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import misstep
from misstep.core.parallel import map_in_order
from misstep.courses.course import Course
from misstep.courses.practice import write_practice_course
from misstep.judge.judge import Judge

TEMPLATE = """#include <cstdio>
{{ STUDENT_ANSWER }}
int main() {
{% for TEST in TESTCASES %}
    { {{ TEST.extra }}; {{ TEST.testcode }}; }
{% endfor %}
    return 0;
}
"""


def unittests(tests):
    """From triples of code, input and output."""
    blocks = (
        f"Unittest {n}:\nInput: {code}\nSTD input: {stdin}\nOutput: {output}"
        for n, (code, stdin, output) in enumerate(tests)
    )
    return "\n\n".join(blocks) + "\n"


def row(student, problem, timestamp, source, passes, tests=None, **more):
    """Unless `tests` says otherwise, problem N asks for `int f(int n)`, which adds N, and has ten tests."""
    return {
        "student_id": student,
        "question_unittest_id": problem,
        "timestamp": timestamp,
        "response_type": "Submit",
        "response": source,
        "pass": passes,
        "week": 1,
        "topic": "Hàm",
        "question_name": f"Cộng {problem}",
        "question_text": f'Viết hàm f, "cộng" {problem}.\nWrite f.',
        "question_template": TEMPLATE,
        "question_unittests": unittests(tests or [(f'printf("%d", f({n}));', "", n + problem) for n in range(10)]),
    } | more


def write_csv(path, rows, **dialect):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def write_sample(folder, rows):
    """Every file of the public sample. Each row's `pass` is one digit a test, and is saved as a float."""
    folder = Path(folder)

    def save(name, chosen):
        if chosen:
            write_csv(folder / name, [each | {"pass": float(each["pass"])} for each in chosen])

    wrong = [each | {"response_mistake": each["response"]} for each in rows if "0" in each["pass"]]
    save("Scenario1_2_data.csv", rows)
    save("Scenario3_data.csv", wrong)
    save("Scenario4_data.csv", [each for each in rows if "0" not in each["pass"]])
    save("Scenario5_data.csv", [each for each in rows if each["pass"].count("0") == 1])
    topics = sorted({(each["student_id"], each["topic"]) for each in rows})
    write_csv(
        folder / "student_performace_by_topic.csv",
        [{"student_id": s, "topic": topic, "pass_rate": 1 / (s + 2), "perfect": 0.25} for s, topic in topics],
    )
    ids = sorted({each["question_unittest_id"] for each in rows})
    (folder / "test_cases_by_qid.json").write_text(json.dumps({str(id): [] for id in ids if id != 2}))
    return folder


def practice_rows(students, problems_each):
    with TemporaryDirectory() as scratch:
        write_practice_course(Path(scratch, "course"), students=students, seed="sample")
        course = Course.open(Path(scratch, "course"))
        everything = list(course.submissions())
    ids = list(course.problems)
    work = [w for w in everything if w.problem_id in random.Random(w.student_id).sample(ids, problems_each)]
    with Judge(course.rules, misstep.Machine()) as judge:
        judged = list(map_in_order(lambda w: judge.judge(course.problems[w.problem_id], w.source), work, judge.jobs))
    rows = []
    for each, judgement in zip(work, judged, strict=True):
        problem, time = course.problems[each.problem_id], datetime(2023, 9, 25, 19, 30) + timedelta(days=each.order)
        rows.append(
            row(
                int(each.student_id[-3:]) - 1,
                ids.index(problem.id),
                f"{time.day}/{time.month}/{time:%y, %H:%M:%S}",
                each.source,
                judgement.passes,
                [(f"{test.code};", test.stdin, test.expected_output) for test in problem.tests],
                topic=problem.topic,
                question_name=problem.name,
                question_text=problem.statement,
                question_template=problem.template,
                response_correct=problem.solution,
            )
        )
    return rows
