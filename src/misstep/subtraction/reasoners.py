"""Baselines that need no model. None of them sees the key."""

import numpy as np

from misstep.core.predictor import Oracle
from misstep.subtraction.design import Design
from misstep.subtraction.problems import differences, random_problems, seeded, without
from misstep.subtraction.procedure import Integers
from misstep.subtraction.records import Task
from misstep.subtraction.submission import write_submission
from misstep.subtraction.table import Students
from misstep.subtraction.voting import Answers, commonest_errors, plurality


def correct(task: Task) -> str:
    """Is sure that the student makes no mistakes."""
    return write_submission((question.id, question.a - question.b, 1.0) for question in task.test_questions)


def class_errors(questions: Integers, design: Design) -> tuple[Answers, Integers]:
    """Each question's commonest wrong answer among all the students that the suite draws from."""
    return commonest_errors(design.population().drawable_students.solve(questions).answers, differences(questions))


def classmates(task: Task, design: Design) -> str:
    """The floor: knows which mistakes are common, and nothing of this student."""
    answers, votes = class_errors(task.question_problems(), design)
    return _submit(task, answers, votes, len(design.population().drawable))


def ideal(task: Task, design: Design, oracle: Oracle | None) -> str:
    """Behavior-Probe's reasoner: every student who fits the evidence votes. Confidence is the vote's share."""
    everyone = design.population().students
    written = [seen.student_answer for seen in task.observations]
    fitting = everyone.select((everyone.solve(task.observed_problems()).answers == written).all(axis=1))
    if oracle:
        fitting = _narrow_by_probing(fitting, task, design, oracle)
    answers, votes = plurality(fitting.solve(task.question_problems()).answers)
    return _submit(task, answers, votes, len(fitting))


def _narrow_by_probing(fitting: Students, task: Task, design: Design, oracle: Oracle) -> Students:
    """Asks what leaves the smallest largest group, until the rest agree on the test or probes run out."""
    questions = task.question_problems()
    pool = without(random_problems(seeded("probes", task.id), design.question_pool), questions)
    on_pool, on_test = fitting.solve(pool).answers, fitting.solve(questions).answers
    left = np.arange(len(fitting))
    for _ in range(oracle.budget):
        if (on_test[left] == on_test[left[0]]).all():
            break
        _, largest_group = plurality(on_pool[left])
        best = int(largest_group.argmin())
        if largest_group[best] == len(left):
            break
        a, b = pool[best].tolist()
        left = left[on_pool[left, best] == oracle.probe(a, b)["student_answer"]]
    return fitting.select(left)


def _submit(task: Task, answers: Answers, votes: Integers, voters: int) -> str:
    ids = [question.id for question in task.test_questions]
    return write_submission(zip(ids, answers.tolist(), (votes / voters).round(4).tolist(), strict=True))
