"""A course's submissions by student. Only their places are kept in memory, so the log may have millions."""

import gzip
import os
import shutil
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import IO, Self

import numpy as np

from misstep.core.errors import BadInput
from misstep.core.reading import parse_record
from misstep.courses.course import Course
from misstep.courses.records import Submission


class Log:
    """Checks every line once, and only counts a source of over `longest` characters. Thread-safe."""

    def __init__(self, course: Course, longest: int) -> None:
        self.too_long = 0
        self._path = course.submissions_file
        self._offsets, self._lengths, hashes = array("q"), array("i"), array("q")
        self._rows: dict[str, array[int]] = defaultdict(lambda: array("i"))
        for row, (submission, offset, length) in enumerate(course.placed_submissions()):
            rows = self._rows[submission.student_id]
            if len(submission.source) > longest:
                self.too_long += 1
            else:
                rows.append(row)
            self._offsets.append(offset)
            self._lengths.append(length)
            hashes.append(hash(submission.id))
        self.students = sorted(self._rows)
        self._file: IO[bytes] = self._unpacked() if self._path.suffix == ".gz" else self._path.open("rb")
        _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        alike = Counter(self.at(row).id for row in np.flatnonzero(counts[kinds] > 1).tolist())
        if twice := [id for id, count in alike.items() if count > 1]:
            self._file.close()
            raise BadInput(f'{self._path}: the id "{twice[0]}" is used twice.')

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def of(self, student_id: str) -> Iterator[tuple[int, Submission]]:
        return ((row, self.at(row)) for row in self._rows[student_id])

    def at(self, row: int) -> Submission:
        line = os.pread(self._file.fileno(), self._lengths[row], self._offsets[row])
        return parse_record(Submission, str(self._path), line)

    def _unpacked(self) -> IO[bytes]:
        copy = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the log
        with gzip.open(self._path) as packed:
            shutil.copyfileobj(packed, copy)
        copy.flush()
        return copy
