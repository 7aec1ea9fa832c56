"""Made-up files of any size, in each format that a command reads. All go into the current folder."""

import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

import misstep

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import codeinsight, courses, other_tools

PROBLEMS = 20
MISTAKES = courses.no_newline, courses.wrong_on_three, courses.crashes_on_one
HELPERS = "".join(f"int helper{n}(int x) {{\n    return x * {n} + 1; /* unused */\n}}\n" for n in range(8))


def coursework(students: int):
    """About 33 submissions each. Students share their few sources, so that the judge's cache holds them all."""
    for student in range(students):
        chance, time = random.Random(student), datetime(2023, 9, 1)
        for problem in range(1, PROBLEMS + 1):
            for write in [*chance.sample(MISTAKES, chance.choice([0, 0, 0, 1, 1, 2])), courses.right]:
                time += timedelta(minutes=chance.randrange(1, 4000))
                yield f"ab{student:05}", problem, time, HELPERS + write(problem)


def write_tables(students: int) -> None:
    tests = [
        {"problem_id": n, "statement": f"Add {n}.", "stdin": test["stdin"], "expected_output": test["expected_output"]}
        for n in range(1, PROBLEMS + 1)
        for test in courses.problem(n)["tests"]
    ]
    codeinsight.write_csv("problems.csv", tests)
    codeinsight.write_csv(
        "submissions.csv",
        [
            {"student_id": student, "problem_id": problem, "submitted_at": f"{time:%d/%m/%Y %H:%M}", "source": source}
            for student, problem, time, source in coursework(students)
        ],
    )


def write_c_pack(students: int) -> None:
    rows = enumerate(coursework(students))
    work = [courses.submission(student[2:], n, problem, source) for n, (student, problem, _, source) in rows]
    courses.write_c_pack("c-pack", [courses.problem(n + 1) for n in range(PROBLEMS)], work)


def write_codeinsight(students: int) -> None:
    rows = [
        codeinsight.row(int(student[2:]), problem, f"{time:%d/%m/%y, %H:%M:%S}", source, "0111111111")
        for student, problem, time, source in coursework(students)
    ]
    codeinsight.write_csv("codeinsight/Scenario1_2_data.csv", rows)


def write_class(pupils: int) -> None:
    """Every third pupil takes the smaller digit from the larger, and all slip now and then."""

    def answer(pupil: int, a: int, b: int) -> int:
        digits = zip(str(a), str(b).zfill(len(str(a))), strict=True)
        meant = a - b if pupil % 3 else int("".join(str(abs(int(x) - int(y))) for x, y in digits))
        return meant + 10 * (chance.random() < 0.05)

    chance, sheet = random.Random(pupils), misstep.worksheet()
    rows = [{"pupil": n} | {f"{p} =": answer(n, p.a, p.b) for p in sheet} for n in range(pupils)]
    codeinsight.write_csv("class.csv", rows)


if __name__ == "__main__":
    scale = int(sys.argv[1])
    for write in write_tables, write_c_pack, write_codeinsight:
        write(150 * scale)
    other_tools.write_helm_run("helm", 50 * scale)
    other_tools.write_behavior_probe(
        "behavior-probe", misstep.make_suite("subtraction-hard", "original", tasks=100 * scale).folder
    )
    write_class(30 * scale)
