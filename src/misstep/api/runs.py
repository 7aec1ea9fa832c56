"""Running predictors, grading outside replies, and reading scores."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack, get_args

from misstep.api import Place
from misstep.api.costs import Plan, Prices, apply_own_price, endpoint_of, open_budget
from misstep.api.estimates import Estimate, estimate
from misstep.api.opening import open_track, require_options_apply, use_codebert, view_for
from misstep.api.predictors import ANY_MODEL, ModelOptions, Spec, pair_up
from misstep.core.errors import BadInput, Unfinished
from misstep.core.machine import Machine
from misstep.core.predictor import Effort, Predictor
from misstep.core.records import History
from misstep.core.run import HEADER, Run, find_runs
from misstep.core.runner import finish
from misstep.core.spending import Budget
from misstep.core.suite import Suite
from misstep.core.track import Track
from misstep.predictors import outside
from misstep.predictors.prices import Price
from misstep.report.scores import RunScores, score_all

MAX_REPEATS = 1000

Suites = Suite | Place | Sequence[Suite | Place]


class IncompleteRuns(Unfinished):
    """Some runs are not done. All that was finished is saved, and `scores` covers it."""

    def __init__(self, causes: Sequence[str], scores: list[RunScores]) -> None:
        super().__init__(" ".join([*causes, "Finished tasks are saved: run the same command again to resume."]))
        self.scores = scores


class RunOptions(TypedDict, total=False):
    """The options of `misstep run`, with the same defaults.

    `controls` runs all three histories. `codebert` adds `codebert_similarity`, and may name another encoder.
    `price` is dollars a million tokens, as `(input, output)` or `(input, output, cached)`, or those by model.
    `time_limit` is in seconds.
    """

    out: Place
    probes: int | Sequence[int]
    history: History
    controls: bool
    codebert: bool | str
    repeats: int
    base_url: str | None
    temperature: float | None
    max_tokens: int | None
    effort: Effort | None
    concurrency: int | None
    price: Prices | None
    time_limit: float | None
    mounts: Sequence[Place]
    agent_model: str | None
    machine: Machine | None


def run(
    suites: Suites, predictors: Spec | Sequence[Spec], *, max_cost: float | None = None, **options: Unpack[RunOptions]
) -> list[RunScores]:
    """Runs every predictor on every suite at every probe budget, resuming whatever `out` already holds.

    `max_cost` is in dollars, for all these runs together, and counts what they have cost before.
    """
    plans = _plan(suites, predictors, False, **options)
    return _finish_all(plans, open_budget(plans, max_cost))


def dry_run(
    suites: Suites, predictors: Spec | Sequence[Spec], *, max_cost: float | None = None, **options: Unpack[RunOptions]
) -> list[Estimate]:
    """What `run` would still have to do, and its likely cost. Nothing is sent or written."""
    plans = _plan(suites, predictors, True, **options)
    open_budget(plans, max_cost)
    return [estimate(plan) for plan in plans]


def _plan(
    suites: Suites,
    predictors: Spec | Sequence[Spec],
    is_dry_run: bool,
    *,
    out: Place = "runs",
    probes: int | Sequence[int] = 0,
    history: History = "own",
    controls: bool = False,
    codebert: bool | str = False,
    repeats: int = 1,
    price: Prices | None = None,
    mounts: Sequence[Place] = (),
    machine: Machine | None = None,
    **for_models: Any,
) -> list[Plan]:
    if controls and history != "own":
        raise BadInput("--controls runs all three histories. Leave out --history.")
    if not 1 <= repeats <= MAX_REPEATS:
        raise BadInput(f"--repeats must be from 1 to {MAX_REPEATS:,}.")
    prices = {} if price is None else price if isinstance(price, Mapping) else {ANY_MODEL: price}
    options = ModelOptions(
        **for_models,
        prices={model: Price.of(rates) for model, rates in prices.items()},
        mounts=[Path(path) for path in _several(mounts, "path")] if mounts else [],
        is_dry_run=is_dry_run,
    )
    tracks = [open_track(suite, machine or Machine()) for suite in _several(suites, "suite")]
    budgets = _several(probes, "probe budget")
    histories = get_args(History) if controls else [history]
    require_options_apply(tracks, any(budgets), histories[-1])
    use_codebert(tracks, codebert)
    plans = (
        Plan(Run.plan(Path(out), track, predictor, view_for(track, budget, shown), repeats), track, predictor)
        for track, predictor in pair_up(_several(predictors, "predictor"), tracks, options, Path(out))
        for budget in budgets
        for shown in histories
    )
    return list({plan.run.folder: plan for plan in plans}.values())


def grade(
    suite: Suite | Place,
    replies: Place,
    *,
    name: str | None = None,
    history: History = "own",
    codebert: bool | str = False,
    out: Place = "runs",
    machine: Machine | None = None,
) -> RunScores:
    """Grades replies made elsewhere, as a run named `name`, or after the file."""
    track = open_track(suite, machine or Machine())
    require_options_apply([track], False, history)
    use_codebert([track], codebert)
    texts = outside.read_replies(Path(replies), track.students())
    name = name or re.sub(r"(\.(jsonl|csv|tsv|xlsx|parquet))?(\.gz)?$", "", Path(replies).resolve().name, count=1)
    predictor = outside.as_predictor(name, texts, shareable=track.suite.header.shareable)
    return grade_given(track, predictor, history, out)


def grade_given(track: Track, predictor: Predictor, history: History, out: Place) -> RunScores:
    """For a predictor that only hands over replies that are already made."""
    planned = Run.plan(Path(out), track, predictor, view_for(track, 0, history), 1)
    return _finish_all([Plan(planned, track, predictor)], Budget())[0]


def read_scores(runs: Place | Sequence[Place] = "runs") -> list[RunScores]:
    """The scores of the runs in these folders, as `misstep report` shows them."""
    return score_all(find_runs([Path(place) for place in _several(runs, "folder of runs")]))


def _finish_all(plans: Sequence[Plan], budget: Budget) -> list[RunScores]:
    """One run's failure does not stop the others, and those that are free go on when the money is spent."""
    stopped: dict[str, list[str]] = {}
    for plan in plans:
        try:
            apply_own_price(plan)
            finish(*plan, budget if endpoint_of(plan.predictor) else None)
        except Unfinished as cause:
            stopped.setdefault(str(cause), []).append(plan.predictor.name)
    scores = score_all(Run.open(plan.run.folder) for plan in plans if (plan.run.folder / HEADER).exists())
    if stopped:
        causes = [f"{', '.join(dict.fromkeys(names))} did not finish: {cause}" for cause, names in stopped.items()]
        raise IncompleteRuns(causes, scores)
    return scores


def _several(given: object, noun: str) -> list[Any]:
    items = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not items:
        raise BadInput(f"name at least one {noun}.")
    return items
