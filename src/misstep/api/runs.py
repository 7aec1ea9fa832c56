"""Running predictors, grading outside replies, and reading scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from misstep.api.predictors import ModelOptions, pair_up
from misstep.api.suites import Place, open_track, require_options_apply, use_codebert, view_for
from misstep.core.errors import BadInput, Unfinished
from misstep.core.machine import Machine
from misstep.core.predictor import Predictor
from misstep.core.records import History
from misstep.core.run import HEADER, Run, find_runs
from misstep.core.runner import finish
from misstep.core.suite import Suite
from misstep.core.track import Track
from misstep.predictors import outside
from misstep.predictors.own import OwnPredictor
from misstep.report.scores import RunScores, score_all

MAX_REPEATS = 1000


class IncompleteRuns(Unfinished):
    """Some runs are not done. All that was finished is saved, and `scores` covers it."""

    def __init__(self, causes: Sequence[str], scores: list[RunScores]) -> None:
        super().__init__(" ".join([*causes, "Finished tasks are saved: run the same command again to resume."]))
        self.scores = scores


def run(
    suites: Suite | Place | Sequence[Suite | Place],
    predictors: str | OwnPredictor | Sequence[str | OwnPredictor],
    *,
    out: Place = "runs",
    probes: int | Sequence[int] = 0,
    history: History = "own",
    controls: bool = False,
    codebert: bool | str = False,
    repeats: int = 1,
    base_url: str | None = None,
    temperature: float | None = None,
    max_tokens: int | None = None,
    concurrency: int | None = None,
    machine: Machine | None = None,
) -> list[RunScores]:
    """Runs every predictor on every suite at every probe budget, resuming whatever `out` already holds.

    `controls` runs all three histories. `codebert` adds `codebert_similarity`, and may name another encoder.
    """
    if controls and history != "own":
        raise BadInput("--controls runs all three histories. Leave out --history.")
    if not 1 <= repeats <= MAX_REPEATS:
        raise BadInput(f"--repeats must be from 1 to {MAX_REPEATS:,}.")
    options = ModelOptions(base_url, temperature, max_tokens, concurrency)
    tracks = [open_track(suite, machine or Machine()) for suite in _several(suites, "suite")]
    budgets = _several(probes, "probe budget")
    histories = get_args(History) if controls else [history]
    require_options_apply(tracks, any(budgets), histories[-1])
    use_codebert(tracks, codebert)
    return _finish_all(
        [
            (
                Run.plan(Path(out), track, predictor, view_for(track, budget, shown), repeats),
                track,
                predictor,
            )
            for spec in _several(predictors, "predictor")
            for track, predictor in pair_up(spec, tracks, options)
            for budget in budgets
            for shown in histories
        ]
    )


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
    name = name or Path(replies).resolve().name.removesuffix(".gz").removesuffix(".jsonl")
    predictor = outside.as_predictor(name, texts, shareable=track.suite.header.shareable)
    return _finish_all([(Run.plan(Path(out), track, predictor, view_for(track, 0, history), 1), track, predictor)])[0]


def read_scores(runs: Place | Sequence[Place] = "runs") -> list[RunScores]:
    """The scores of the runs in these folders, as `misstep report` shows them."""
    return score_all(find_runs([Path(place) for place in _several(runs, "folder of runs")]))


def _finish_all(plans: Sequence[tuple[Run, Track, Predictor]]) -> list[RunScores]:
    """One run's failure does not stop the others."""
    distinct = {plan[0].folder: plan for plan in plans}
    stopped: dict[str, list[str]] = {}
    for planned, track, predictor in distinct.values():
        try:
            finish(planned, track, predictor)
        except Unfinished as cause:
            stopped.setdefault(str(cause), []).append(predictor.name)
    scores = score_all(Run.open(folder) for folder in distinct if (folder / HEADER).exists())
    if stopped:
        causes = [f"{', '.join(dict.fromkeys(names))} did not finish: {cause}" for cause, names in stopped.items()]
        raise IncompleteRuns(causes, scores)
    return scores


def _several(given: object, noun: str) -> list[Any]:
    items = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not items:
        raise BadInput(f"name at least one {noun}.")
    return items
