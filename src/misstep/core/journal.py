"""A file of records that only grows, and that a crash cannot spoil."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from misstep.core.reading import parse_record, read_lines
from misstep.core.records import R, Record
from misstep.core.writing import encode


def read_journal(kind: type[R], path: Path) -> Iterator[R]:
    """Every whole record. A last line without its newline was cut short, or is being written."""
    if path.exists():
        for where, line in read_lines(path):
            if line.endswith(b"\n"):
                yield parse_record(kind, where, line)


@contextmanager
def append_to(path: Path, *, durable: bool) -> Iterator[Callable[[Record], None]]:
    """Gives a thread-safe function that saves one record. `durable` also outlasts a power cut."""
    lock = threading.Lock()
    path.touch()
    with path.open("rb") as existing:
        end = sum(len(line) for line in existing if line.endswith(b"\n"))
    with path.open("r+b", buffering=0) as file:
        file.truncate(end)

        def save(record: Record) -> None:
            nonlocal end
            rest = memoryview(encode(record))
            with lock:
                # Starting from the last whole record overwrites what a full disk left behind.
                file.seek(end)
                while rest:
                    rest = rest[file.write(rest) :]
                end = file.tell()
            if durable:
                os.fsync(file.fileno())

        yield save
