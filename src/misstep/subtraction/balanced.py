"""The easy and hard suites, in which half of the questions are errors, as in Behavior-Probe.

A task's candidates are the drawable behaviours that fit the worked answers, find every problem valid, and
err on exactly ten questions of each domain. They are equally likely.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from misstep.core.records import JsonObject
from misstep.subtraction.belief import Belief
from misstep.subtraction.design import Design, Drawn
from misstep.subtraction.populations import Population, student_of
from misstep.subtraction.problems import Random, differences, is_familiar, random_problems, without
from misstep.subtraction.procedure import Integers
from misstep.subtraction.slips import Chances
from misstep.subtraction.table import Students, Table

PER_CELL = 10
"""Questions for each pairing of domain (familiar, transfer) and outcome (wrong, right)."""
WRONG_OBSERVATIONS = 2
_TRIES_WITH_RIVALS = 30
_BENEFIT_OF_THE_DOUBT = 1e-9


@dataclass(frozen=True, eq=False)
class Balanced(Design):
    population: Callable[[], Population]
    right_observations: int
    observation_pool: dict[int, int]
    question_pool: dict[int, int]
    rivals: tuple[int, ...]
    """How many other behaviours to keep open: one of these numbers, at random."""
    drawn_elsewhere: bool = False
    """Whether tasks may break the design's rules, so that no student who fits can be ruled out."""

    @property
    def largest_probe(self) -> int:
        return int(10 ** max(self.question_pool) - 1)

    def student(self, rule: JsonObject) -> Students:
        return Students.of([student_of(rule)])

    def everyone(self) -> Students:
        return self.population().students

    def prior(self) -> tuple[Students, Chances]:
        students = self.population().drawable_students
        return students, np.ones(len(students))

    def problems(self, random: Random) -> Integers:
        return random_problems(random, self.question_pool)

    def candidates(self, observations: Integers, shown: Integers, questions: Integers) -> Belief:
        return self._candidates(observations, shown, questions)[1]

    def draw(self, random: Random) -> Drawn:
        population = self.population()
        # The anchor only shapes the questions. It is kept through retries, so that rare bugs stay as likely.
        anchor = int(random.randint(len(population.drawable), dtype=np.int64))
        rivals = int(random.choice(self.rivals))
        tries = 0
        while not (task := _try_task(self, random, anchor, rivals, settle=tries >= _TRIES_WITH_RIVALS)):
            tries += 1
        candidates, belief = self._candidates(*task)
        student = random.choice(len(candidates))
        return Drawn(
            *task,
            answers=belief.sheets[student].astype(np.int64),
            rule=population.rules[random.choice(population.drawable[candidates[student]])],
            candidates=len(candidates),
            ceiling=belief.ceiling(),
        )

    def _candidates(self, observations: Integers, shown: Integers, questions: Integers) -> tuple[Integers, Belief]:
        students = self.population().drawable_students
        seen = students.solve(observations)
        fitting = np.flatnonzero((seen.answers == shown).all(axis=1))
        table = students.select(fitting).solve(questions)
        allowed = keeps_the_splits(table, questions) & seen.valid[fitting].all(axis=1)
        weights = np.where(allowed, 1.0, _BENEFIT_OF_THE_DOUBT * self.drawn_elsewhere)
        kept = weights > 0
        belief = Belief(students.select(fitting[kept]), weights[kept], table.answers[kept], differences(questions), 0.0)
        return fitting[kept], belief


def keeps_the_splits(table: Table, questions: Integers) -> NDArray[np.bool_]:
    """Which students find every question valid, and err on exactly ten of each domain."""
    wrong, familiar = table.answers != differences(questions), is_familiar(questions)
    splits = (wrong[:, familiar].sum(axis=1) == PER_CELL) & (wrong[:, ~familiar].sum(axis=1) == PER_CELL)
    return np.asarray(splits & table.valid.all(axis=1))


def _try_task(
    design: Balanced, random: Random, anchor: int, rivals: int, *, settle: bool
) -> tuple[Integers, Integers, Integers] | None:
    """The worked problems, their answers and the questions."""
    students = design.population().drawable_students
    observations = _draw_observations(design, random, anchor)
    if observations is None:
        return None
    seen = students.solve(observations)
    fitting = np.flatnonzero(((seen.answers == seen.answers[anchor]) & seen.valid).all(axis=1))
    pool = without(design.problems(random), observations)
    table = students.select(fitting).solve(pool)
    group, usable = _gather_rivals(table, pool, int(np.searchsorted(fitting, anchor)), rivals, random)
    if not group or (rivals and len(group) == 1 and not settle):
        return None
    chosen = random.permutation(_choose_questions(table, pool, group, usable))
    return observations, seen.answers[anchor].astype(np.int64), pool[chosen]


def _draw_observations(design: Balanced, random: Random, anchor: int) -> Integers | None:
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
