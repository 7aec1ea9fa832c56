"""Sums a run up."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import fsum
from pathlib import Path
from statistics import fmean

from pydantic import Field

from misstep.core.records import Bound, History, JsonObject, Metric, Record, SavedGrade, digest
from misstep.core.run import Run
from misstep.report.calibration import with_pooled_calibration
from misstep.stats.means import clustered_mean, paired_difference

PERSONAL_GAIN = Metric(name="personal_gain", title="personal gain", share=False)

TaskValues = dict[str, tuple[str, float]]
"""For each task, its student and the mean of its repeats."""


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
    caveats: tuple[str, ...]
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
    headline_by_task: TaskValues = Field(exclude=True, repr=False)

    @property
    def headline(self) -> Score:
        return self.metrics[self.columns[0].name]

    @property
    def complete(self) -> bool:
        return self.done == self.tasks


def score_all(runs: Iterable[Run]) -> list[RunScores]:
    """In report order. A run whose twin with a swapped history is among them also has a personal gain."""
    scores = [_score_run(run) for run in runs]
    swapped: dict[str, list[RunScores]] = defaultdict(list)
    for run in scores:
        if run.history == "swapped":
            swapped[_all_but_history(run)].append(run)
    return in_report_order(_with_gain(run, swapped[_all_but_history(run)]) for run in scores)


def _all_but_history(run: RunScores) -> str:
    # Replies made elsewhere are matched by name, since each history has its own file of them.
    settings = {name: value for name, value in run.settings.items() if name != "replies"}
    return digest(run.fingerprint, run.predictor, run.probes, run.repeats, settings)


def _with_gain(own: RunScores, twins: list[RunScores]) -> RunScores:
    if own.history != "own" or len(twins) != 1:
        return own
    theirs = twins[0].headline_by_task
    pairs = [
        (value, theirs[task][1], student) for task, (student, value) in own.headline_by_task.items() if task in theirs
    ]
    if not pairs or not twins[0].complete:
        return own
    gain = Score(**paired_difference(*zip(*pairs, strict=True))._asdict())
    columns = (own.columns[0], PERSONAL_GAIN, *own.columns[1:])
    return own.model_copy(update={"metrics": own.metrics | {PERSONAL_GAIN.name: gain}, "columns": columns})


def _score_run(run: Run) -> RunScores:
    header = run.header
    by_task: dict[str, list[SavedGrade]] = defaultdict(list)
    for grade in with_pooled_calibration(run.grades()):
        by_task[grade.task].append(grade)
    done = [grades for _, grades in sorted(by_task.items()) if len(grades) == header.repeats]
    replies = [(reply.cost, reply.stop_reason) for reply in run.replies()]
    costs = [cost for cost, _ in replies if cost is not None]
    return RunScores(
        suite=header.suite.kind,
        fingerprint=header.suite.fingerprint,
        about=header.suite.about,
        caveats=header.suite.caveats,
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
        metrics={metric.name: _score(metric, _by_task(metric, done)) for metric in header.metrics},
        folder=run.folder,
        columns=header.metrics,
        headline_by_task=_by_task(header.metrics[0], done),
    )


def _by_task(metric: Metric, done: list[list[SavedGrade]]) -> TaskValues:
    return {
        repeats[0].task: (repeats[0].student, fmean([grade.metrics[metric.name] for grade in repeats]))
        for repeats in done
        if all(metric.name in grade.metrics for grade in repeats)
    }


def _score(metric: Metric, by_task: TaskValues) -> Score:
    if not by_task:
        return Score()
    students, values = zip(*by_task.values(), strict=True)
    return Score(**clustered_mean(values, students, share=metric.share)._asdict())


def in_report_order(scores: Iterable[RunScores]) -> list[RunScores]:
    """By suite and setting; within those, complete runs first, best first."""

    def place(run: RunScores) -> tuple[object, ...]:
        headline = run.headline.mean or 0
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
