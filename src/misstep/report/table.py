"""Scores for a terminal: one table for each suite and probe budget."""

from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len

from misstep.core.records import Metric
from misstep.core.text import counted, dollars, printable
from misstep.report.scores import PERSONAL_GAIN, RunScores, Score

_STOP_NOTES = {
    "length": "cut off by the token limit (raise --max-tokens)",
    "content_filter": "refused",
    "time_limit": "stopped at the time limit, and graded as they stood",
    "crashed": "ended with an error, and graded as they stood",
    "no_submission": "left no answer file that could be read",
    "missing": "missing, and scored as empty",
}


def as_tables(runs: Sequence[RunScores], *, all_metrics: bool = False) -> str:
    groups = groupby(runs, key=lambda run: (run.fingerprint, run.probes))
    tables = [_table(list(group), all_metrics) for _, group in groups]
    legend = "Shares are percentages, with ± one standard error, clustered by student."
    if any(run.privileged for run in runs):
        legend += "\n* Privileged: it had, or could have had, more than the task shows."
    return "\n\n".join([*tables, legend])


def _table(runs: Sequence[RunScores], all_metrics: bool) -> str:
    first = runs[0]
    budget = f", up to {counted(first.probes, 'probe')}" if first.probes else ""
    students = f", {counted(first.students, 'student')}" if first.students else ""
    columns = dict.fromkeys(m for run in sorted(runs, key=lambda run: -len(run.columns)) for m in run.columns)
    wanted = [m for m in columns if m.name not in ("probes_used", "probe_value") or first.probes]
    metrics = [m for m in wanted if m.in_table and not m.group]
    groups: dict[str, list[Metric]] = {}
    for metric in wanted:
        if metric not in metrics and (metric.in_table or all_metrics):
            groups.setdefault(metric.group or "more metrics", []).append(metric)
    labels = [_label(run, runs) for run in runs]
    rows = [["predictor", metrics[0].title, "95% interval", *(m.title for m in metrics[1:]), "invalid", "cost"]]
    rows += [_row(label, run, metrics) for label, run in zip(labels, runs, strict=True)]
    return "\n".join(
        [
            printable(f"{first.suite}{budget} ({first.about}; suite {first.fingerprint[:8]})"),
            f"{counted(first.tasks, 'task')}{students}. "
            f"Floor {100 * first.floor.score:.1f} ({printable(first.floor.source)}), "
            f"ceiling {100 * first.ceiling.score:.1f} ({printable(first.ceiling.source)}).",
            *map(printable, first.caveats),
            *_grid(rows),
            *(line for title, group in groups.items() for line in ["", *_grid(_sideways(title, group, labels, runs))]),
            *(f"{label}: {note}." for label, run in zip(labels, runs, strict=True) for note in _notes(run)),
        ]
    )


def _sideways(title: str, metrics: list[Metric], labels: list[str], runs: Sequence[RunScores]) -> list[list[str]]:
    cells = ([m.name, *(_cell(run.metrics.get(m.name, Score()), m) for run in runs)] for m in metrics)
    return [[printable(title), *labels], *cells]


def _grid(rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [_line(row, widths) for row in [rows[0], ["-" * width for width in widths], *rows[1:]]]


def _line(cells: Sequence[str], widths: Sequence[int]) -> str:
    gaps = [" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)]
    return "  ".join([cells[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], cells[1:], strict=True))])


def _label(run: RunScores, runs: Sequence[RunScores]) -> str:
    """Names the settings that tell this run from others of the same predictor."""
    twins = [other.settings for other in runs if other.predictor == run.predictor]
    differing = sorted({name for a in twins for b in twins for name in a if a[name] != b.get(name)})
    details = [f"{name} {run.settings.get(name, 'default')}" for name in differing]
    details += [f"history {run.history}"] * (run.history not in (None, "own"))
    details += [f"{run.repeats} repeats"] * (run.repeats > 1) + ["incomplete"] * (not run.complete)
    return printable(run.predictor + "*" * run.privileged + (f" ({', '.join(details)})" if details else ""))


def _row(label: str, run: RunScores, metrics: Sequence[Metric]) -> list[str]:
    headline = run.headline
    known = headline.low is not None and headline.high is not None
    interval = f"{_number(headline.low, metrics[0])} to {_number(headline.high, metrics[0])}" if known else "-"
    cells = [_cell(run.metrics.get(metric.name, Score()), metric) for metric in metrics]
    cost = "unknown" if run.cost is None else dollars(run.cost)
    return [label, cells[0], interval, *cells[1:], f"{run.invalid:,}", cost]


def _cell(score: Score, metric: Metric) -> str:
    return _number(score.mean, metric) + ("" if score.se is None else f" ±{_number(score.se, metric)}")


def _number(value: float | None, metric: Metric) -> str:
    if value is None:
        return "-"
    return f"{100 * value:.1f}" if metric.percent else f"{value:.3f}" if metric.group else f"{value:.2f}"


def _notes(run: RunScores) -> list[str]:
    notes = [
        f"{run.stop_reasons[reason]:,} {words}" for reason, words in _STOP_NOTES.items() if reason in run.stop_reasons
    ]
    notes += [f"{count:,} {printable(note)}" for note, count in run.notes.items()]
    if (gain := run.metrics.get(PERSONAL_GAIN.name)) and gain.se and gain.low is not None and gain.high is not None:
        notes.append(f"the 95% interval of its personal gain is {100 * gain.low:+.1f} to {100 * gain.high:+.1f}")
    if not run.complete:
        notes.insert(0, f"only {run.done:,} of {run.tasks:,} tasks are done; the same command resumes")
    return notes
