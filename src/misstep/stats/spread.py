"""How far a mean over tasks can be from the truth, when tasks come in clusters."""

from collections.abc import Hashable, Sequence
from math import fsum, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

ALPHA = 0.05
ROUNDING = 1e-12

Values = Sequence[float] | NDArray[np.float64]
Labels = Sequence[Hashable] | NDArray[np.intp]


class Spread(NamedTuple):
    """With fewer than two `clusters`, `se` means nothing."""

    mean: float
    se: float
    clusters: int

    @property
    def t(self) -> float:
        """How many standard errors a 95% interval reaches."""
        return float(stdtrit(self.clusters - 1, 1 - ALPHA / 2))


def spread(values: Values, students: Labels, problems: Labels | None = None) -> Spread:
    """The mean and its cluster-robust (CR1) standard error.

    With `problems`, tasks are clustered both ways (Cameron, Gelbach and Miller): the two variances, less that of
    their overlap. That difference can fall below either one by chance, so the largest of the three is taken.
    """
    array = np.asarray(values, dtype=np.float64)
    mean = fsum(array.tolist()) / len(array)
    variance, clusters = _variance(array - mean, students)
    if problems is not None:
        by_problem, count = _variance(array - mean, problems)
        overlap, _ = _variance(array - mean, list(zip(students, problems, strict=True)))
        variance, clusters = max(variance, by_problem, variance + by_problem - overlap), min(clusters, count)
    return Spread(mean, sqrt(variance) if variance > ROUNDING**2 else 0.0, clusters)


def numbered(labels: Labels) -> NDArray[np.intp]:
    """0 for the first label, 1 for the next new one, and so on. Number labels once to use them often."""
    if isinstance(labels, np.ndarray):
        return np.unique(labels, return_inverse=True)[1]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return np.array([numbers[label] for label in labels], dtype=np.intp)


def _variance(residuals: NDArray[np.float64], labels: Labels) -> tuple[float, int]:
    sums = np.bincount(numbered(labels), weights=residuals)
    count = len(sums)
    return count / max(count - 1, 1) * fsum((sums**2).tolist()) / len(residuals) ** 2, count
