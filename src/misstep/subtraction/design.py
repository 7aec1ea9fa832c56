"""Draws a task first and its student last.

The public task alone defines its candidates: the drawable behaviours that fit the worked answers, find
every problem valid, and err on exactly ten questions of each domain. The student is one of them, at random.
So the choice of questions gives away nothing more, and the best possible score is known exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from misstep.subtraction import populations
from misstep.subtraction.populations import Population
from misstep.subtraction.problems import Random, differences, is_familiar, random_problems, without
from misstep.subtraction.procedure import Integers
from misstep.subtraction.table import Table
from misstep.subtraction.voting import commonest_errors

PER_CELL = 10
"""Questions for each pairing of domain (familiar, transfer) and outcome (wrong, right)."""
WRONG_OBSERVATIONS = 2
_TRIES_WITH_RIVALS = 30


@dataclass(frozen=True)
class Design:
    population: Callable[[], Population]
    right_observations: int
    observation_pool: dict[int, int]
    question_pool: dict[int, int]
    rivals: tuple[int, ...]
    """How many other behaviours to keep open: one of these numbers, at random."""

    @property
    def largest_probe(self) -> int:
        return int(10 ** max(self.question_pool) - 1)


DESIGNS = {
    "subtraction-easy": Design(populations.easy, 4, {3: 150}, {3: 500, 4: 300}, rivals=(0,)),
    "subtraction-hard": Design(populations.hard, 2, {3: 40, 4: 20}, {3: 250, 4: 150, 5: 100}, rivals=(1, 2)),
}


@dataclass(frozen=True)
class Drawn:
    """`rule` indexes the population; `answers` are that student's, to `questions`."""

    observations: Integers
    observed_answers: Integers
    questions: Integers
    answers: Integers
    rule: int
    candidates: int
    ceiling: float


def keeps_the_splits(table: Table, questions: Integers) -> NDArray[np.bool_]:
    """Which students find every question valid, and err on exactly ten of each domain."""
    wrong, familiar = table.answers != differences(questions), is_familiar(questions)
    splits = (wrong[:, familiar].sum(axis=1) == PER_CELL) & (wrong[:, ~familiar].sum(axis=1) == PER_CELL)
    return np.asarray(splits & table.valid.all(axis=1))


def draw_task(design: Design, random: Random) -> Drawn:
    population = design.population()
    # The anchor only shapes the questions. It is kept through retries, so that rare bugs stay as likely.
    anchor = random.randint(len(population.drawable), dtype=np.int64)
    rivals = int(random.choice(design.rivals))
    tries = 0
    while not (drawn := _try_task(design, random, int(anchor), rivals, settle=tries >= _TRIES_WITH_RIVALS)):
        tries += 1
    return drawn


def _try_task(design: Design, random: Random, anchor: int, rivals: int, *, settle: bool) -> Drawn | None:
    population = design.population()
    students = population.drawable_students
    observations = _draw_observations(design, random, anchor)
    if observations is None:
        return None
    seen = students.solve(observations)
    fitting = np.flatnonzero(((seen.answers == seen.answers[anchor]) & seen.valid).all(axis=1))
    pool = without(random_problems(random, design.question_pool), observations)
    table = students.select(fitting).solve(pool)
    group, usable = _gather_rivals(table, pool, int(np.searchsorted(fitting, anchor)), rivals, random)
    if not group or (rivals and len(group) == 1 and not settle):
        return None
    chosen = random.permutation(_choose_questions(table, pool, group, usable))
    questions, sheets = pool[chosen], Table(table.answers[:, chosen], table.valid[:, chosen])
    candidates = np.flatnonzero(keeps_the_splits(sheets, questions))
    _, votes = commonest_errors(sheets.answers[candidates], differences(questions))
    student = random.choice(candidates)
    return Drawn(
        observations=observations,
        observed_answers=seen.answers[anchor].astype(np.int64),
        questions=questions,
        answers=sheets.answers[student].astype(np.int64),
        rule=int(random.choice(population.drawable[fitting[student]])),
        candidates=len(candidates),
        ceiling=float(votes.sum() / (len(candidates) * 2 * PER_CELL)),
    )


def _draw_observations(design: Design, random: Random, anchor: int) -> Integers | None:
    pool = random_problems(random, design.observation_pool)
    (answers,), (valid,) = design.population().drawable_students.select([anchor]).solve(pool)
    wrong = answers != differences(pool)
    chosen = np.concatenate(
        [pool[valid & wrong][:WRONG_OBSERVATIONS], pool[valid & ~wrong][: design.right_observations]]
    )
    return random.permutation(chosen) if len(chosen) == WRONG_OBSERVATIONS + design.right_observations else None


def _cells(table: Table, pool: Integers, student: int) -> NDArray[np.bool_]:
    """Four rows, one a cell: the problems that fall in it for this student."""
    wrong, familiar = table.answers[student] != differences(pool), is_familiar(pool)
    return np.array([wrong & familiar, wrong & ~familiar, ~wrong & familiar, ~wrong & ~familiar])


def _gather_rivals(
    table: Table, pool: Integers, anchor: int, rivals: int, random: Random
) -> tuple[list[int], NDArray[np.bool_]]:
    """The anchor and fitting students who err on the same problems, and those problems, by cell.

    A rival joins only if enough problems remain, and if on enough of them it errs in a way of its own.
    """
    usable = _cells(table, pool, anchor) & table.valid[anchor]
    if usable.sum(axis=1).min() < PER_CELL:
        return [], usable
    wrong = table.answers != differences(pool)
    alike = (wrong == wrong[anchor]) & table.valid
    order = random.permutation(len(alike))
    alike, answers = alike[order], table.answers[order]
    novel = answers != table.answers[anchor]
    group = [anchor]
    for _ in range(rivals):
        cells = usable.T.astype(np.float32)
        enough = ((alike @ cells).min(axis=1) >= PER_CELL) & (((alike & novel) @ cells).sum(axis=1) >= PER_CELL)
        if not enough.any():
            break
        rival = int(enough.argmax())
        group.append(int(order[rival]))
        usable = usable & alike[rival]
        novel &= answers != answers[rival]
    return group, usable


def _choose_questions(table: Table, pool: Integers, group: list[int], usable: NDArray[np.bool_]) -> Integers:
    """Ten problems a cell: first those that split the group most, then those that split the fitting students."""
    ways = (np.diff(np.sort(table.answers[group], axis=0), axis=0) != 0).sum(axis=0)
    contested = 2 * ways + (table.answers != table.answers[group[0]]).any(axis=0)
    by_merit = np.argsort(-contested, kind="stable")
    return np.concatenate([by_merit[cell[by_merit]][:PER_CELL] for cell in usable])
