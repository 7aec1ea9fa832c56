"""The classroom suite: catalogued bugs, alone and in pairs, seen through occasional slips.

A task's candidates are the behaviours that could have shown its worked answers and that err on some of its
questions. Each weighs its prior times the chance of those answers.
"""

from functools import cached_property

import numpy as np

from misstep.core.records import JsonObject
from misstep.subtraction.belief import NEGLIGIBLE, Belief
from misstep.subtraction.classroom import population
from misstep.subtraction.classroom.catalogue import BY_NAME
from misstep.subtraction.classroom.columns import Pupils
from misstep.subtraction.design import Design, Drawn
from misstep.subtraction.problems import Random, differences, tricky_problems, without
from misstep.subtraction.procedure import Integers
from misstep.subtraction.slips import Chances, chance_of_showing, maybe_slip

QUESTIONS = 40
OBSERVATIONS = 4
MIN_ERRORS = 4
"""A candidate errs on at least this many questions."""

_SHARE_BY_SIZE = (0.0, 0.3, 0.7)
_WRONG_OBSERVATIONS = 2
_WRONG_ANSWERS_TRIED = 20
_AIMED_QUESTIONS = 20
_OBSERVATION_POOL = {3: 80, 4: 60}
_QUESTION_POOL = {3: 120, 4: 110, 5: 70}


class Classroom(Design):
    slip_rate = 0.05
    largest_probe = 10 ** max(_QUESTION_POOL) - 1

    def student(self, rule: JsonObject) -> Pupils:
        return Pupils.of([[BY_NAME[name] for name in rule["catalogue"]]])

    def everyone(self) -> Pupils:
        return self._everyone

    def prior(self) -> tuple[Pupils, Chances]:
        return population.drawable().pupils, self._prior

    def problems(self, random: Random) -> Integers:
        return tricky_problems(random, _QUESTION_POOL)

    def candidates(self, observations: Integers, shown: Integers, questions: Integers) -> Belief:
        return self._erring(*self._fitting(observations, shown), questions)[1]

    def draw(self, random: Random) -> Drawn:
        # The anchor only shapes the task. It is kept through retries, so that rare bugs stay as likely.
        anchor = population.drawable().pupils.select([random.choice(len(self._prior), p=self._prior)])
        while not (drawn := self._try_task(anchor, random)):
            pass
        return drawn

    def _try_task(self, anchor: Pupils, random: Random) -> Drawn | None:
        observations, meant = self._choose_observations(anchor, random)
        if not len(observations):
            return None
        shown = np.array([maybe_slip(answer, self.slip_rate, random) for answer in meant.tolist()])
        fitting, weights = self._fitting(observations, shown)
        questions = self._choose_questions(without(self.problems(random), observations), fitting, weights, random)
        candidates, belief = self._erring(fitting, weights, questions)
        if not len(candidates):
            return None
        student = random.choice(len(candidates), p=belief.chances)
        return Drawn(
            observations=observations,
            observed_answers=shown,
            questions=questions,
            answers=belief.sheets[student],
            rule={"catalogue": [bug.name for bug in population.drawable().bugs[candidates[student]]]},
            candidates=len(candidates),
            ceiling=belief.ceiling(),
        )

    def _fitting(self, observations: Integers, shown: Integers) -> tuple[Integers, Chances]:
        meant = population.drawable().pupils.solve(observations).answers
        weights = self._prior * chance_of_showing(shown, meant, self.slip_rate).prod(axis=1)
        fitting = np.flatnonzero(weights >= NEGLIGIBLE * weights.max())
        return fitting, weights[fitting]

    def _erring(self, fitting: Integers, weights: Chances, questions: Integers) -> tuple[Integers, Belief]:
        pupils, correct = population.drawable().pupils.select(fitting), differences(questions)
        sheets = pupils.solve(questions).answers
        errs = (sheets != correct).sum(axis=1) >= MIN_ERRORS
        return fitting[errs], Belief(pupils.select(errs), weights[errs], sheets[errs], correct, self.slip_rate)

    def _choose_observations(self, anchor: Pupils, random: Random) -> tuple[Integers, Integers]:
        """Problems and the anchor's answers: right ones if there are any, and wrong ones that other bugs share."""
        pool = tricky_problems(random, _OBSERVATION_POOL)
        (meant,) = anchor.solve(pool).answers
        wrong = np.flatnonzero(meant != differences(pool))[:_WRONG_ANSWERS_TRIED]
        if len(wrong) < _WRONG_OBSERVATIONS:
            return pool[:0], meant[:0]
        sharing = (self._singles.solve(pool[wrong]).answers == meant[wrong]).sum(axis=0)
        wrong = wrong[np.argsort(-sharing, kind="stable")]
        in_turn = [
            *wrong[:_WRONG_OBSERVATIONS],
            *np.flatnonzero(meant == differences(pool)),
            *wrong[_WRONG_OBSERVATIONS:],
        ]
        seen = random.permutation(in_turn[:OBSERVATIONS])
        return pool[seen], meant[seen]

    def _choose_questions(self, pool: Integers, fitting: Integers, weights: Chances, random: Random) -> Integers:
        """Some on which a likely student errs as few others do, so that rare bugs show, and the rest as they come."""
        likely = random.choice(fitting, _AIMED_QUESTIONS, p=weights / weights.sum())
        sheets = population.drawable().pupils.select(likely).solve(pool).answers
        chosen = np.zeros(len(pool), dtype=np.bool_)
        for sheet in sheets:
            errors = np.flatnonzero((sheet != differences(pool)) & ~chosen)
            sharing = (sheets[:, errors] == sheet[errors]).sum(axis=0)
            chosen[errors[np.argsort(sharing, kind="stable")[:1]]] = True
        return random.permutation(pool[np.argsort(~chosen, kind="stable")[:QUESTIONS]])

    @cached_property
    def _prior(self) -> Chances:
        return population.drawable().shared_out(_SHARE_BY_SIZE)

    @cached_property
    def _singles(self) -> Pupils:
        return population.drawable().pupils.select(population.drawable().sizes == 1)

    @cached_property
    def _everyone(self) -> Pupils:
        return Pupils.of([bugs for bugs in population.everyone().bugs if population.can_be_drawn(bugs)])
