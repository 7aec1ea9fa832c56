"""All that a public page holds. Each field is named here, so nothing reaches a page by being added to a run."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from misstep.core.records import JsonObject, Metric, digest
from misstep.core.sections import Row, Section, Table
from misstep.core.text import dollars, printable
from misstep.report import wording
from misstep.report.data import as_csv
from misstep.report.page.reading import HOW_TO_READ
from misstep.report.scores import PERSONAL_GAIN, RunScores, Score, by_setting

_PUBLISHED_TEXT = ("effort", "model", "harness_version", "replies", "source", "module")


def publishable(run: RunScores) -> RunScores:
    """A setting's text may be a private address or a prompt, so most text gives way to a short hash."""
    settings = {
        name: value if isinstance(value, int | float | None) or _is_published(name, value) else f"#{digest(value)[:6]}"
        for name, value in run.settings.items()
    }
    return run.model_copy(update={"settings": settings, "folder": Path(run.folder.resolve().name)})


def _is_published(name: str, value: object) -> bool:
    return name in _PUBLISHED_TEXT and isinstance(value, str) and bool(re.fullmatch(r"[\w.:()][\w.:() -]{0,59}", value))


def by_suite(runs: Sequence[RunScores]) -> list[list[list[RunScores]]]:
    return [list(group) for _, group in groupby(by_setting(runs), lambda setting: setting[0].fingerprint)]


def task_ids(settings: Sequence[Sequence[RunScores]]) -> list[str]:
    """A page knows a task by its place in this list."""
    return sorted({task for setting in settings for run in setting for task in run.results.tasks})


def page_content(runs: Sequence[RunScores], method: Callable[[str], Sequence[Section]]) -> JsonObject:
    return {
        "suites": [_suite(settings, runs, method) for settings in by_suite(runs)],
        "reading": HOW_TO_READ,
        "csv": as_csv(runs),
    }


def _suite(
    settings: list[list[RunScores]], every: Sequence[RunScores], method: Callable[[str], Sequence[Section]]
) -> JsonObject:
    runs, tasks = [run for setting in settings for run in setting], task_ids(settings)
    first = runs[0]
    return {
        "id": first.fingerprint,
        "kind": first.suite,
        "about": first.about,
        "size": wording.size(first.tasks, first.students),
        "contaminable": any(run.public_seed or run.public_data for run in runs),
        "warnings": wording.warnings(runs),
        "method": [*method(first.suite), _settings_used(runs, every)],
        "settings": [_setting(setting, every, tasks) for setting in settings],
    }


def _settings_used(runs: Sequence[RunScores], every: Sequence[RunScores]) -> Section:
    said = {_name(run, every): ", ".join(f"{k} {v}" for k, v in run.settings.items()) for run in runs if run.settings}
    budgets = ", ".join(map(str, sorted({run.probes for run in runs})))
    facts = f"{wording.suite_title(runs[0], budget=False)}: {wording.size(runs[0].tasks, runs[0].students)}."
    table = Table(("predictor", "settings"), tuple(map(Row, said.items())), prose=True) if said else None
    return Section("Settings", (facts + f" Probe budgets: {budgets}." * (budgets != "0"),), table=table)


def _setting(runs: list[RunScores], every: Sequence[RunScores], tasks: list[str]) -> JsonObject:
    metrics = wording.columns(runs)
    return {
        "probes": runs[0].probes,
        "floor": runs[0].floor.model_dump(),
        "ceiling": runs[0].ceiling.model_dump(),
        "columns": [
            {
                "name": metric.name,
                "title": metric.title + " (%)" * bool(metric.group and metric.percent),
                "group": metric.group,
                # The headline's parts are worth their width on a page.
                "main": metric.in_table or metric.name.startswith(metrics[0].name),
            }
            for metric in metrics
        ],
        "runs": [_run(run, metrics, every) | _by_task(run, tasks) for run in runs],
    }


def _name(run: RunScores, every: Sequence[RunScores]) -> str:
    details = wording.variant(run, every)
    return printable(run.predictor + (f" ({', '.join(details)})" if details else ""))


def _provider(run: RunScores) -> str:
    if named := re.match(r"([\w.-]+)[:/]", run.predictor):
        return named[1].lower()
    return "other" if run.settings else "baselines"


def _run(run: RunScores, metrics: Sequence[Metric], every: Sequence[RunScores]) -> JsonObject:
    wide = run.over_problems.get(metrics[0].name, Score())
    return {
        "id": run_id(run),
        "family": run.family[:12],
        "name": _name(run, every),
        "provider": _provider(run),
        "privileged": run.privileged,
        "control": run.history if run.is_control else None,
        "progress": None if run.complete else f"{run.done:,} of {run.tasks:,}",
        "rank": run.rank and run.rank.model_dump(),
        "metrics": {m.name: _score(run.metrics[m.name], m) for m in metrics if m.name in run.metrics},
        "wide": None if wide.low is None else _score(wide, metrics[0]),
        "invalid": run.invalid,
        "cost": None if run.cost is None else {"mean": run.cost, "text": dollars(run.cost)},
        "notes": wording.notes(run),
        "calibration": run.results.bins,
    }


def run_id(run: RunScores) -> str:
    return digest(run.family, run.history, run.settings, run.folder.name)[:8]


def _score(score: Score, metric: Metric) -> JsonObject:
    sign = "+" * (metric == PERSONAL_GAIN)
    return score.model_dump() | {
        "text": wording.number(score.mean, metric, sign),
        "error": None if score.se is None else wording.number(score.se, metric),
        "interval": None if score.low is None else wording.interval(score, metric, sign),
    }


def _by_task(run: RunScores, tasks: list[str]) -> JsonObject:
    results = [run.results.tasks.get(task) for task in tasks]

    def column(name: str) -> list[float | None]:
        values = (result.metrics.get(name) if result else None for result in results)
        return [None if value is None else round(value, 3) for value in values]

    return {
        "scores": column(run.columns[0].name),
        "probesUsed": column("probes_used") if run.probes else None,
        "rejected": [place for place, result in enumerate(results) if result and result.rejections],
        "undone": [place for place, result in enumerate(results) if not result],
    }
