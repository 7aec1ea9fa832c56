"""The leaderboard page, comparing two runs, and looking into one."""

from collections.abc import Sequence
from pathlib import Path

from misstep.api import Place
from misstep.api.opening import open_track
from misstep.core.errors import BadInput
from misstep.core.machine import Machine
from misstep.core.pages import require_own_page
from misstep.core.run import Run, find_runs
from misstep.core.sections import Section
from misstep.core.suite import HEADER, Suite
from misstep.core.track import Track
from misstep.core.writing import write_lines
from misstep.report import page, wording
from misstep.report.cases import Cases
from misstep.report.comparison import Comparison, compare_scores
from misstep.report.scores import RunScores, score_all
from misstep.tracks import KINDS, track_for

_NAMES_LISTED = 6


def write_page(
    runs: Sequence[RunScores],
    html: Place,
    *,
    private: bool = False,
    title: str | None = None,
    suites: Sequence[Place] = (),
) -> None:
    """Writes the leaderboard. A `private` one shows keys, replies and students' code, and must not be published.

    `suites` are the folders of suites that have moved since their runs were made.
    """
    if not runs:
        raise BadInput("a page needs at least one run.")
    require_own_page(Path(html), page.MARK)
    shelf = _Shelf(suites, [run.fingerprint for run in runs])
    cases = (lambda run: shelf.cases(Run.open(run.folder))) if private else None
    text = page.as_page(runs, _method, title=title or page.TITLE, cases=cases)
    write_lines(Path(html), [text.encode("utf-8", "backslashreplace")])


def compare(first: RunScores | Place, second: RunScores | Place, *, metric: str | None = None) -> Comparison:
    """The first run less the second, task by task. Each is a run's scores or its folder."""
    return compare_scores(_scores(first), _scores(second), metric)


def show(run: RunScores | Place, task: str | None = None, *, suite: Place | None = None) -> str:
    """A run's tasks, worst first; or all about the one whose id starts with `task`, its key included."""
    from misstep.report import terminal

    scores = _scores(run)
    shelf = _Shelf([] if suite is None else [suite], [scores.fingerprint])
    if task is None:
        return terminal.list_tasks(scores)
    opened = Run.open(scores.folder)
    id, sections = _task_named(task, opened), []
    about = f"{wording.label(scores, [scores])} on {wording.suite_title(scores)}"
    for reply, described in sorted(shelf.cases(opened).describe(id), key=lambda case: case[0].repeat):
        repeat = f", repeat {reply.repeat + 1}" * (scores.repeats > 1)
        sections += [Section(f"Task {id}{repeat}", (about,)), *described]
    return terminal.as_text(sections)


def _method(kind: str) -> Sequence[Section]:
    return track_for(kind).method(kind) if kind in KINDS else ()


def _scores(run: RunScores | Place) -> RunScores:
    if isinstance(run, RunScores):
        return run
    found = find_runs([Path(run)])
    if len(found) > 1:
        raise BadInput(f"{run} holds {len(found)} runs. Name one: {_some([str(each.folder) for each in found])}.")
    return score_all(found)[0]


def _task_named(start: str, run: Run) -> str:
    found = sorted({reply.task for reply in run.replies() if reply.task.startswith(start)})
    if not found:
        raise BadInput(f'{run.folder} has no reply to a task "{start}". Leave the task out to list them.')
    if len(found) > 1 and start not in found:
        raise BadInput(f'{len(found)} tasks start with "{start}": {_some(found)}. Give more of the id.')
    return found[0]


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMES_LISTED]) + ", and more" * (len(names) > _NAMES_LISTED)


class _Shelf:
    """Finds runs' suites by their fingerprints, and opens each once."""

    def __init__(self, folders: Sequence[Place], wanted: Sequence[str]) -> None:
        self._tracks: dict[str, Track] = {}
        for folder in folders:
            suite = Suite.open(Path(folder))
            if suite.header.fingerprint not in wanted:
                raise BadInput(f"{folder} is not the suite of any run named here. Name the right one with --suite.")
            self._tracks[suite.header.fingerprint] = open_track(suite, Machine())

    def cases(self, run: Run) -> Cases:
        fingerprint = run.header.suite.fingerprint
        if fingerprint not in self._tracks:
            try:
                self._tracks[fingerprint] = open_track(_suite_of(run), Machine())
            except BadInput as reason:
                return Cases(run, f"{reason} If it has moved, name its folder with --suite.")
        return Cases(run, self._tracks[fingerprint])


def _suite_of(run: Run) -> Suite:
    folder, place = run.folder / run.header.suite_folder, f"{run.header.suite_folder}, seen from the run's folder"
    if not (folder / HEADER).is_file():
        raise BadInput(f"The suite is no longer at {place}.")
    suite = Suite.open(folder)
    if suite.header.fingerprint != run.header.suite.fingerprint:
        raise BadInput(f"Another suite is now at {place}.")
    return suite
