"""How large a suite must be to show a difference."""

from bisect import bisect_left
from math import ceil, log2, sqrt

from scipy.special import stdtrit

from misstep.stats.spread import ALPHA, ROUNDING

POWER = 0.8

_FEWEST = ceil(1 - log2(ALPHA))
_MOST = 10**9


def clusters_needed(difference: float, se: float, clusters: int) -> int | None:
    """How many clusters like these would show a true difference of this size four times in five, at p < 0.05.

    None if there is no difference, or one too small for a billion clusters.
    """
    deviation = se * sqrt(clusters)

    def is_enough(count: int) -> bool:
        reach = float(stdtrit(count - 1, 1 - ALPHA / 2) + stdtrit(count - 1, POWER))
        return reach * deviation <= abs(difference) * sqrt(count)

    if abs(difference) < ROUNDING or not is_enough(_MOST):
        return None
    return bisect_left(range(_MOST), True, lo=_FEWEST, key=is_enough)
