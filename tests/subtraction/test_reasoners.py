import json
from collections import defaultdict
from math import log2
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import misstep as api
from misstep.subtraction import populations
from misstep.subtraction.balanced import keeps_the_splits
from misstep.subtraction.belief import Belief
from misstep.subtraction.kinds import DESIGNS, HARD
from misstep.subtraction.problems import differences, random_problems, seeded
from misstep.subtraction.records import Key, Task
from misstep.subtraction.voting import commonest_errors, plurality

from support.cli import means, misstep, report

sheets = st.lists(st.lists(st.integers(0, 2), min_size=4, max_size=4), min_size=1, max_size=6)


def belief_over(rows, weights):
    """Question answers of 0 are the right ones."""
    return Belief(None, np.array(weights[: len(rows)], dtype=float), np.array(rows), np.zeros(len(rows[0])), 0.0)


@given(rows=sheets.filter(lambda rows: all(map(any, rows))), weights=st.lists(st.integers(1, 9), min_size=6))
def test_no_answer_sheet_can_expect_more_than_the_ceiling(rows, weights):
    belief = belief_over(rows, weights)

    def expected(guesses):
        scores = [fmean(g == x for g, x in zip(guesses, row, strict=True) if x) for row in rows]
        return np.dot(scores, belief.chances)

    assert belief.ceiling() == pytest.approx(max(map(expected, np.ndindex(3, 3, 3, 3))))
    assert belief.ceiling() == pytest.approx(expected(belief.best_guesses()[0]))


def test_a_probe_is_worth_only_what_it_tells_about_the_test():
    belief = belief_over([[1, 0], [1, 0], [2, 0], [2, 0]], [1, 1, 1, 1])
    on_probes = np.array([[5, 5, 5, 5], [5, 6, 5, 6], [5, 5, 6, 6], [5, 6, 6, 6]]).T
    assert belief.information(on_probes) == pytest.approx([0, 0, 1, 1 - 0.75 * (log2(3) - 2 / 3)])


def test_probe_value_separates_asking_well_from_reasoning_well():
    suite = api.make_suite(HARD, "suite", tasks=40, seed=3)

    def never_reasons(problems):
        def predict(brief):
            for problem in problems:
                brief.oracle.probe(*problem)
            right = [{"id": q.id, "answer": q.a - q.b, "confidence": 0} for q in brief.task.test_questions]
            return json.dumps({"predictions": right})

        return predict

    api.run(suite, api.OwnPredictor("dull", never_reasons([(999, 1), (888, 2), (777, 3)])), probes=3)
    api.run(suite, api.OwnPredictor("sharp", never_reasons([(90102, 8778), (7312, 5489), (52231, 7163)])), probes=3)
    misstep("run", "suite", "-p", "bayes", "--probes", "0,3")
    runs = {(run["predictor"].removeprefix("py:"), run["probes"]): means(run) for run in report()}
    assert runs["dull", 3]["probe_value"] == runs["bayes", 0]["error_accuracy"]
    assert runs["sharp", 3]["probe_value"] > runs["dull", 3]["probe_value"] + 0.2
    assert runs["sharp", 3]["error_accuracy"] == 0
    assert runs["bayes", 3]["probe_value"] == runs["bayes", 3]["error_accuracy"] == 1
    # Claiming no confidence earns Behavior-Probe's best Brier score, and shows in ours.
    assert [runs["dull", 3][name] for name in ("brier", "brier_all", "calibration_error")] == [0, 0.5, 0.5]


def tricks(task, rule, random):
    """The answers of each predictor in the list of Behavior-Probe's weaknesses, by the probes that it takes."""
    hard, questions = populations.hard(), task.question_problems()
    seen, correct = hard.students.solve(task.observed_problems()), differences(questions)
    fitting = np.flatnonzero((seen.answers == task.observed_answers()).all(axis=1))
    students = hard.students.select(fitting)
    table = students.solve(questions)
    vote, wrong = plurality(table.answers)[0], table.answers != correct
    splits = keeps_the_splits(table, questions) & seen.valid[fitting].all(axis=1)
    vote_would_score = ((table.answers == vote) & wrong).sum(axis=1) / 20
    near_target = splits & (vote_would_score >= 0.5) & (vote_would_score <= 0.6)

    def errors_of(voters):
        return commonest_errors(table.answers[voters], correct, np.ones(voters.sum()))[0]

    probes = random_problems(random, {5: 3})
    told = DESIGNS[HARD].student(rule).solve(probes).answers
    return {
        (0, "plain vote"): vote,
        (0, "never the right answer"): errors_of(np.ones(len(fitting), dtype=bool)),
        (0, "drawable students"): errors_of(np.isin(fitting, [s for group in hard.drawable for s in group])),
        (0, "validity and splits"): errors_of(splits),
        (0, "the 55% target"): errors_of(near_target if near_target.any() else splits),
        (3, "random probes"): plurality(table.answers[(students.solve(probes).answers == told).all(axis=1)])[0],
    }


@pytest.mark.slow
def test_on_2000_hard_tasks_no_trick_beats_bayes():
    suite = api.make_suite(HARD, "suite", tasks=2000, seed="tricks")
    runs = {run.probes: run for run in api.run(suite, "bayes", probes=[0, 3])}
    gains, wrong_places, rules, random = defaultdict(list), np.zeros(40), set(), seeded("random probes")
    for public, key in zip(suite.records(Task, "tasks.jsonl"), suite.records(Key, "keys.jsonl"), strict=True):
        truth = np.array([answer.answer for answer in key.test_answers.values()])
        wrong = truth != differences(public.question_problems())
        for (probes, name), guesses in tricks(public, key.rule, random).items():
            of_bayes = runs[probes].results.tasks[key.id].metrics["error_accuracy"]
            gains[probes, name].append((guesses == truth)[wrong].mean() - of_bayes)
        wrong_places += wrong
        rules.add(json.dumps(key.rule))
    for (probes, name), gain in gains.items():
        best = runs[probes].headline.mean
        print(f"{name}: {best + fmean(gain):.1%}, where bayes has {best:.1%}")
        assert fmean(gain) < 2 * np.std(gain) / 2000**0.5, name
    ceiling, without_probes = runs[0].ceiling.score, runs[0].headline
    assert 0.5 < ceiling < 0.6
    assert without_probes.mean == pytest.approx(ceiling, abs=3 * without_probes.se)
    assert runs[0].metrics["calibration_error"].mean < 0.015
    assert runs[3].headline.mean >= 0.99
    assert len(rules) > 900
    assert np.abs(wrong_places - 1000).max() < 4 * 500**0.5
