"""Sums runs up, and ranks them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from math import fsum
from pathlib import Path

from pydantic import Field, InstanceOf

from misstep.core.records import Bound, History, JsonObject, Metric, Record, digest
from misstep.core.run import Run
from misstep.report.results import Results
from misstep.stats.means import Difference, Estimate
from misstep.stats.ranks import rank_ranges

PERSONAL_GAIN = Metric(name="personal_gain", title="personal gain", share=False)


class Score(Record):
    """A mean over tasks, its standard error and its 95% interval. What is unknown is None."""

    mean: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, estimate: Estimate | Difference | None) -> "Score":
        return cls() if estimate is None else cls(**estimate._asdict())


class Rank(Record):
    """The places that a run could hold. Runs whose gaps are within noise share places."""

    best: int
    worst: int

    def __str__(self) -> str:
        return str(self.best) if self.best == self.worst else f"{self.best}-{self.worst}"


class RunScores(Record):
    """One object of `report --json`. `metrics` cover the `done` tasks; `invalid` counts rejected replies.

    `over_problems` has the headline and the personal gain again, with the problems too taken as a sample.
    """

    suite: str
    fingerprint: str
    about: str
    caveats: tuple[str, ...]
    public_seed: bool
    public_data: bool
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
    rank: Rank | None = None
    metrics: dict[str, Score]
    over_problems: dict[str, Score]
    folder: Path
    columns: tuple[Metric, ...] = Field(exclude=True, repr=False)
    results: InstanceOf[Results] = Field(exclude=True, repr=False)

    @property
    def headline(self) -> Score:
        return self.metrics[self.columns[0].name]

    @property
    def complete(self) -> bool:
        return self.done == self.tasks

    @property
    def is_control(self) -> bool:
        return self.history not in (None, "own")

    @property
    def family(self) -> str:
        """The same for a run and its controls."""
        # Replies made elsewhere are matched by name, since each history has its own file of them.
        settings = {name: value for name, value in self.settings.items() if name != "replies"}
        return digest(self.fingerprint, self.predictor, self.probes, self.repeats, settings)


def score_all(runs: Iterable[Run]) -> list[RunScores]:
    """In report order. Ranks and personal gains come from the other runs among these."""
    scores = [_score_run(run) for run in runs]
    swapped: dict[str, list[RunScores]] = defaultdict(list)
    for run in scores:
        if run.history == "swapped":
            swapped[run.family].append(run)
    ordered = in_report_order(_with_gain(run, swapped[run.family]) for run in scores)
    return [run for setting in by_setting(ordered) for run in _with_ranks(setting)]


def in_report_order(scores: Iterable[RunScores]) -> list[RunScores]:
    """By suite and probe budget; within those, complete runs first, best first, each followed by its controls."""
    ordered = sorted(scores, key=_merit)
    leads = {run.family: place for place, run in reversed(list(enumerate(ordered))) if not run.is_control}
    places = [
        (leads.get(run.family, place) if run.is_control else place, run.is_control, run.history == "none", place)
        for place, run in enumerate(ordered)
    ]
    return [ordered[place] for *_, place in sorted(places)]


def by_setting(runs: Iterable[RunScores]) -> list[list[RunScores]]:
    """The runs that may stand in one table: those of one suite and one probe budget."""
    return [list(group) for _, group in groupby(in_report_order(runs), lambda run: (run.fingerprint, run.probes))]


def _merit(run: RunScores) -> tuple[object, ...]:
    standing = run.is_control, not run.complete, -(run.headline.mean or 0)
    return run.suite, run.fingerprint, run.probes, *standing, run.predictor, run.folder.name


def _score_run(run: Run) -> RunScores:
    header, results = run.header, Results.read(run)
    replies = [(reply.cost, reply.stop_reason) for reply in run.replies()]
    costs = [cost for cost, _ in replies if cost is not None]
    return RunScores(
        suite=header.suite.kind,
        **header.suite.model_dump(include={"fingerprint", "about", "caveats", "public_seed", "public_data"}),
        predictor=header.predictor,
        privileged=header.privileged,
        probes=header.view.probes,
        history=header.view.history,
        settings=header.settings,
        repeats=header.repeats,
        tasks=header.suite.size,
        students=header.suite.students,
        done=len(results.tasks),
        invalid=sum(len(result.rejections) for result in results.tasks.values()),
        stop_reasons=dict(sorted(Counter(reason for _, reason in replies if reason).items())),
        notes=dict(sorted(Counter(result.note for result in results.tasks.values() if result.note).items())),
        cost=fsum(costs) if costs and len(costs) == len(replies) else None,
        floor=header.bounds.floor,
        ceiling=header.bounds.ceiling,
        metrics={metric.name: Score.of(results.mean(metric.name, share=metric.share)) for metric in header.metrics},
        over_problems={
            metric.name: Score.of(results.mean(metric.name, share=metric.share, over_problems=True))
            for metric in header.metrics[:1]
            if results.names_problems
        },
        folder=run.folder,
        columns=header.metrics,
        results=results,
    )


def _with_gain(own: RunScores, twins: list[RunScores]) -> RunScores:
    headline = own.columns[0]
    if own.history != "own" or len(twins) != 1 or not twins[0].complete or own.headline.mean is None:
        return own

    def gain(over_problems: bool) -> dict[str, Score]:
        found = own.results.minus(twins[0].results, headline.name, share=headline.share, over_problems=over_problems)
        return {PERSONAL_GAIN.name: Score.of(found)}

    return own.model_copy(
        update={
            "metrics": own.metrics | gain(False),
            "over_problems": own.over_problems and own.over_problems | gain(True),
            "columns": (headline, PERSONAL_GAIN, *own.columns[1:]),
        }
    )


def _with_ranks(setting: Sequence[RunScores]) -> list[RunScores]:
    """A rank needs a rival, so a lone run has none."""
    rivals = {
        place: run.results
        for place, run in enumerate(setting)
        if run.complete and not (run.privileged or run.is_control or run.headline.mean is None)
    }
    if len(rivals) < 2:
        return list(setting)
    name, (first, *others) = setting[0].columns[0].name, rivals.values()
    if not (tasks := first.having(name, *others)):
        return list(setting)
    ranges = rank_ranges([results.values(name, tasks) for results in rivals.values()], first.students(tasks))
    ranks = {place: Rank(best=best, worst=worst) for place, (best, worst) in zip(rivals, ranges, strict=True)}
    return [run.model_copy(update={"rank": ranks.get(place)}) for place, run in enumerate(setting)]
