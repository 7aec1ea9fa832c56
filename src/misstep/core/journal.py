"""A file of records that only grows, and that a crash cannot spoil."""

import errno
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from misstep.core.reading import parse_record, read_lines
from misstep.core.records import R, Record
from misstep.core.writing import encode

SPARE_MEGABYTES = 16
_NO_ROOM = errno.ENOSPC, errno.EDQUOT


class SpareRoom(ExitStack):
    """Disk space that is held back, so that the replies under way when a disk fills can still be saved."""

    def __init__(self) -> None:
        super().__init__()
        self.is_given_up = False
        self._lock = threading.Lock()

    def hold(self, folder: Path) -> None:
        # The file has no name, so it goes with the process. Zeros would take no room on a disk that compresses.
        file = self.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
        file.writelines([os.urandom(1 << 20)] * SPARE_MEGABYTES)
        file.flush()

    def give_up(self) -> None:
        with self._lock:  # Whoever comes second must not try again before the room is free.
            self.is_given_up = True
            self.close()


def read_journal(kind: type[R], path: Path) -> Iterator[R]:
    """Every whole record. A last line without its newline was cut short, or is being written."""
    if path.exists():
        for where, line in read_lines(path):
            if line.endswith(b"\n"):
                yield parse_record(kind, where, line)


@contextmanager
def append_to(path: Path, spare: SpareRoom, *, durable: bool) -> Iterator[Callable[[Record], None]]:
    """Gives a thread-safe function that saves one record. `durable` also outlasts a power cut."""
    lock = threading.Lock()
    path.touch()
    with path.open("rb") as existing:
        end = sum(len(line) for line in existing if line.endswith(b"\n"))
    with path.open("r+b", buffering=0) as file:
        file.truncate(end)

        def write(rest: memoryview) -> None:
            nonlocal end
            # Starting from the last whole record overwrites what a full disk left behind.
            file.seek(end)
            while rest:
                rest = rest[file.write(rest) :]
            end = file.tell()

        def save(record: Record) -> None:
            line = memoryview(encode(record))
            with lock:
                try:
                    write(line)
                except OSError as error:
                    if error.errno not in _NO_ROOM:
                        raise
                    spare.give_up()
                    write(line)
            if durable:
                os.fsync(file.fileno())

        yield save


@contextmanager
def append_on_demand(path: Path, spare: SpareRoom) -> Iterator[Callable[[Record], None]]:
    """The same, for one thread. A run that saves no such record has no such file."""
    with ExitStack() as stack:
        journal = cache(lambda: stack.enter_context(append_to(path, spare, durable=False)))
        yield lambda record: journal()(record)
