"""What of this machine an agent may be shown, and what it never may."""

import hashlib
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from misstep.core import run, suite
from misstep.core.errors import BadInput
from misstep.core.reading import reading
from misstep.predictors.agents import workspace
from misstep.predictors.servers import keys_in_use
from misstep.sandbox.bubblewrap import COMMANDS, SCRATCH, WORKSPACE, runs_as_nobody

MAX_FILES = 200_000
_READ_BYTES = 1 << 20
_PACKAGE = Path(__file__).resolve().parents[2]
_OWN_CODE = "Misstep's own code, with its hidden rules"
_TELLTALES = {
    suite.KEYS: "a suite's keys",
    "grades.jsonl": "a run",
    "course.toml": "a course, with its students' work",
    "misstep.zip": _OWN_CODE,
}
_CHANGES_BY_ITSELF = {"__pycache__", ".git"}


@dataclass(frozen=True)
class Mounts:
    """Each path by its place inside. `digest` changes with the files, so that an edited agent is another run."""

    places: dict[str, Path]
    digest: str | None


def private_places(suites_and_runs: Sequence[Path]) -> list[Path]:
    """Those, and every copy of Misstep that could lie among the system's programs."""
    copies = [path for lib in ("lib", "lib64") for path in Path("/usr", lib).glob("python3*/*-packages/misstep")]
    checkout = [_PACKAGE.parents[1]] if _PACKAGE.parent.name == "src" else []
    environment = [Path(sys.prefix)] if sys.prefix != sys.base_prefix else []
    return [*suites_and_runs, _PACKAGE, *copies, *checkout, *environment]


def check_mounts(given: Sequence[Path], suites_and_runs: Sequence[Path]) -> Mounts:
    """A path shows at its own place. One below the current folder also shows below the workspace, by the same name."""
    places: dict[str, Path] = {}
    contents = hashlib.sha256()
    for path in given:
        with reading(path):
            real = path.resolve(strict=True)
            named = Path(os.path.normpath(path.absolute()))
            _check_place(path, named, real, suites_and_runs)
            for found in _walk(path, real):
                content = _check_file(path, found)
                if _CHANGES_BY_ITSELF.isdisjoint((within := found.relative_to(real)).parts):
                    contents.update(os.fsencode(within) + b"\0" + hashlib.sha256(content).digest())
            places[str(named)] = real
            for shown, source in (
                [(child, child) for child in real.iterdir()] if real == Path.cwd() else [(named, real)]
            ):
                if shown.is_relative_to(Path.cwd()) and not source.is_symlink():
                    places[f"{WORKSPACE}/{shown.relative_to(Path.cwd())}"] = source
    for name in workspace.TASK, workspace.INSTRUCTIONS:
        if f"{WORKSPACE}/{name}" in places:
            raise BadInput(f"--mount would cover the task's own {name}. Rename that file.")
    return Mounts(places, contents.hexdigest()[:12] if given else None)


def _check_place(path: Path, named: Path, real: Path, suites_and_runs: Sequence[Path]) -> None:
    for place in named, real:
        covers = any(Path(own).is_relative_to(place) for own in (*SCRATCH, COMMANDS, "/etc"))
        if covers or any(place.is_relative_to(live) for live in ("/proc", "/sys", "/dev", "/run")):
            raise BadInput(f"--mount {path} is a place of the system's. Mount the agent's own folder.")
    for private, what in [*((place.resolve(), "suite or runs") for place in suites_and_runs), (_PACKAGE, "")]:
        if private.is_relative_to(real) or real.is_relative_to(private):
            raise _holds(path, f"this command's {what}" if what else _OWN_CODE, private)
    for folder in real.parents:
        if (folder / suite.HEADER).exists() or (folder / run.HEADER).exists() or (folder / "course.toml").exists():
            raise _holds(path, "part of a suite, run or course", folder)


def _walk(path: Path, real: Path) -> Iterator[Path]:
    """Links are not followed: inside the sandbox they lead only to what it already shows."""
    waiting, seen = [real], 0
    while waiting:
        found = waiting.pop()
        if (seen := seen + 1) > MAX_FILES:
            raise BadInput(f"--mount {path} has over {MAX_FILES:,} files. Mount only what the agent needs.")
        yield found
        if found.is_dir() and not found.is_symlink():
            waiting += sorted(found.iterdir())


def _check_file(path: Path, found: Path) -> bytes:
    """What the digest takes of a file: its first megabyte and its size."""
    status = found.lstat()
    if stat.S_ISLNK(status.st_mode):
        return os.fsencode(found.readlink())
    if found.name in _TELLTALES:
        raise _holds(path, _TELLTALES[found.name], found)
    if found.parts[-2:] == (_PACKAGE.name, "tracks.py"):
        raise _holds(path, _OWN_CODE, found)
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        raise _holds(path, "a socket, pipe or device, which would be a way out", found)
    if runs_as_nobody() and not status.st_mode & stat.S_IROTH:
        raise BadInput(
            f"--mount {path}: started by root, agents run as nobody, who cannot read {found}. Use chmod o+rX."
        )
    if stat.S_ISDIR(status.st_mode):
        return b""
    with found.open("rb") as file:
        content = file.read(_READ_BYTES)
    if any(key.encode() in content for key in keys_in_use()):
        raise _holds(path, "your API key", found)
    return content + str(status.st_size).encode()


def _holds(path: Path, what: str, where: Path) -> BadInput:
    return BadInput(f"--mount {path} would show the agent {what} ({where}). Keep the agent in a folder of its own.")
