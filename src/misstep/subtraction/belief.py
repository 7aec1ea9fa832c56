"""Who a task's student may be, and what follows from that."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from misstep.subtraction.procedure import Integers
from misstep.subtraction.slips import Chances, chance_of_showing
from misstep.subtraction.table import Answers, Solvers, group_alike
from misstep.subtraction.voting import commonest_errors, entropies

NEGLIGIBLE = 1e-3
"""A candidate this much less likely than the likeliest is no reason to probe, or to predict an error."""


@dataclass(frozen=True)
class Belief:
    """Candidates, with `weights` in proportion to their chances, and their answer `sheets` for the test."""

    students: Solvers
    weights: Chances
    sheets: Answers
    correct: Integers
    slip_rate: float

    @cached_property
    def chances(self) -> Chances:
        return np.asarray(self.weights / self.weights.sum())

    @cached_property
    def plausible(self) -> Integers:
        return np.flatnonzero(self.weights >= NEGLIGIBLE * self.weights.max())

    def after(self, expected: Answers, shown: int) -> "Belief":
        """The belief once the student has shown an answer where the candidates would give `expected`."""
        weights = self.weights * chance_of_showing(shown, expected, self.slip_rate)
        return replace(self, weights=weights / weights.max())

    def best_guesses(self) -> tuple[Answers, Chances]:
        """The answers with the highest expected error accuracy, and the chance that each is what is written."""
        guesses, _ = commonest_errors(self.sheets[self.plausible], self.correct, self._worth[self.plausible])
        return guesses, np.asarray(self.chances @ (self.sheets == guesses))

    def ceiling(self) -> float:
        """The error accuracy to expect of the best guesses. No other guesses can expect more."""
        guesses, _ = self.best_guesses()
        return float(self._worth @ ((self.sheets == guesses) & (self.sheets != self.correct)).sum(axis=1))

    def information(self, on_probes: Answers) -> Chances:
        """For each probe (column), the bits that its answer is expected to give about the answer sheet."""
        sheet = np.empty(len(self.plausible), dtype=np.int64)
        for number, group in enumerate(group_alike(self.sheets[self.plausible])):
            sheet[group] = number
        if not sheet.any():
            return np.zeros(on_probes.shape[1])
        answers, chances = on_probes[self.plausible].astype(np.int64), self.chances[self.plausible]
        chances = chances / chances.sum()
        both = answers * len(sheet) + sheet[:, None]
        return entropies(answers, chances) + entropies(sheet[:, None], chances) - entropies(both, chances)

    @property
    def _worth(self) -> Chances:
        """What hitting one of a candidate's errors adds to the expected score."""
        return np.asarray(self.chances / np.maximum(1, (self.sheets != self.correct).sum(axis=1)))
