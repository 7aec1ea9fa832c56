"""Calibration over a whole run.

Within one task, hits come and go together, so even true confidences look far off there. Bins are therefore
pooled over tasks before their gaps are measured.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

BINS, ERROR = "calibration", "calibration_error"

Bins = Sequence[Sequence[float]]
"""For each range of confidence: how many predictions, the sum of their confidences, and their hits."""


class Bin(NamedTuple):
    predictions: int
    confidence: float
    hit_rate: float


def pooled(replies: Sequence[Bins]) -> tuple[list[Bin], list[float]]:
    """The bins that hold anything, and each reply's signed part of the pooled error, whose mean is that error."""
    if not replies:
        return [], []
    counts, confidences, hits = np.array(replies, dtype=np.float64).transpose(2, 0, 1)
    gaps = (confidences - hits) / counts.sum(axis=1, keepdims=True)
    # Rounded, so that a gap of nothing has no sign on any machine.
    parts = gaps @ np.sign(gaps.sum(axis=0).round(9))
    totals = zip(*(each.sum(axis=0).tolist() for each in (counts, confidences, hits)), strict=True)
    return [Bin(int(count), sure / count, hit / count) for count, sure, hit in totals if count], parts.tolist()
