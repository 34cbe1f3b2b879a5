"""The SQLite store. The npm package uses the same tables and the same lock."""

import os
import random
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from kalends._engine import Record
from kalends._errors import KalendsError
from kalends._host import forks
from kalends._host.backend import Backend, Row, Statement, Step
from kalends._native import sqlite_records

T = TypeVar("T")

_IN_MEMORY = ":memory:"
# How long to wait for another process's transaction, and for a runner that may only be starting too.
_FILE_PATIENCE = 5.0
_LOCK_PATIENCE = 0.2


class SqliteStore:
    """A SQLite file. A scheduler reads it job by job.

    `load` and `commit` are for copying its records, or for a host of your own, and hold the run lock until
    `close`.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not os.fspath(path).strip():
            raise KalendsError("the store's path is empty")
        # Absolute, so that a handler which changes directory cannot move the store.
        self.path = _IN_MEMORY if path == _IN_MEMORY else str(Path(path).expanduser().absolute())
        self._file = SqliteBackend(self.path)
        forks.watch(self._file)

    def load(self) -> list[Record]:
        """Every record."""
        return [Record(*row) for row in self._file.exchange(None)]

    def commit(self, records: Sequence[Record]) -> None:
        """Saves the records in one transaction."""
        self._file.exchange(records)

    def close(self) -> None:
        """Lets a scheduler run the file's jobs."""
        self._file.unlock()
        self._file.close()


class SqliteBackend(Backend):
    kind = "sqlite"

    def __init__(self, path: str) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._run_lock: sqlite3.Connection | None = None
        self._log: int | None = None
        self._is_broken_off = False
        self._in_use = threading.RLock()

    def transact(self, step: Step) -> None:
        with self._transaction():
            super().transact(step)

    def exchange(self, records: Sequence[Record] | None) -> list[Row]:
        """Commits these records, or without any gives them all."""
        if self._run_lock is None:
            self.lock()
        with self._transaction():
            opening = self.run(sqlite_records(None, records))
            return self.run(sqlite_records(opening, records))

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """Rolls back at a failure. The statements that it surrounds begin and commit."""
        with self._in_use:
            self._is_broken_off = False
            # A process that copies the file loses its POSIX locks on it. Another then takes itself for the
            # last user, and deletes the log as it closes. What went to that log afterwards would be lost.
            if self._log is not None and self._log != self._find_log():
                self.close()
            try:
                yield
            except BaseException:
                if self._database:
                    with suppress(sqlite3.Error):
                        self._database.rollback()
                raise
            if self._log is None and self._database:
                self._log = self._find_log()

    def disconnect(self) -> None:
        self._is_broken_off = True

    def run(self, statements: list[Statement]) -> list[Row]:
        rows: list[Row] = []
        left = statements[::-1]

        def run_rest() -> None:
            database = self._open()
            while left:
                rows.extend(database.execute(*left[-1]))
                left.pop()

        self._patiently(run_rest, _FILE_PATIENCE, "another program's transaction")
        return rows

    def lock(self) -> None:
        """The lock is SQLite's own, on a file of its own, so it ends with the process however that ends."""
        self.unlock()
        if self._path != _IN_MEMORY:
            path = f"{Path(self._path).resolve()}-lock"
            script = "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE"
            self._run_lock = self._patiently(
                lambda: _connect(path, script), _LOCK_PATIENCE, "another scheduler"
            )

    def unlock(self) -> None:
        if self._run_lock:
            self._run_lock.close()
        self._run_lock = None

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = self._log = None

    def before_fork(self) -> None:
        # A child that closed this connection would delete the log, and one that opened its own beside it
        # would take the parent's locks to be its own.
        self._in_use.acquire()
        if self._path != _IN_MEMORY:
            self.close()

    def after_fork(self, *, is_child: bool) -> None:
        self._in_use.release()
        if is_child:
            # Locks are not inherited, so this ends nothing in the parent.
            self.unlock()

    def _open(self) -> sqlite3.Connection:
        if self._database is None:
            self._database = self._connect()
        return self._database

    def _connect(self) -> sqlite3.Connection:
        return _connect(self._path, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

    def _find_log(self) -> int | None:
        with suppress(OSError):
            return Path(f"{self._path}-wal").stat().st_ino
        return None

    def _patiently(self, action: Callable[[], T], patience: float, holder: str) -> T:
        """SQLite's own wait cannot be broken off, and is too coarse to find a gap between commits."""
        end = time.monotonic() + patience
        while True:
            try:
                return action()
            except sqlite3.OperationalError as error:
                # Python 3.10 gives no error code.
                if "database is locked" not in str(error):
                    raise
                if self._is_broken_off or time.monotonic() > end:
                    hint = "one scheduler runs a SQLite file's jobs; others may change them without starting"
                    message = f"{self._path} is in use by {holder}"
                    raise KalendsError(message, code="store_locked", hint=hint) from error
            time.sleep(random.SystemRandom().uniform(0.001, 0.005))


def _connect(path: str, script: str) -> sqlite3.Connection:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return set_up(sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False), script)


def set_up(database: sqlite3.Connection, script: str) -> sqlite3.Connection:
    """Runs a new connection's script, and closes it if that fails."""
    try:
        database.executescript(script)
    except BaseException:
        database.close()
        raise
    return database
