"""A run: one predictor on one suite in one setting, and the folder that holds it."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from misstep.core.errors import BadInput, Unfinished
from misstep.core.journal import SpareRoom, append_to, read_journal
from misstep.core.predictor import Predictor
from misstep.core.reading import read_record
from misstep.core.records import FORMAT, Bounds, Format, JsonObject, Metric, Record, Reply, SavedGrade, View, digest
from misstep.core.suite import SuiteHeader
from misstep.core.track import Track
from misstep.core.writing import encode, staged, write_lines

HEADER = "run.json"
_REPLIES = "replies.jsonl"
_GRADES = "grades.jsonl"
_OWN_SUITE = "suite"


class RunHeader(Record):
    format: Format = FORMAT
    suite: SuiteHeader
    suite_folder: str
    predictor: str
    privileged: bool
    view: View
    settings: JsonObject
    repeats: int
    grader_version: int
    encoder: str | None = None
    metrics: tuple[Metric, ...]
    bounds: Bounds

    def folder_name(self) -> str:
        """Ends in a hash of all that can change a reply, so that two settings never share a folder."""
        identity = digest(
            self.suite.fingerprint,
            self.predictor,
            self.view.probes,
            self.view.history,
            self.settings,
            self.repeats,
        )
        parts = [self.suite.kind, re.sub(r"[^A-Za-z0-9.]+", "-", self.predictor)[:60]]
        if self.view.probes:
            parts.append(f"probes-{self.view.probes}")
        if self.view.history not in (None, "own"):
            parts.append(f"history-{self.view.history}")
        return "_".join([*parts, identity[:12]])


@dataclass(frozen=True)
class RunWriter:
    save_reply: Callable[[Record], None]
    save_grade: Callable[[Record], None]
    spare: SpareRoom


@dataclass(frozen=True)
class Run:
    folder: Path
    header: RunHeader

    @classmethod
    def open(cls, folder: Path) -> "Run":
        return cls(folder, read_record(RunHeader, folder / HEADER))

    @classmethod
    def plan(cls, out: Path, track: Track, predictor: Predictor, view: View, repeats: int) -> "Run":
        """The run that this setting starts or resumes. Nothing is written yet."""
        prompt = {"prompt_version": track.prompt_version} if predictor.costly else {}
        suite = track.suite.folder
        header = RunHeader(
            suite=track.suite.header,
            suite_folder=_OWN_SUITE if suite is None else _seen_from_inside(out, suite),
            predictor=predictor.name,
            privileged=predictor.privileged,
            view=view,
            settings=prompt | predictor.settings,
            repeats=repeats,
            grader_version=track.grader_version,
            encoder=track.encoder,
            metrics=tuple(track.metrics),
            bounds=track.bounds(view),
        )
        return cls(out / header.folder_name(), header)

    def replies(self) -> Iterator[Reply]:
        return read_journal(Reply, self.folder / _REPLIES)

    def grades(self) -> Iterator[SavedGrade]:
        return read_journal(SavedGrade, self.folder / _GRADES)

    def has_current_grades(self) -> bool:
        if not (self.folder / HEADER).exists():
            return False
        saved = read_record(RunHeader, self.folder / HEADER)
        return (saved.grader_version, saved.encoder) == (self.header.grader_version, self.header.encoder)

    @contextmanager
    def claim(self, track: Track, *, durable: bool) -> Iterator[RunWriter]:
        """Makes the folder if need be, and keeps every other process from writing to it."""
        if not (self.folder / HEADER).exists():
            self._create(track)
        with self._lock():
            if not self.has_current_grades():
                (self.folder / _GRADES).unlink(missing_ok=True)
                write_lines(self.folder / HEADER, [encode(self.header, indent=2)])
            with (
                SpareRoom() as spare,
                append_to(self.folder / _REPLIES, spare, durable=durable) as save_reply,
                append_to(self.folder / _GRADES, spare, durable=False) as save_grade,
            ):
                yield RunWriter(save_reply, save_grade, spare)

    def amend_replies(self, amend: Callable[[Reply], Reply]) -> None:
        if any(amend(reply) != reply for reply in self.replies()):
            with self._lock():
                write_lines(self.folder / _REPLIES, (encode(amend(reply)) for reply in self.replies()))

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock, Timeout

        try:
            return FileLock(self.folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise Unfinished(f"another process is working on {self.folder}. Wait for it to end.") from None

    def _create(self, track: Track) -> None:
        try:
            with staged(self.folder) as draft:
                draft.mkdir()
                (draft / HEADER).write_bytes(encode(self.header, indent=2))
                if track.suite.folder is None:
                    track.suite.save(draft / _OWN_SUITE)
        except OSError:
            # Losing the race to a twin of this command is no error: the lock settles who goes on.
            if not (self.folder / HEADER).exists():
                raise


def find_runs(places: Sequence[Path]) -> list[Run]:
    """The runs at these places, each a run's folder or a folder of runs."""
    folders: dict[Path, Path] = {}
    for place in places:
        if not place.is_dir():
            raise BadInput(f"{place}: no such folder. Make runs with `misstep run`.")
        found = [place] if (place / HEADER).exists() else sorted(f.parent for f in place.glob(f"*/{HEADER}"))
        if not found:
            raise BadInput(f"{place} holds no runs. Name the folder that `misstep run --out` wrote to.")
        folders.update({folder.resolve(): folder for folder in found})
    return [Run.open(folder) for folder in folders.values()]


def _seen_from_inside(out: Path, suite: Path) -> str:
    """A relative path, so that suites and runs can move together and a shared run names no home folder."""
    with suppress(ValueError):  # Windows has no relative path between drives.
        return Path(os.path.relpath(suite.resolve(), out.resolve() / "run")).as_posix()
    return suite.resolve().as_posix()
