"""Whether the gap between two runs is real."""

from math import ceil

from pydantic import Field

from misstep.core.errors import BadInput
from misstep.core.records import Metric, Record
from misstep.core.text import printable
from misstep.report import wording
from misstep.report.grid import grid
from misstep.report.scores import PERSONAL_GAIN, RunScores, Score
from misstep.stats.means import Difference, clustered_mean
from misstep.stats.power import POWER, clusters_needed
from misstep.stats.spread import ALPHA


class Gap(Score):
    """`p` is two-sided, and is not corrected for other comparisons."""

    p: float | None = None

    @property
    def is_real(self) -> bool:
        return self.p is not None and self.p < ALPHA


class Side(Score):
    """One run's score on the tasks that both have."""

    label: str


class Comparison(Record):
    """`compare --json`. `difference` is the first less the second; `over_problems` takes problems as a sample too.

    `tasks_needed` would show a true gap of this size four times in five. It is None where there is no gap.
    """

    suite: str
    fingerprint: str
    metric: str
    tasks: int
    students: int
    first: Side
    second: Side
    difference: Gap
    over_problems: Gap | None
    tasks_needed: int | None
    warnings: tuple[str, ...]
    title: str = Field(exclude=True, repr=False)
    column: Metric = Field(exclude=True, repr=False)

    def __str__(self) -> str:
        metric, gap = self.column, self.difference
        gaps = {"difference": gap} | ({"  with problems as a sample": self.over_problems} if self.over_problems else {})
        rows = [["", printable(metric.title), "95% interval", "p"]]
        for side in self.first, self.second:
            rows.append([side.label, wording.with_error(side, metric), wording.interval(side, metric), ""])
        for name, each in gaps.items():
            rows.append([name, wording.with_error(each, metric, "+"), wording.interval(each, metric, "+"), _p(each.p)])
        paired = f"Paired on {wording.size(self.tasks, self.students)}."
        return "\n".join([self.title, paired, *self.warnings, *grid(rows), "", *self._verdict()])

    def _verdict(self) -> list[str]:
        if self.difference.p is None:
            return ["One student cannot show whether a gap is real."]
        said = ["The gap is within noise."]
        if self.difference.is_real:
            higher = self.first if (self.difference.mean or 0) > 0 else self.second
            said = [f"The gap is more than noise: {higher.label} is higher."]
            if self.over_problems and not self.over_problems.is_real:
                said.append("That holds for these problems. On others like them, it is not settled.")
        if self.tasks_needed:
            said.append(
                f"About {self.tasks_needed:,} tasks would show a true gap of this size {POWER:.0%} of the time."
            )
        return said


def compare_scores(first: RunScores, second: RunScores, metric_name: str | None = None) -> Comparison:
    if first.fingerprint != second.fingerprint:
        titles = " and ".join(wording.suite_title(run, budget=False) for run in (first, second))
        raise BadInput(f"these runs are on different suites, {titles}. Run both predictors on one suite.")
    metric = _shared_metric(first, second, metric_name)
    if not (tasks := first.results.having(metric.name, second.results)):
        raise BadInput(f"these runs have no finished task with {metric.name} in common. Finish them, or use --metric.")
    students = first.results.students(tasks)
    count = len(set(students))

    def side(run: RunScores) -> Side:
        budget = f", probes {run.probes}" * (first.probes != second.probes)
        estimate = clustered_mean(run.results.values(metric.name, tasks), students, share=metric.share)
        return Side(label=wording.label(run, [first, second]) + budget, **estimate._asdict())

    def gap(over_problems: bool) -> Difference:
        found = first.results.minus(second.results, metric.name, share=metric.share, over_problems=over_problems)
        assert found
        return found

    found = gap(False)
    needed = None if found.se is None else clusters_needed(found.mean, found.se, count)
    warnings = wording.warnings([first, second])
    warnings += ["A run is incomplete, so only the tasks that both have done count."] * (
        not (first.complete and second.complete)
    )
    warnings += [f"* Privileged: {wording.PRIVILEGED}."] * (first.privileged or second.privileged)
    return Comparison(
        suite=first.suite,
        fingerprint=first.fingerprint,
        metric=metric.name,
        tasks=len(tasks),
        students=count if first.students else 0,
        first=side(first),
        second=side(second),
        difference=Gap(**found._asdict()),
        over_problems=Gap(**gap(True)._asdict()) if first.results.names_problems else None,
        tasks_needed=needed and ceil(needed * len(tasks) / count),
        warnings=tuple(warnings),
        title=wording.suite_title(first, budget=first.probes == second.probes),
        column=metric,
    )


def _shared_metric(first: RunScores, second: RunScores, name: str | None) -> Metric:
    shared = {m.name: m for m in first.columns if m.name in second.metrics and m != PERSONAL_GAIN}
    if name is not None and name not in shared:
        raise BadInput(f'"{name}" is not a metric of both runs. Choose from {", ".join(shared)}.')
    return first.columns[0] if name is None else shared[name]


def _p(value: float | None) -> str:
    return "-" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"
