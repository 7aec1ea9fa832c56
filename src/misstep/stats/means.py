"""A mean over tasks, or a difference of two, with its uncertainty."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from misstep.stats.spread import ALPHA, ROUNDING, Labels, Values, numbered, spread


class Estimate(NamedTuple):
    """`low` and `high` bound a 95% interval. With a single cluster there is no uncertainty to state."""

    mean: float
    se: float | None = None
    low: float | None = None
    high: float | None = None


class Difference(NamedTuple):
    """An estimate, and the two-sided p-value of there being no difference."""

    mean: float
    se: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


def clustered_mean(values: Values, clusters: Labels, *, share: bool, problems: Labels | None = None) -> Estimate:
    """The mean of `values`, where those of one cluster (a student) may be alike, and those of one problem too.

    For a `share`, the interval is Wilson's at the effective sample size, so it stays within 0 and 1 and has width
    even where every value is the same. Other values are counts, and get a t interval.
    """
    found = mean, se, count, _ = spread(values, clusters, problems)
    if count < 2:
        return Estimate(mean)
    if not share:
        return Estimate(mean, se, max(0.0, mean - found.t * se), mean + found.t * se)
    # A few clusters off 0 (or 1) say little of the spread, so it is then drawn towards that of all-or-nothing ones.
    doubt = 1 / (1 + _off_the_ends(values, clusters) ** 2)
    pull = found.t**2 * ((1 - doubt) * se**2 / (mean * (1 - mean)) + doubt / count if se else 1 / count)
    centre = (mean + pull / 2) / (1 + pull)
    reach = sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return Estimate(mean, se, min(mean, max(0.0, centre - reach)), max(mean, min(1.0, centre + reach)))


def _off_the_ends(values: Values, clusters: Labels) -> int:
    members, shares = numbered(clusters), np.asarray(values)
    return min(int(np.count_nonzero(np.bincount(members, weights=off))) for off in (shares > 0, shares < 1))


def paired_difference(
    first: Values, second: Values, clusters: Labels, *, share: bool = True, problems: Labels | None = None
) -> Difference:
    """The mean of `first` minus `second` on the same tasks, with a clustered t interval and test.

    t trusts a handful of clusters too much, so p is never less than the chance that all those which differ at all
    would lean the same way. The interval holds 0 whenever p is 0.05 or more.
    """
    gaps = np.subtract(first, second, dtype=np.float64)
    found = mean, se, count, freedom = spread(gaps, clusters, problems)
    if count < 2:
        return Difference(mean)
    differing = int((abs(np.bincount(numbered(clusters), weights=gaps)) > ROUNDING).sum())
    by_t = float(2 * stdtr(freedom, -abs(mean) / se)) if se else 0.0
    p = min(1.0, max(by_t, 2.0 ** (1 - min(differing, count))))
    low, high = mean - found.t * se, mean + found.t * se
    if share:
        # Where all clusters agree, this share of others could still be as unlike them as is possible.
        unseen = 0.0 if se else 1 - (ALPHA / 2) ** (1 / count)
        low, high = max(-1.0, low - unseen * (1 + mean)), min(1.0, high + unseen * (1 - mean))
    if p >= ALPHA:
        low, high = min(low, 0.0), max(high, 0.0)
    return Difference(mean, se, low, high, p)
