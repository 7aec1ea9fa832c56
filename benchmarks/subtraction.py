"""The subtraction track beside a plain simulator that works one student and one problem at a time.

`--quality` measures how often diagnoses are right instead.
"""

import argparse
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

import measure

import misstep
from misstep.subtraction import populations
from misstep.subtraction.classroom import population
from misstep.subtraction.diagnosis.records import Problem
from misstep.subtraction.problems import random_problems, seeded, tricky_problems
from misstep.subtraction.slips import maybe_slip
from misstep.subtraction.table import Solvers

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import reference

QUIET = misstep.Machine(progress=False)
PLAIN = "plain simulator, scaled"
SLIP_RATE = 0.05


def plain_seconds_an_answer() -> float:
    """On hard students. The classroom's plain simulator is ten times slower, and would flatter the ratios."""
    rules, sample = populations.hard().rules, random_problems(seeded("benchmark"), {3: 30, 4: 30, 5: 30}).tolist()
    seconds = measure.seconds(lambda: [reference.work(rule, a, b) for rule in rules for a, b in sample])
    return seconds / (len(rules) * len(sample))


def table(who: str, students: Solvers, plain_an_answer: float) -> None:
    problems = tricky_problems(seeded("benchmark"), {3: 1000, 4: 1000, 5: 1000})
    ours = min(measure.seconds(lambda: students.solve(problems)) for _ in range(3))
    what = f"{len(students):,} {who} x {len(problems):,} problems"
    measure.row(what, ours, PLAIN, plain_an_answer * len(students) * len(problems))


def both_ways(what: str, arguments: list[object], call: object, plain: float) -> None:
    cost = measure.misstep(*arguments)
    measure.row(f"{what}, command ({cost.megabytes:.0f} MB)", cost.seconds, PLAIN, plain)
    if call:
        measure.row(f"{what}, Python", measure.seconds(call), PLAIN, plain)


def suite_and_run(kind: str, tasks: int, plain_a_task: float, *, in_python: bool = True) -> None:
    """The plain simulator is charged only for trying each student on each task's four worked answers."""
    name, label, plain = f"{kind}-{tasks}", f"{tasks:,} {kind}", tasks * plain_a_task
    kind = f"subtraction-{kind}"
    both_ways(
        f"build {label}",
        ["suite", kind, "--tasks", tasks, "--seed", "benchmark", "--out", name],
        in_python and (lambda: misstep.make_suite(kind, f"{name}-py", tasks=tasks, seed="benchmark", machine=QUIET)),
        plain,
    )
    both_ways(
        f"bayes on {label}",
        ["run", name, "-p", "bayes", "--probes", 10],
        in_python and (lambda: misstep.run(name, "bayes", probes=10, out="runs-py", machine=QUIET)),
        plain,
    )


def simulated_answers(bugs: population.Bugs, problems: list[Problem], random: object) -> list[tuple]:
    meant = [reference.work_in_class([bug.name for bug in bugs], p.a, p.b) for p in problems]
    shown = [None if answer is None else maybe_slip(answer, SLIP_RATE, random) for answer in meant]
    return [(p.a, p.b, answer) for p, answer in zip(problems, shown, strict=True)]


def diagnosis(pupils: int, plain_an_answer: float) -> None:
    """The plain simulator is charged only for trying each procedure on each answer."""
    random, sheet, procedures = seeded("class"), misstep.worksheet(), population.behaviours().bugs
    rows = ["pupil,problem,answer"]
    for number in range(pupils):
        answers = simulated_answers(procedures[random.randint(75)], sheet, random)
        rows += [f"{number},{a} - {b},{'' if answer is None else answer}" for a, b, answer in answers]
    Path("class.csv").write_text("\n".join(rows))
    plain = plain_an_answer * len(population.everyone().bugs) * len(sheet) * pupils
    both_ways(
        f"diagnose {pupils:,}", ["diagnose", "class.csv"], lambda: misstep.diagnose("class.csv", machine=QUIET), plain
    )


def quality() -> None:
    random, sheet, procedures = seeded("quality"), misstep.worksheet(), population.behaviours().bugs
    groups = {"no bug": [()] * 1000, "one bug": procedures[1:75] * 10, "two bugs": procedures[75:]}
    for title, truths in groups.items():
        answers = {str(number): simulated_answers(bugs, sheet, random) for number, bugs in enumerate(truths)}
        outcomes = Counter()
        for bugs, found in zip(truths, misstep.diagnose(answers, machine=QUIET), strict=True):
            right = found.diagnoses and found.diagnoses[0].bugs == tuple(bug.name for bug in bugs)
            outcomes["right" if right else f"wrongly {found.result}" if found.diagnoses else found.result] += 1
        print(f"{len(truths):,} pupils with {title}:", ", ".join(f"{n:,} {what}" for what, n in outcomes.most_common()))
    # Students of the hard suite stand in for bugs that the catalogue lacks.
    hard = populations.hard()
    rules = [hard.rules[group[0]] for group in hard.drawable[::4]]
    answers = {str(n): [(p.a, p.b, reference.work(rule, p.a, p.b)[0]) for p in sheet] for n, rule in enumerate(rules)}
    results = Counter(found.result for found in misstep.diagnose(answers, machine=QUIET))
    print(
        f"{len(rules):,} students of the hard suite:", ", ".join(f"{n:,} {what}" for what, n in results.most_common())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="10,000 hard tasks, in place of the usual sizes")
    parser.add_argument("--quality", action="store_true")
    options = parser.parse_args()
    if options.quality:
        return quality()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        plain, hard, classroom = plain_seconds_an_answer(), populations.hard().students, population.everyone().pupils
        print(f"The plain simulator gives {1e-6 / plain:.2f} million answers a second.")
        if options.large:
            return suite_and_run("hard", 10_000, 4 * plain * len(hard), in_python=False)
        for tasks in 100, 1000:
            suite_and_run("hard", tasks, 4 * plain * len(hard))
        suite_and_run("classroom", 100, 4 * plain * len(classroom))
        for pupils in 30, 500:
            diagnosis(pupils, plain)
        # Last, since a command's peak memory is never read as less than this process's.
        table("hard students", hard, plain)
        table("classroom pupils", classroom, plain)
    return None


if __name__ == "__main__":
    main()
