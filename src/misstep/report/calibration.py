"""Calibration error over a whole run.

Within one task, hits come and go together, so even true confidences look far off there. Bins are therefore
pooled over tasks before their gaps are measured.
"""

from collections.abc import Iterable

import numpy as np

from misstep.core.records import SavedGrade

_BINS, _ERROR = "calibration", "calibration_error"


def with_pooled_calibration(grades: Iterable[SavedGrade]) -> list[SavedGrade]:
    """The grades without detail, each with its signed part of the pooled error, whose mean is that error."""
    slim, gaps = [], {}
    for number, grade in enumerate(grades):
        if grade.detail and _BINS in grade.detail:
            count, confidence, hits = np.array(grade.detail[_BINS]).T
            gaps[number] = (confidence - hits) / count.sum()
        slim.append(grade.model_copy(update={"detail": None}))
    # Rounded, so that the order in which tasks were graded changes nothing.
    signs = np.sign(np.sum(list(gaps.values()), axis=0).round(9))
    for number, gap in gaps.items():
        slim[number].metrics[_ERROR] = float(gap @ signs)
    return slim
