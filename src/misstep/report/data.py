"""Scores for programs and spreadsheets."""

import csv
import io
import json
from collections.abc import Sequence

from misstep.core.text import printable
from misstep.report.scores import RunScores


def as_json(runs: Sequence[RunScores]) -> str:
    return json.dumps([run.model_dump(mode="json") for run in runs], indent=2)


def as_csv(runs: Sequence[RunScores]) -> str:
    """One row a run. A metric has four columns: NAME, NAME_se, NAME_low and NAME_high.

    A metric that is also given over problems has NAME_low_over_problems and NAME_high_over_problems.
    """
    rows = [_row(run) for run in runs]
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().removesuffix("\n")


def _row(run: RunScores) -> dict[str, object]:
    row = run.model_dump(mode="json", exclude={"metrics", "over_problems", "rank"})
    row |= {"floor": run.floor.score, "ceiling": run.ceiling.score, "caveats": " ".join(run.caveats)}
    row |= {"rank_best": run.rank and run.rank.best, "rank_worst": run.rank and run.rank.worst}
    for name, score in run.metrics.items():
        row |= {
            name: score.mean,
            f"{name}_se": score.se,
            f"{name}_low": score.low,
            f"{name}_high": score.high,
        }
    for name, score in run.over_problems.items():
        row |= {f"{name}_low_over_problems": score.low, f"{name}_high_over_problems": score.high}
    return {name: _cell(value) for name, value in row.items()}


def _cell(value: object) -> object:
    if isinstance(value, dict | bool):
        return json.dumps(value)
    if isinstance(value, str):
        # A spreadsheet would run text that starts like a formula.
        return "'" * value.lstrip().startswith(tuple("=+-@")) + printable(value)
    return value
