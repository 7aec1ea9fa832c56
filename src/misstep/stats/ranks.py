"""Ranks that tell runs apart only where the tasks can."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from misstep.stats.means import paired_difference
from misstep.stats.spread import ALPHA, Labels, Values, numbered


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment: calling all below 0.05 real makes any false call at most 5% of the time."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    adjusted: list[float] = np.minimum(stepped, 1.0)[np.argsort(order)].tolist()
    return adjusted


def rank_ranges(scores: Sequence[Values], clusters: Labels) -> list[tuple[int, int]]:
    """For each run's scores on the same tasks, the best and the worst rank that it could have. Higher is better.

    A run is below those that surely beat it and above those that it surely beats, with all pairs tested at once.
    """
    rows, members = np.array(scores, dtype=np.float64), numbered(clusters)
    pairs = list(combinations(range(len(rows)), 2))
    gaps = [paired_difference(rows[one], rows[other], members) for one, other in pairs]
    best, worst = [1] * len(rows), [len(rows)] * len(rows)
    for pair, gap, p in zip(pairs, gaps, holm([1.0 if gap.p is None else gap.p for gap in gaps]), strict=True):
        if p < ALPHA:
            winner, loser = pair if gap.mean > 0 else reversed(pair)
            worst[winner] -= 1
            best[loser] += 1
    return list(zip(best, worst, strict=True))
