"""Scores for a terminal: one table for each suite and probe budget."""

from collections.abc import Sequence

from misstep.core.records import Metric
from misstep.core.text import dollars, printable
from misstep.report import wording
from misstep.report.grid import grid
from misstep.report.scores import RunScores, Score, by_setting


def as_tables(runs: Sequence[RunScores], *, all_metrics: bool = False) -> str:
    legend = ["Shares are percentages, with ± one standard error, clustered by student."]
    if any(run.over_problems for run in runs):
        legend.append(wording.THESE_PROBLEMS)
    if any(run.rank and run.rank.best != run.rank.worst for run in runs):
        legend.append("A rank such as 1-2 is a tie: the gap is within noise. See `misstep compare`.")
    if any(run.privileged for run in runs):
        legend.append(f"* Privileged, and unranked: {wording.PRIVILEGED}.")
    return "\n\n".join([*(_table(setting, all_metrics) for setting in by_setting(runs)), "\n".join(legend)])


def _table(runs: Sequence[RunScores], all_metrics: bool) -> str:
    first, wanted = runs[0], wording.columns(runs)
    metrics = [m for m in wanted if m.in_table and not m.group]
    groups: dict[str, list[Metric]] = {}
    for metric in wanted:
        if metric not in metrics and (metric.in_table or all_metrics):
            groups.setdefault(metric.group or "more metrics", []).append(metric)
    labels = [wording.label(run, runs) for run in runs]
    return "\n".join(
        [
            wording.suite_title(first),
            f"{wording.size(first.tasks, first.students)}. "
            f"Floor {100 * first.floor.score:.1f} ({printable(first.floor.source)}), "
            f"ceiling {100 * first.ceiling.score:.1f} ({printable(first.ceiling.source)}).",
            *wording.warnings(runs),
            *_ranking(metrics, labels, runs),
            *(line for title, group in groups.items() for line in ["", *_sideways(title, group, labels, runs)]),
            *(f"{label}: {note}." for label, run in zip(labels, runs, strict=True) for note in wording.notes(run)),
        ]
    )


def _ranking(metrics: Sequence[Metric], labels: list[str], runs: Sequence[RunScores]) -> list[str]:
    headline, ranked = metrics[0], any(run.rank for run in runs)
    columns = [["rank", *(str(run.rank or "") for run in runs)]] * ranked + [
        ["predictor", *labels],
        [printable(headline.title), *_cells(headline, runs)],
        ["95% interval", *(wording.interval(run.headline, headline) for run in runs)],
    ]
    if any(run.over_problems for run in runs):
        wider = (run.over_problems.get(headline.name, Score()) for run in runs)
        columns.append(["wider", *(wording.interval(score, headline) for score in wider)])
    columns += [[printable(metric.title), *_cells(metric, runs)] for metric in metrics[1:]]
    columns.append(["invalid", *(f"{run.invalid:,}" for run in runs)])
    columns.append(["cost", *("unknown" if run.cost is None else dollars(run.cost) for run in runs)])
    return grid(list(zip(*columns, strict=True)), names=1 + ranked)


def _sideways(title: str, metrics: list[Metric], labels: list[str], runs: Sequence[RunScores]) -> list[str]:
    return grid([[printable(title), *labels], *([printable(m.name), *_cells(m, runs)] for m in metrics)])


def _cells(metric: Metric, runs: Sequence[RunScores]) -> list[str]:
    return [wording.with_error(run.metrics.get(metric.name, Score()), metric) for run in runs]
