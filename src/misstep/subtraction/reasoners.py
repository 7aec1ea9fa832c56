"""Baselines that need no model. None of them sees the key."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from misstep.core.predictor import Oracle
from misstep.subtraction.belief import Belief
from misstep.subtraction.design import Design
from misstep.subtraction.problems import differences, seeded, without
from misstep.subtraction.procedure import Integers
from misstep.subtraction.records import Observation, Task
from misstep.subtraction.slips import Chances
from misstep.subtraction.submission import write_submission
from misstep.subtraction.table import Answers, Solvers
from misstep.subtraction.voting import commonest_errors, plurality

_NO_INFORMATION = 1e-9


def correct(task: Task) -> str:
    """Is sure that the student makes no mistakes."""
    return write_submission((question.id, question.a - question.b, 1.0) for question in task.test_questions)


def class_errors(questions: Integers, design: Design) -> tuple[Answers, Chances]:
    """Each question's commonest wrong answer among all the students that the suite draws from, and its share."""
    students, weights = design.prior()
    return commonest_errors(students.solve(questions).answers, differences(questions), weights)


def classmates(task: Task, design: Design) -> str:
    """The floor: knows which mistakes are common, and nothing of this student."""
    return _submit(task, *class_errors(task.question_problems(), design))


def ideal(task: Task, design: Design, oracle: Oracle | None) -> str:
    """Behavior-Probe's reasoner: the students who fit the evidence best vote. Confidence is the vote's share."""
    everyone = design.everyone()
    misses = (everyone.solve(task.observed_problems()).answers != task.observed_answers()).sum(axis=1)
    voters = _narrow_by_probing(everyone, misses, task, design, oracle) if oracle else _best(misses)
    answers, votes = plurality(everyone.select(voters).solve(task.question_problems()).answers)
    return _submit(task, answers, votes / len(voters))


def _best(misses: Integers) -> Integers:
    return np.flatnonzero(misses == misses.min())


def _narrow_by_probing(everyone: Solvers, misses: Integers, task: Task, design: Design, oracle: Oracle) -> Integers:
    """Asks what leaves the smallest largest group, until the rest agree on the test or probes run out."""
    # A slip can make the true student miss, so there those one miss behind stay in the running.
    running = np.flatnonzero(misses <= misses.min() + bool(design.slip_rate))
    students, misses = everyone.select(running), misses[running]
    pool = _probes_for(task, design)
    on_pool, on_test = students.solve(pool).answers, students.solve(task.question_problems()).answers
    for _ in range(oracle.budget):
        left = _best(misses)
        if (on_test[left] == on_test[left[0]]).all():
            break
        _, largest_group = plurality(on_pool[left])
        best = int(largest_group.argmin())
        if largest_group[best] == len(left):
            break
        misses += on_pool[:, best] != oracle.probe(*pool[best].tolist())["student_answer"]
    return running[_best(misses)]


def bayes(task: Task, design: Design, oracle: Oracle | None) -> str:
    """The ceiling: knows the design, asks what is expected to tell most, and states true chances."""
    belief = _candidates(task, design)
    if oracle:
        pool = _probes_for(task, design)
        on_pool = belief.students.solve(pool).answers
        for _ in range(oracle.budget):
            # Rounded, so that equally good probes tie on every machine.
            bits = belief.information(on_pool).round(9)
            if bits[best := bits.argmax()] <= _NO_INFORMATION:
                break
            belief = belief.after(on_pool[:, best], oracle.probe(*pool[best].tolist())["student_answer"])
    return _submit(task, *belief.best_guesses())


def bayes_given(task: Task, design: Design, probes: Sequence[Observation]) -> dict[str, int]:
    """What `bayes` would answer had it asked these probes."""
    belief = _candidates(task, design)
    on_probes = belief.students.solve([(probe.a, probe.b) for probe in probes]).answers
    for expected, probe in zip(on_probes.T, probes, strict=True):
        belief = belief.after(expected, probe.student_answer)
    return dict(zip(task.question_ids(), belief.best_guesses()[0].tolist(), strict=True))


@lru_cache(32)  # The grader soon asks again.
def _candidates(task: Task, design: Design) -> Belief:
    return design.candidates(task.observed_problems(), task.observed_answers(), task.question_problems())


def _probes_for(task: Task, design: Design) -> Integers:
    return without(_probe_pool(design), task.question_problems())


@cache
def _probe_pool(design: Design) -> Integers:
    return design.problems(seeded("probes"))


def _submit(task: Task, answers: Answers, confidences: Chances) -> str:
    return write_submission(zip(task.question_ids(), answers.tolist(), confidences.round(4).tolist(), strict=True))
