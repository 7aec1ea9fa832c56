"""The names, numbers and notes that the terminal and the page share."""

from collections.abc import Sequence

from misstep.core.records import Metric
from misstep.core.text import counted, printable
from misstep.report.scores import PERSONAL_GAIN, RunScores, Score
from misstep.stats.spread import ROUNDING

PRIVILEGED = "it had, or could have had, more than the task shows"
THESE_PROBLEMS = "A programming interval holds for these problems. The wider one also takes the problems as a sample."

_STOP_NOTES = {
    "length": "cut off by the token limit (raise --max-tokens)",
    "content_filter": "refused",
    "time_limit": "stopped at the time limit, and graded as they stood",
    "crashed": "ended with an error, and graded as they stood",
    "no_submission": "left no answer file that could be read",
    "missing": "missing, and scored as empty",
}
_OF_ONE_SUITE = ("replies", "prompt_version")
_OF_PROBES = ("probes_used", "probe_value")


def variant(run: RunScores, runs: Sequence[RunScores]) -> list[str]:
    """The settings that tell this run from the same predictor's others."""
    twins = [other for other in runs if (other.predictor, other.history) == (run.predictor, run.history)]
    differing = {
        name
        for other in twins
        for name in run.settings | other.settings
        if run.settings.get(name) != other.settings.get(name)
        and (other.fingerprint == run.fingerprint or name not in _OF_ONE_SUITE)
    }
    details = [f"{name} {run.settings.get(name, 'default')}" for name in sorted(differing)]
    return details + [f"{run.repeats} repeats"] * (run.repeats > 1)


def label(run: RunScores, runs: Sequence[RunScores]) -> str:
    details = variant(run, runs) + [f"history {run.history}"] * run.is_control + ["incomplete"] * (not run.complete)
    return printable(run.predictor + "*" * run.privileged + (f" ({', '.join(details)})" if details else ""))


def suite_title(run: RunScores, *, budget: bool = True) -> str:
    probes = f", up to {counted(run.probes, 'probe')}" if budget and run.probes else ""
    return printable(f"{run.suite}{probes} ({run.about}; suite {run.fingerprint[:8]})")


def size(tasks: int, students: int) -> str:
    return counted(tasks, "task") + (f", {counted(students, 'student')}" if students else "")


def warnings(runs: Sequence[RunScores]) -> list[str]:
    """What every report says of the suite that these runs share."""
    public = ["seed"] * any(run.public_seed for run in runs) + ["data"] * any(run.public_data for run in runs)
    return [*(f"Open to contamination: its {what} is public." for what in public), *map(printable, runs[0].caveats)]


def columns(setting: Sequence[RunScores]) -> list[Metric]:
    """Every metric that applies to any of these runs, the headline first."""
    every = {
        metric.name: metric for run in sorted(setting, key=lambda run: -len(run.columns)) for metric in run.columns
    }
    return [metric for name, metric in every.items() if name not in _OF_PROBES or setting[0].probes]


def notes(run: RunScores) -> list[str]:
    said = [f"{run.stop_reasons[why]:,} {words}" for why, words in _STOP_NOTES.items() if why in run.stop_reasons]
    said += [f"{count:,} {printable(note)}" for note, count in run.notes.items()]
    if (gain := run.metrics.get(PERSONAL_GAIN.name, Score())).low is not None:
        wide = run.over_problems.get(PERSONAL_GAIN.name, Score())
        wider = "" if wide.low is None else f" (wider: {interval(wide, PERSONAL_GAIN, '+')})"
        said.append(f"the 95% interval of its personal gain is {interval(gain, PERSONAL_GAIN, '+')}{wider}")
    if run.complete and (run.headline.mean or 0) > run.ceiling.score + ROUNDING:
        said.append("its score is above the ceiling, which takes luck, or more than the task shows")
    if not run.complete:
        said.insert(0, f"only {run.done:,} of {run.tasks:,} tasks are done; the same command resumes")
    return said


def number(value: float | None, metric: Metric, sign: str = "") -> str:
    if value is None:
        return "-"
    return f"{100 * value:{sign}z.1f}" if metric.percent else f"{value:{sign}z.{3 if metric.group else 2}f}"


def with_error(score: Score, metric: Metric, sign: str = "") -> str:
    return number(score.mean, metric, sign) + ("" if score.se is None else f" ±{number(score.se, metric)}")


def interval(score: Score, metric: Metric, sign: str = "") -> str:
    return "-" if score.low is None else f"{number(score.low, metric, sign)} to {number(score.high, metric, sign)}"
