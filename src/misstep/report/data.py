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
    """One row a run. A metric has four columns: NAME, NAME_se, NAME_low and NAME_high."""
    rows = [_row(run) for run in runs]
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().removesuffix("\n")


def _row(run: RunScores) -> dict[str, object]:
    row = run.model_dump(mode="json", exclude={"metrics"})
    row |= {"floor": run.floor.score, "ceiling": run.ceiling.score}
    for name, score in run.metrics.items():
        row |= {
            name: score.mean,
            f"{name}_se": score.se,
            f"{name}_low": score.low,
            f"{name}_high": score.high,
        }
    return {name: _cell(value) for name, value in row.items()}


def _cell(value: object) -> object:
    if isinstance(value, dict | bool):
        return json.dumps(value)
    if isinstance(value, str):
        # A spreadsheet would run text that starts like a formula.
        return "'" * value.lstrip().startswith(tuple("=+-@")) + printable(value)
    return value
