import json
from collections import Counter
from statistics import fmean

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import misstep as api
from misstep.subtraction import populations
from misstep.subtraction.classroom import population
from misstep.subtraction.classroom.catalogue import BY_NAME, CATALOGUE
from misstep.subtraction.classroom.columns import NO_ANSWER, Pupils
from misstep.subtraction.kinds import CLASSROOM, DESIGNS
from misstep.subtraction.oracle import SubtractionOracle
from misstep.subtraction.problems import differences, random_problems, seeded, tricky_problems
from misstep.subtraction.records import KeySummary
from misstep.subtraction.slips import chance_of_showing, maybe_slip
from misstep.subtraction.table import Students, group_alike
from misstep.subtraction.wording import describe_rule

from support import reference
from support.cli import means, misstep, read_lines, report
from support.snapshots import assert_matches_snapshot

numbers = st.text("00011234567789", min_size=1, max_size=9).map(int)
problems = st.tuples(numbers, numbers).map(lambda pair: sorted(pair, reverse=True))


def answers(names, pairs):
    return Pupils.of([[BY_NAME[name] for name in names]]).solve(pairs).answers[0].tolist()


def by_reference(procedures, pairs):
    sheets = ([reference.work_in_class([bug.name for bug in bugs], a, b) for a, b in pairs] for bugs in procedures)
    return [[NO_ANSWER if answer is None else answer for answer in sheet] for sheet in sheets]


# Published examples whose answers have gaps, which close up, and the one bug whose example does not show it.
OTHER_EXAMPLES = [
    ("Blank-Instead-Of-Borrow", 358, 172, 26),
    ("Dont-Write-Zero", 24, 14, 1),
    ("Cant-Subtract", 200, 25, NO_ANSWER),
    ("Decrement-Multiple-Zeros-By-Number-To-Right", 305, 7, 298),
]


def test_every_bug_gives_its_published_examples(data):
    records = [r for r in read_lines(data / "subtraction/published.jsonl") if r["kind"] == "literature"]
    cases = [(r["rule"]["catalogue"], *example) for r in records for example in r["examples"]]
    cases += [([name], *example) for name, *example in OTHER_EXAMPLES]
    assert [answers(names, [(a, b)])[0] for names, a, b, _ in cases] == [answer for *_, answer in cases]
    assert {name for names, *_ in cases for name in names} == set(BY_NAME)


@pytest.mark.parametrize(
    ("name", "component"),
    [
        ("Smaller-From-Larger", ["smaller_from_larger", "any"]),
        ("Zero-Instead-Of-Borrow", ["write_zero", "any"]),
        ("Borrow-No-Decrement", ["forget_decrement", "any"]),
        ("Stops-Borrow-At-Zero", ["forget_decrement", "next_zero"]),
    ],
)
def test_the_four_bugs_that_the_hard_suite_shares_behave_the_same(name, component):
    pairs = tricky_problems(seeded(name), {3: 500, 5: 500})
    theirs = Students.of([populations.student_of({"components": [component]})]).solve(pairs)
    assert answers([name], pairs) == theirs.answers[0].tolist()


@settings(max_examples=30)
@given(pairs=st.lists(problems, min_size=1, max_size=3), start=st.integers(75, 99))
@example(pairs=[[0, 0], [999_999_999, 999_999_999], [100_000_000, 1], [10, 0]], start=84)
def test_the_table_equals_working_digit_by_digit(pairs, start):
    everyone = population.everyone()
    rows = [*range(75), *range(start, len(everyone.bugs), 25)]
    table = everyone.pupils.select(rows).solve(pairs).answers.tolist()
    assert table == by_reference([everyone.bugs[row] for row in rows], pairs)
    assert table[0] == [a - b for a, b in pairs]


@pytest.mark.slow
def test_every_pair_equals_working_digit_by_digit_and_no_behaviour_is_missed():
    everyone, pairs = population.everyone(), tricky_problems(seeded("pairs"), {3: 15, 4: 25, 5: 20})
    assert everyone.pupils.solve(pairs).answers.tolist() == by_reference(everyone.bugs, pairs.tolist())
    many = np.concatenate([tricky_problems(seeded(1), {4: 3000, 5: 5000}), random_problems(seeded(2), {5: 1000})])
    assert len(group_alike(everyone.pupils.solve(many).answers)) == len(population.behaviours().bugs)


def test_the_population_has_the_documented_size():
    assert len({bug.words for bug in CATALOGUE}) == 74
    assert np.bincount(population.behaviours().sizes).tolist() == [1, 74, 1841]
    assert np.bincount(population.drawable().sizes).tolist() == [0, 70, 1732]


@pytest.mark.parametrize("meant", [0, 7, 100, 909])
def test_the_stated_chance_of_a_slip_is_how_often_it_happens(meant):
    random = seeded("slips", meant)
    seen = np.bincount([maybe_slip(meant, 0.5, random) for _ in range(6000)], minlength=10_000) / 6000
    stated = chance_of_showing(np.arange(10_000), meant, 0.5)
    assert stated.sum() == pytest.approx(1)
    assert ((seen > 0) == (stated > 0)).all()
    assert np.abs(seen - stated).max() < 0.02


def test_probes_slip_now_and_then_and_alike_in_any_order():
    key = KeySummary(id="t", rule={"catalogue": ["Borrow-From-Zero"]}, ceiling=None, floor=0, slip_seed="s")
    pairs = [(306, 187)] * 200 + [(1300, 522)] * 200

    def shown(order):
        oracle = SubtractionOracle(DESIGNS[CLASSROOM], key, 400, set())
        return Counter((pair, oracle.probe(*pair)["student_answer"]) for pair in order)

    counts = shown(pairs)
    assert counts == shown(pairs[::-1])
    assert 8 <= 400 - counts[(306, 187), 219] - counts[(1300, 522), 878] <= 35


def test_tasks_show_slips_and_keys_have_none():
    misstep("suite", CLASSROOM, "--out", "suite", "--seed", 1, "--tasks", 50)
    slips, errors, sizes = 0, [], set()
    for task, key in zip(read_lines("suite/tasks.jsonl"), read_lines("suite/keys.jsonl"), strict=True):
        bugs, seen, questions = key["rule"]["catalogue"], task["observations"], task["test_questions"]
        assert len({(p["a"], p["b"]) for p in seen + questions}) == 44
        truth = [reference.work_in_class(bugs, q["a"], q["b"]) for q in questions]
        assert [key["test_answers"][q["id"]]["answer"] for q in questions] == truth
        assert key["slip_seed"] not in json.dumps(task)
        slips += sum(reference.work_in_class(bugs, p["a"], p["b"]) != p["student_answer"] for p in seen)
        errors.append(sum(answer["student_is_wrong"] for answer in key["test_answers"].values()))
        sizes.add(len(bugs))
    assert 2 <= slips <= 22
    assert 4 <= min(errors) < 12
    assert max(errors) > 30
    assert sizes == {1, 2}
    assert BY_NAME[bugs[0]].words in describe_rule(key["rule"])
    misstep("export", "prompts", "suite", "--out", "prompts.jsonl", "--probes", 10)
    assert_matches_snapshot("subtraction-classroom.md", read_lines("prompts.jsonl")[0]["prompt"])


def test_reasoners_bear_slips_and_bayes_scores_its_own_probe_value():
    api.make_suite(CLASSROOM, "suite", tasks=12, seed=2)
    misstep("run", "suite", "-p", "bayes", "-p", "ideal", "--probes", "0,6")
    runs = {(run["predictor"], run["probes"]): means(run) for run in report()}
    assert runs["bayes", 6]["error_accuracy"] == runs["bayes", 6]["probe_value"] > 0.97
    assert runs["ideal", 6]["error_accuracy"] > runs["ideal", 0]["error_accuracy"] + 0.2


@pytest.mark.slow
def test_the_ceiling_is_what_bayes_scores_and_most_bugs_occur():
    design = DESIGNS[CLASSROOM]
    tasks = [design.draw(seeded("classroom ceiling", number)) for number in range(400)]
    scores, overconfidence = [], []
    for task in tasks:
        guesses, confidence = design.candidates(task.observations, task.observed_answers, task.questions).best_guesses()
        hits = guesses == task.answers
        scores.append(hits[task.answers != differences(task.questions)].mean())
        overconfidence.append((confidence - hits).mean())
    assert fmean(scores) == pytest.approx(fmean(task.ceiling for task in tasks), abs=3 * np.std(scores) / 400**0.5)
    assert abs(fmean(overconfidence)) < 3 * np.std(overconfidence) / 400**0.5
    assert 0.55 < fmean(task.ceiling for task in tasks) < 0.7
    assert len({name for task in tasks for name in task.rule["catalogue"]}) >= 65
