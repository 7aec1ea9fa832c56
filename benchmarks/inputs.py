"""Made-up files of any size, in each format that a command reads. All go into the current folder."""

import json
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

import misstep

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import codeinsight, courses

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
    files = {"IPAs_description/Lab02.md": "# Lab 2 - Sums\n" + "".join(f"## Ex{n:02} - Add\n" for n in range(1, 21))}
    for n in range(1, PROBLEMS + 1):
        files |= {f"tests/lab02/ex{n:02}/ex{n:02}_0.{end}": "1" for end in ("in", "out")}
    for n, (student, problem, _, source) in enumerate(coursework(students)):
        files[f"all_submissions/year-1/lab02/ex{problem:02}/stu_{student[2:]}/sub_{n}/answer.c"] = source
    for name, text in files.items():
        Path("c-pack", name).parent.mkdir(parents=True, exist_ok=True)
        Path("c-pack", name).write_text(text)


def write_codeinsight(students: int) -> None:
    rows = [
        codeinsight.row(int(student[2:]), problem, f"{time:%d/%m/%y, %H:%M:%S}", source, "0111111111")
        for student, problem, time, source in coursework(students)
    ]
    codeinsight.write_csv("codeinsight/Scenario1_2_data.csv", rows)


def write_helm_run(instances: int) -> None:
    def state(student: int) -> dict:
        code = f"int f(int n) {{ return n + {student % 5}; }}"
        test = {"input": 'printf("%d", f(0));', "output": "1"}
        extra = {"question_template": codeinsight.TEMPLATE, "test_cases": [test], "student_correctness_pattern": [0]}
        return {
            "instance": {"id": f"{student}_1", "references": [{"output": {"text": code}}], "extra_data": extra},
            "request": {"prompt": HELPERS},
            "result": {"completions": [{"text": code}]},
        }

    Path("helm").mkdir()
    Path("helm/run_spec.json").write_text(json.dumps({"name": "codeinsights_student_mistake"}))
    saved = {"adapter_spec": {"model": "model"}, "request_states": list(map(state, range(instances)))}
    Path("helm/scenario_state.json").write_text(json.dumps(saved))


def write_behavior_probe(suite: Path) -> None:
    for folder, name in ("public", "tasks.jsonl"), ("private", "keys.jsonl"):
        Path("behavior-probe", folder).mkdir(parents=True)
        for line in (suite / name).read_text().splitlines():
            Path("behavior-probe", folder, f"{json.loads(line)['id']}.json").write_text(line)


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
    write_helm_run(50 * scale)
    write_behavior_probe(misstep.make_suite("subtraction-hard", "original", tasks=100 * scale).folder)
    write_class(30 * scale)
