"""A run's grades, task by task, with each task's repeats averaged."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from misstep.core.run import Run
from misstep.report import calibration
from misstep.stats.means import Difference, Estimate, clustered_mean, paired_difference
from misstep.stats.spread import numbered


class Result(NamedTuple):
    """`rejections` says why, for each of the task's replies that was rejected."""

    student: str
    problem: str | None
    metrics: dict[str, float]
    rejections: tuple[str, ...]
    note: str | None


@dataclass(frozen=True)
class Results:
    """The tasks that are done, in the order of their ids."""

    tasks: dict[str, Result]
    bins: list[calibration.Bin]

    @classmethod
    def read(cls, run: Run) -> "Results":
        found: dict[str, dict[int, tuple[Result, calibration.Bins | None]]] = defaultdict(dict)
        for grade in run.grades():
            rejections = () if grade.invalid is None else (grade.invalid,)
            result = Result(grade.student, grade.problem, grade.metrics, rejections, grade.note)
            found[grade.task][grade.repeat] = result, (grade.detail or {}).get(calibration.BINS)
        done = {
            task: [repeats[number] for number in sorted(repeats)]
            for task, repeats in sorted(found.items())
            if len(repeats) == run.header.repeats
        }
        binned = [(result, bins) for repeats in done.values() for result, bins in repeats if bins]
        pooled, parts = calibration.pooled([bins for _, bins in binned])
        for (result, _), part in zip(binned, parts, strict=True):
            result.metrics[calibration.ERROR] = part
        return cls({task: _averaged([result for result, _ in repeats]) for task, repeats in done.items()}, pooled)

    def having(self, metric: str, *others: "Results") -> list[str]:
        """The tasks that have this metric, here and in all the others."""
        tasks = [task for task, result in self.tasks.items() if metric in result.metrics]
        for other in others:
            tasks = [task for task in tasks if task in other.tasks and metric in other.tasks[task].metrics]
        return tasks

    def values(self, metric: str, tasks: Sequence[str]) -> list[float]:
        return [self.tasks[task].metrics[metric] for task in tasks]

    def students(self, tasks: Sequence[str]) -> list[str]:
        return [self.tasks[task].student for task in tasks]

    @property
    def names_problems(self) -> bool:
        return bool(self.tasks) and all(result.problem for result in self.tasks.values())

    def mean(self, metric: str, *, share: bool, over_problems: bool = False) -> Estimate | None:
        values = np.array([result.metrics.get(metric, np.nan) for result in self.tasks.values()])
        if not (known := ~np.isnan(values)).any():
            return None
        problems = numbered(self._problems(list(self.tasks)))[known] if over_problems else None
        return clustered_mean(values[known], self._student_numbers[known], share=share, problems=problems)

    def minus(self, other: "Results", metric: str, *, share: bool, over_problems: bool = False) -> Difference | None:
        if not (tasks := self.having(metric, other)):
            return None
        ours, theirs = self.values(metric, tasks), other.values(metric, tasks)
        problems = self._problems(tasks) if over_problems else None
        return paired_difference(ours, theirs, self.students(tasks), share=share, problems=problems)

    @cached_property
    def _student_numbers(self) -> NDArray[np.intp]:
        return numbered(self.students(list(self.tasks)))

    def _problems(self, tasks: Sequence[str]) -> list[str | None]:
        return [self.tasks[task].problem for task in tasks]


def _averaged(repeats: list[Result]) -> Result:
    if len(repeats) == 1:
        return repeats[0]
    names = [name for name in repeats[0].metrics if all(name in each.metrics for each in repeats)]
    return repeats[0]._replace(
        metrics={name: fsum(each.metrics[name] for each in repeats) / len(repeats) for name in names},
        rejections=tuple(reason for each in repeats for reason in each.rejections),
    )
