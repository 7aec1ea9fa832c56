"""Remembers what the judge found across commands. Several processes may use it at once."""

import json
import logging
import os
import sqlite3
import threading
import time
import zlib
from pathlib import Path

from misstep.core.records import R, Record
from misstep.core.writing import encode

_PATIENCE_SECONDS = 30


def cache_file() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "misstep"  # noqa: PTH111
    return Path(os.environ.get("MISSTEP_CACHE_DIR") or usual) / "outcomes.sqlite"


class OutcomeCache:
    """Thread-safe. A cache that cannot be used is reported once, and judging goes on without it."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, kind: type[R], key: bytes) -> R | None:
        row = self._execute("SELECT judgement FROM outcomes WHERE key = ?", key)
        try:
            return kind.model_validate(json.loads(zlib.decompress(row[0]))) if row else None
        except (zlib.error, ValueError):
            return None

    def put(self, key: bytes, finding: Record) -> None:
        self._execute("INSERT OR REPLACE INTO outcomes VALUES (?, ?)", key, zlib.compress(encode(finding)))

    def close(self) -> None:
        with self._lock:
            self._path = None
            if self._database:
                self._database.close()

    def _execute(self, statement: str, *values: bytes) -> tuple[bytes] | None:
        with self._lock:
            if self._path is None:
                return None
            try:
                self._database = self._database or _connect(self._path)
                row: tuple[bytes] | None = self._database.execute(statement, values).fetchone()
            except (sqlite3.Error, OSError) as error:
                logging.getLogger("misstep").warning(
                    "Judging without the cache %s (%s). Delete it, or set MISSTEP_CACHE_DIR.", self._path, error
                )
                self._path = row = None
            return row


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS outcomes (key BLOB PRIMARY KEY, judgement BLOB NOT NULL)"
            )
            return database
        except sqlite3.OperationalError as error:
            # SQLite does not wait by itself when two processes switch a new file to WAL at once.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.01)
