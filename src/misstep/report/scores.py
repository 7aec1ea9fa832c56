"""Sums a run up."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import fsum
from pathlib import Path
from statistics import fmean

from pydantic import Field

from misstep.core.records import HEADLINE, Bound, History, JsonObject, Metric, Record, SavedGrade
from misstep.core.run import Run
from misstep.stats.means import clustered_mean


class Score(Record):
    """A mean over tasks, its standard error and its 95% interval. What is unknown is None."""

    mean: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None


class RunScores(Record):
    """One object of `report --json`. `metrics` cover the `done` tasks; `invalid` counts rejected replies."""

    suite: str
    fingerprint: str
    about: str
    predictor: str
    privileged: bool
    probes: int
    history: History | None
    settings: JsonObject
    repeats: int
    tasks: int
    students: int
    done: int
    invalid: int
    stop_reasons: dict[str, int]
    notes: dict[str, int]
    cost: float | None
    floor: Bound
    ceiling: Bound
    metrics: dict[str, Score]
    folder: Path
    columns: tuple[Metric, ...] = Field(exclude=True, repr=False)

    @property
    def complete(self) -> bool:
        return self.done == self.tasks


def score(run: Run) -> RunScores:
    header = run.header
    by_task: dict[str, list[SavedGrade]] = defaultdict(list)
    for grade in run.grades():
        by_task[grade.task].append(grade.model_copy(update={"detail": None}))
    done = [grades for _, grades in sorted(by_task.items()) if len(grades) == header.repeats]
    replies = [(reply.cost, reply.stop_reason) for reply in run.replies()]
    costs = [cost for cost, _ in replies if cost is not None]
    return RunScores(
        suite=header.suite.kind,
        fingerprint=header.suite.fingerprint,
        about=header.suite.about,
        predictor=header.predictor,
        privileged=header.privileged,
        probes=header.view.probes,
        history=header.view.history,
        settings=header.settings,
        repeats=header.repeats,
        tasks=header.suite.size,
        students=header.suite.students,
        done=len(done),
        invalid=sum(grade.invalid is not None for grades in done for grade in grades),
        stop_reasons=dict(sorted(Counter(reason for _, reason in replies if reason).items())),
        notes=dict(sorted(Counter(grades[0].note for grades in done if grades[0].note).items())),
        cost=fsum(costs) if costs and len(costs) == len(replies) else None,
        floor=header.bounds.floor,
        ceiling=header.bounds.ceiling,
        metrics={metric.name: _score(metric, done) for metric in header.metrics},
        folder=run.folder,
        columns=header.metrics,
    )


def _score(metric: Metric, done: list[list[SavedGrade]]) -> Score:
    scored = [repeats for repeats in done if all(metric.name in grade.metrics for grade in repeats)]
    if not scored:
        return Score()
    values = [fmean([grade.metrics[metric.name] for grade in repeats]) for repeats in scored]
    return Score(**clustered_mean(values, [repeats[0].student for repeats in scored], share=metric.share)._asdict())


def in_report_order(scores: Iterable[RunScores]) -> list[RunScores]:
    """By suite and setting; within those, complete runs first, best first."""

    def place(run: RunScores) -> tuple[object, ...]:
        headline = run.metrics[HEADLINE].mean or 0
        return (
            run.suite,
            run.fingerprint,
            run.probes,
            not run.complete,
            -headline,
            run.predictor,
            run.folder.name,
        )

    return sorted(scores, key=place)
