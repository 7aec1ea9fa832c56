"""Small courses in C, whose right results can be worked out by eye."""

import json
from pathlib import Path

from support.cli import write_lines

INPUTS = (1, 2, 3)


def program(body):
    return f'#include <stdio.h>\nint main(void) {{\n    int n;\n    scanf("%d", &n);\n    {body}\n    return 0;\n}}\n'


def right(problem):
    return program(f'printf("%d\\n", n + {problem});')


def no_newline(problem):
    return program(f'printf("%d", n + {problem});')


def wrong_on_three(problem):
    return program(f'printf("%d\\n", n == 3 ? 0 : n + {problem});')


def crashes_on_one(problem):
    return program(f'if (n == 1) *(volatile int *) 0 = 0;\n    printf("%d\\n", n + {problem});')


BROKEN = "int main( {\n"


def problem(number):
    """Problem pN asks for the input plus N."""
    return {
        "id": f"p{number}",
        "name": f"Add {number}",
        "statement": f"Read a number and print it plus {number}.",
        "topic": "early" if number <= 2 else "late",
        "week": number,
        "tests": [{"id": str(n), "stdin": str(n), "expected_output": f"{n + number}\n"} for n in INPUTS],
    }


def submission(student, order, number, source, **more):
    id = f"{student}-{order}-p{number}"
    return {"id": id, "student_id": student, "problem_id": f"p{number}", "order": order, "source": source} | more


def write_course(folder, problems, submissions, **rules):
    folder = Path(folder)
    folder.mkdir(parents=True)
    rules = {"format": 1, "name": "small", "language": "c", "compare": "exact", "cpu_seconds": 1} | rules
    (folder / "course.toml").write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in rules.items()))
    write_lines(folder / "problems.jsonl", problems)
    write_lines(folder / "submissions.jsonl", submissions)
    return folder


def write_c_pack(folder, problems, submissions):
    """In C-Pack-IPAs' own layout. A student's id must be a number."""
    headings = "".join(f"## Ex{each['id'][1:]} - {each['name']}\n{each['statement']}\n" for each in problems)
    files = {"IPAs_description/Lab02.md": f"# Lab 2 - Sums\n{headings}"}
    for each in problems:
        for test in each["tests"]:
            name = f"tests/lab02/ex{each['id'][1:]}/ex{each['id'][1:]}_{test['id']}"
            files |= {f"{name}.in": test["stdin"], f"{name}.out": test["expected_output"]}
    for work in submissions:
        place = f"ex{work['problem_id'][1:]}/stu_{work['student_id']}/sub_{work['order']}"
        files[f"all_submissions/year-1/lab02/{place}/answer.c"] = work["source"]
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def small_submissions():
    """Six targets: ann's p4, p5 and p6, bob's p4 and p5, and cat's p5."""
    work = {
        "ann": [
            (1, 1, no_newline),
            (2, 1, right),
            (3, 2, no_newline),
            (4, 3, no_newline),
            (5, 4, lambda _: BROKEN),
            (6, 4, no_newline),
            (7, 4, wrong_on_three),
            (8, 4, right),
            (9, 5, no_newline),
            (10, 6, crashes_on_one),
        ],
        "bob": [*((n, n, wrong_on_three) for n in range(1, 6)), (6, 5, right), (7, 6, right)],
        # Her third and fourth mistakes are simultaneous, so neither has three strictly earlier ones.
        "cat": [(1, 1, no_newline), (2, 2, no_newline), (3, 3, no_newline), (3, 4, no_newline), (4, 5, no_newline)],
    }
    return [
        submission(student, order, number, f"/* {student[0]} {order} */\n{write(number)}")
        for student, attempts in work.items()
        for order, number, write in attempts
    ]


def write_small_course(folder, submissions=None, **rules):
    return write_course(folder, [problem(n) for n in range(1, 7)], submissions or small_submissions(), **rules)
