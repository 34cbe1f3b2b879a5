"""The SQLite store. The npm package uses the same tables and the same lock."""

import os
import sqlite3
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from kalends._engine import Record
from kalends._errors import KalendsError
from kalends._host.clock import EPOCH
from kalends._host.stores import LAYOUT_VERSION, check_layout

_MILLISECOND = timedelta(milliseconds=1)

# The lock is SQLite's own, so it ends with the process, however that ends.
_OPEN = f"""
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS kalends_version (version INTEGER NOT NULL);
INSERT INTO kalends_version SELECT {LAYOUT_VERSION} WHERE NOT EXISTS (SELECT * FROM kalends_version);
"""
_CREATE_RECORDS = """
CREATE TABLE IF NOT EXISTS kalends_records (
    job TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, wake INTEGER, PRIMARY KEY (job, key)
) WITHOUT ROWID
"""


class SqliteStore:
    """A SQLite file that one scheduler owns from its first use until it stops."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not os.fspath(path).strip():
            raise KalendsError("the store's path is empty")
        # Absolute, so that a handler which changes directory cannot move the store.
        self._path = ":memory:" if path == ":memory:" else str(Path(path).expanduser().absolute())
        self._database: sqlite3.Connection | None = None
        self._owner = 0

    def load(self) -> list[Record]:
        """Every record."""
        rows = self._connection().execute("SELECT job, key, value, wake FROM kalends_records")
        return [
            Record(job, key, value, None if wake is None else EPOCH + wake * _MILLISECOND)
            for job, key, value, wake in rows
        ]

    def commit(self, records: Sequence[Record]) -> None:
        """Saves the records in one transaction."""
        with self._connection() as database:
            for job, key, value, wake in records:
                if value is None:
                    database.execute("DELETE FROM kalends_records WHERE job = ? AND key = ?", (job, key))
                else:
                    row = (job, key, value, wake and (wake - EPOCH) // _MILLISECOND)
                    database.execute("INSERT OR REPLACE INTO kalends_records VALUES (?, ?, ?, ?)", row)

    def close(self) -> None:
        """Lets another scheduler have the file."""
        if self._database and self._owner == os.getpid():
            self._database.close()
            self._database = None

    def _connection(self) -> sqlite3.Connection:
        if self._database is None:
            self._database, self._owner = self._open(), os.getpid()
        elif self._owner != os.getpid():
            raise self._locked("the process that this one was forked from")
        return self._database

    def _open(self) -> sqlite3.Connection:
        Path(self._path).parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=0, check_same_thread=False)
        try:
            database.executescript(_OPEN)
            check_layout(database.execute("SELECT version FROM kalends_version").fetchone()[0])
            database.execute(_CREATE_RECORDS)
            database.commit()
        except BaseException as error:
            database.close()
            # Python 3.10 gives no error code.
            if "database is locked" in str(error):
                raise self._locked("another scheduler") from error
            raise
        return database

    def _locked(self, holder: str) -> KalendsError:
        hint = "one scheduler owns a SQLite file; use PostgreSQL for several workers"
        return KalendsError(f"{self._path} is in use by {holder}", code="store_locked", hint=hint)
