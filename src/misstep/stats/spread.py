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
    """With fewer than two `clusters`, `se` means nothing. `freedom` is t's degrees of freedom."""

    mean: float
    se: float
    clusters: int
    freedom: float

    @property
    def t(self) -> float:
        """How many standard errors a 95% interval reaches."""
        return float(stdtrit(self.freedom, 1 - ALPHA / 2))


def spread(values: Values, students: Labels, problems: Labels | None = None) -> Spread:
    """The mean and its cluster-robust (CR1) standard error.

    With `problems`, tasks are clustered both ways (Cameron, Gelbach and Miller): the two variances, less that of
    their overlap. That difference can fall below either one by chance, so the largest of the three is taken.
    """
    array = np.asarray(values, dtype=np.float64)
    mean = fsum(array.tolist()) / len(array)
    variance, clusters, freedom = _one_way(array - mean, students)
    if problems is not None:
        by_problem, count, their_freedom = _one_way(array - mean, problems)
        overlap, _, _ = _one_way(array - mean, list(zip(students, problems, strict=True)))
        variance = max(variance, by_problem, variance + by_problem - overlap)
        clusters, freedom = min(clusters, count), min(freedom, their_freedom)
    return Spread(mean, sqrt(variance) if variance > ROUNDING**2 else 0.0, clusters, freedom)


def numbered(labels: Labels) -> NDArray[np.intp]:
    """0 for the first label, 1 for the next new one, and so on. Number labels once to use them often."""
    if isinstance(labels, np.ndarray):
        return np.unique(labels, return_inverse=True)[1]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    return np.array([numbers[label] for label in labels], dtype=np.intp)


def _one_way(residuals: NDArray[np.float64], labels: Labels) -> tuple[float, int, float]:
    """The variance, the number of clusters, and Satterthwaite's degrees of freedom: fewer where sizes differ."""
    members = numbered(labels)
    sums, weights = np.bincount(members, weights=residuals), np.bincount(members) ** 2.0
    count, effective = len(sums), float(weights.sum() ** 2 / (weights**2).sum())
    variance = count / max(count - 1, 1) * fsum((sums**2).tolist()) / len(residuals) ** 2
    return variance, count, max(1.0, effective - 1)
