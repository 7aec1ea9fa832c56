"""A mean over tasks, with its uncertainty."""

from collections.abc import Hashable, Sequence
from math import fsum, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """`low` and `high` bound a 95% interval. With a single cluster there is no uncertainty to state."""

    mean: float
    se: float | None = None
    low: float | None = None
    high: float | None = None


def clustered_mean(values: Sequence[float], clusters: Sequence[Hashable], *, share: bool) -> Estimate:
    """The mean of `values`, where those of one cluster (a student) may be alike.

    The standard error is the cluster-robust one (CR1), and the interval uses t with one degree of freedom
    fewer than there are clusters. For a `share`, the interval is Wilson's at the effective sample size,
    so it stays within 0 and 1 and has width even where every value is the same. Other values are counts.
    """
    mean, se, count = _mean_and_error(values, clusters)
    if count < 2:
        return Estimate(mean)
    t = float(stdtrit(count - 1, 0.975))
    if not share:
        return Estimate(mean, se, max(0.0, mean - t * se), mean + t * se)
    pull = t**2 / (mean * (1 - mean) / se**2 if se else count)
    centre = (mean + pull / 2) / (1 + pull)
    reach = sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return Estimate(mean, se, min(mean, max(0.0, centre - reach)), max(mean, min(1.0, centre + reach)))


def paired_difference(first: Sequence[float], second: Sequence[float], clusters: Sequence[Hashable]) -> Estimate:
    """The mean of `first` minus `second` on the same tasks, with a clustered t interval."""
    mean, se, count = _mean_and_error([a - b for a, b in zip(first, second, strict=True)], clusters)
    if count < 2:
        return Estimate(mean)
    reach = se * float(stdtrit(count - 1, 0.975))
    return Estimate(mean, se, mean - reach, mean + reach)


def _mean_and_error(values: Sequence[float], clusters: Sequence[Hashable]) -> tuple[float, float, int]:
    mean = fsum(values) / len(values)
    numbers: dict[Hashable, int] = {}
    members = [numbers.setdefault(cluster, len(numbers)) for cluster in clusters]
    count = len(numbers)
    if count < 2 or min(values) == max(values):
        return mean, 0.0, count
    residuals = np.bincount(members, weights=np.subtract(values, mean))
    return mean, sqrt(count / (count - 1) * fsum(residuals**2)) / len(values), count
